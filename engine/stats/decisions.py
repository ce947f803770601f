"""This counts the yes-or-no decisions that changed between two readings of the same lesions."""

from typing import NamedTuple

from sonocadx.engine.core.arrays import Flags


class ChangedDecisions(NamedTuple):
    caught: int
    """These cancers went from negative to positive."""
    cleared: int
    """These benign lesions went from positive to negative."""
    missed: int
    """These cancers went from positive to negative."""
    alarmed: int
    """These benign lesions went from negative to positive."""

    @property
    def better(self) -> int:
        return self.caught + self.cleared

    @property
    def worse(self) -> int:
        return self.missed + self.alarmed


def changed_decisions(before: Flags, after: Flags, malignant: Flags) -> ChangedDecisions:
    """Count over one reader's lesions, or over readers × lesions."""
    raised, lowered = after & ~before, before & ~after
    return ChangedDecisions(
        caught=int((raised & malignant).sum()),
        cleared=int((lowered & ~malignant).sum()),
        missed=int((lowered & malignant).sum()),
        alarmed=int((raised & ~malignant).sum()),
    )
