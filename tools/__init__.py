"""The tools that the acting paradigms call, and the page reading behind them."""
