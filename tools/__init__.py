"""The tools that the acting paradigms call, and the page reading behind them."""

import tools.moved  # noqa: F401 (old paths import from here on)
