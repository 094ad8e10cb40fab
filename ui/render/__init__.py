"""A Run as HTML."""

from tools.moved import names_in

__getattr__ = names_in("ui.render.scene")
