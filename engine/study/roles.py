"""A reading's role says whether it counts as an independent reader's."""

from enum import StrEnum


class Role(StrEnum):
    READER = "reader"
    CONSENSUS = "consensus"
    COMPUTER = "computer"
    IMPORTED = "imported"
    """This is the role of a sheet's reading that stands beside those of the project's own study."""


CONSENSUS = "Consensus", "final"
COMPUTER = "Computer", "opinion"
"""Each goes by a reader and a session. As these tell the role, it survives an exported table."""
IMPORTED = "imported "
"""This stands before the sheet's own name for the session."""


def role_of(reader: str, session: str) -> Role:
    if (reader, session) == CONSENSUS:
        return Role.CONSENSUS
    if (reader, session) == COMPUTER:
        return Role.COMPUTER
    return Role.IMPORTED if session.startswith(IMPORTED) else Role.READER
