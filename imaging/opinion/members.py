"""Asks the members of the ensemble about a patch. docs/methods/opinion-model.md is their model card."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from importlib.resources.abc import Traversable

import numpy as np

from sonocadx.imaging.networks import SHIPPED, run_network
from sonocadx.imaging.segmentation.sampling import Greys

MEMBERS = tuple(range(9))
FOLDS = 3
"""Each member was trained without one patient in this many."""
THREADS = 2


def members_without(patient: int) -> tuple[int, ...]:
    """Returns the members that were trained without this patient of either public data set.

    The patients are dealt into folds three times over, each time by another digit of their number in base 3.
    """
    return tuple(first + patient // FOLDS**deal % FOLDS for deal, first in enumerate(MEMBERS[::FOLDS]))


def ask_members(patch: Greys, members: Sequence[int], folder: Traversable = SHIPPED) -> Greys:
    """Returns log odds as members × rows × columns × targets. An answer is the mean of its map.

    Each member also sees the mirror image, so it does not matter which way the probe was held.
    """

    def ask(member: int) -> Greys:
        plain, mirrored = (
            run_network(f"opinion-member-{member}", seen, folder)[0][0] for seen in (patch, patch[..., ::-1])
        )
        maps: Greys = (plain + mirrored[:, ::-1]) / 2
        return maps

    with ThreadPoolExecutor(THREADS) as threads:
        return np.array(list(threads.map(ask, members)))
