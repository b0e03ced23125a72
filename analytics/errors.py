"""The one error that users are meant to read."""


class InputError(ValueError):
    """Input that cannot be used. The message is one line that names the cause, fit to show as it is."""
