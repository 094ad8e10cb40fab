"""The structurer for everything that is drawn rather than written."""

from tools.page.layout.grid import Table
from tools.page.stages import Unread


def drawn_values(unread: Unread) -> Table | None:
    if unread.image is None or not unread.rows:
        return None
    # OpenCV is slow to import.
    from tools.page.plots.bands import banded_signs
    from tools.page.plots.bar_charts import bar_chart
    from tools.page.plots.line_charts import line_chart
    from tools.page.plots.pies import pie_chart
    from tools.page.plots.signs import plotted_signs

    if banded := banded_signs(unread):
        return banded
    # A tinted grid can pass for bars, so clear marks on a sign's panel come first.
    signs = plotted_signs(unread)
    if signs and 2 * sum(bool(cell.text) and cell.legible for cell in signs.cells) > len(signs.cells):
        return signs
    return pie_chart(unread) or bar_chart(unread) or signs or line_chart(unread)
