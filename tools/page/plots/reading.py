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
    from tools.page.plots.signs import plotted_signs

    return banded_signs(unread) or bar_chart(unread) or plotted_signs(unread) or line_chart(unread)
