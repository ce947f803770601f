"""The one exception that is meant for the user's eyes."""


class InputError(ValueError):
    """Something the user gave cannot be used. The message names the file, row and cause."""


# What the window and the command line show as a message. Anything else is a defect of ours.
EXPECTED = (InputError, OSError)


def explain(error: BaseException) -> str:
    if isinstance(error, OSError) and error.filename:
        return f"{error.filename}: {error.strerror}"
    return str(error)
