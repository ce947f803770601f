"""This module makes and compares file names so that they mean the same on Linux, Windows and macOS."""

import hashlib
import re
import unicodedata

_MOST_LETTERS, _DIGEST_LETTERS = 55, 6
_DEVICE = re.compile(r"(con|prn|aux|nul|com[\d¹²³]|lpt[\d¹²³]) *(\..*)?", re.IGNORECASE)
_CLUTTER = (".ds_store", "thumbs.db", "desktop.ini", ".directory", ".localized")


def safe_name(text: str) -> str:
    """Make a file name of a user's text. If that changes the text, a digest keeps it apart from others."""
    text = unicodedata.normalize("NFC", text)
    letters = (
        letter if unicodedata.category(letter)[0] in "LMN" or letter in " -().~" else "_" for letter in text
    )
    name = "".join(letters)[:_MOST_LETTERS].lstrip(" .-").rstrip(" .")
    if _DEVICE.fullmatch(name):
        name = f"_{name}"
    if name and name == text:
        return name
    digest = hashlib.sha256(text.encode(errors="backslashreplace")).hexdigest()[:_DIGEST_LETTERS]
    return f"{name[: _MOST_LETTERS - _DIGEST_LETTERS - 1]}~{digest}"


def comparable(name: str) -> str:
    """Fold a name's case and compose its accents, which macOS stores apart from their letters."""
    return unicodedata.normalize("NFC", name.casefold())


def is_clutter(name: str) -> bool:
    """Say whether a file manager, and not the user, left a file of this name."""
    return name.casefold() in _CLUTTER or name.startswith("._")
