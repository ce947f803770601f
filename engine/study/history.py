"""These records make the trail of who changed what, and when."""

from typing import NamedTuple

NO_VIEW = -1
NEW_FILE = "file"
"""This kind of entry only notes that a file exists, so that its loss is noticed. It is not shown."""
LOSS = "loss"
"""This kind of entry gives up a damaged or missing file."""
OF_A_LESION = ("pathology", "variable", "exclusion", "lesion")
"""In these kinds of entry, the view stands for its whole lesion."""


class Event(NamedTuple):
    """An event says what a change did. No patient identifier may be in it."""

    what: str
    """This is its kind, in a word: mark, pathology, protocol, merge."""
    subject: str
    detail: str
    author: str = ""
    """It is empty for the project's present author."""
    view: int = NO_VIEW
    """A view stands for its lesion by id, so that no name outlives a renaming in the trail."""


class Entry(NamedTuple):
    time: str
    author: str
    what: str
    subject: str
    view: int
    detail: str
    file: str
    """This is the file that the change wrote, or empty."""
