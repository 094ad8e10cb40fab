"""From words to cells and plots."""

from tools.moved import names_in

__getattr__ = names_in("tools.page.layout.assemble")
