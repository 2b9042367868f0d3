"""The exceptions that callers are meant to show."""


class MrcError(Exception):
    """A problem that the user can mend. Its message is one line and names the cause."""


class TooLittleMemoryError(MrcError):
    """The model is too large to export on this machine."""


def first_line(error: BaseException) -> str:
    """A library's exception, short enough to stand inside our message."""
    lines = str(error).strip().splitlines()
    return lines[0][:300] if lines else type(error).__name__
