"""Starts the page. This is what a Space runs; it takes the options of `fourlens serve`."""

from ui.cli.commands import main

if __name__ == "__main__":
    main()
