"""The one error for bad input, whichever layer meets it."""


class InputError(ValueError):
    """Something a person gave cannot be used. The message names the cause and is fit to show."""
