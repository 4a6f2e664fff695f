"""The one exception that blames the user's input."""


class InputError(ValueError):
    """The input is at fault.

    The message names the cause and says what to do, so the command line shows no traceback.
    """
