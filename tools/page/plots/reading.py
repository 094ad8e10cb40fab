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

    readers = (banded_signs, pie_chart, bar_chart, plotted_signs, line_chart)
    return next(filter(None, (read(unread) for read in readers)), None)
