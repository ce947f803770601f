"""Entering and leaving reader mode go into the history, and leaving may need a password.

The password stops a slip, not a cheat: the project's files are not encrypted.
"""

import hashlib
import hmac
import secrets
import unicodedata
from contextlib import suppress

from sonocadx.engine.core.errors import DamagedError, InputError
from sonocadx.engine.storage.observer_files import read_protocol, require_protocol, write_protocol
from sonocadx.engine.storage.project import Project
from sonocadx.engine.study.history import Event

_WHAT, _SUBJECT = "reader mode", "Reader study"


def set_password(project: Project, password: str, author: str = "") -> None:
    """An empty one removes it."""
    with project.marking:
        protocol = require_protocol(project)
        if password or protocol.password:
            stored = _hashed(password, secrets.token_hex(16)) if password else ""
            event = Event(_WHAT, _SUBJECT, "password set" if password else "password removed", author)
            write_protocol(project, protocol._replace(password=stored), event)


def record_entering(project: Project, author: str = "") -> None:
    if not project.read_only:
        project.record(_WHAT, _SUBJECT, "entered", author)


def leave_reader_mode(project: Project, password: str, author: str = "") -> None:
    """Record the leaving, or refuse it if the password is wrong."""
    stored = ""
    with suppress(DamagedError):  # The researcher must be able to reach the page that mends it.
        stored = protocol.password if (protocol := read_protocol(project)) else ""
    allowed = not stored or hmac.compare_digest(stored, _hashed(password, stored.partition(" ")[0]))
    if not project.read_only:
        project.record(_WHAT, _SUBJECT, "left" if allowed else "not left: wrong password", author)
    if not allowed:
        raise InputError("That is not the password. Ask the researcher.")


def _hashed(password: str, salt: str) -> str:
    typed = unicodedata.normalize("NFC", password).encode()
    return f"{salt} {hashlib.scrypt(typed, salt=bytes.fromhex(salt), n=2**14, r=8, p=1).hex()}"
