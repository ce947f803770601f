"""Scores of the same cases by the same readers in two modalities."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from sonocadx.engine.core.arrays import Flags, Floats
from sonocadx.engine.core.errors import InputError
from sonocadx.engine.core.wording import count_of, some
from sonocadx.engine.study.records import Pathology

Scores = Mapping[tuple[str, str, str], float]
"""By modality, reader and case."""


class Crossed(NamedTuple):
    modalities: Sequence[str]
    readers: Sequence[str]
    cases: Sequence[str]
    malignant: Flags
    notes: Sequence[str]

    def grid(self, scores: Scores) -> Floats:
        """Modalities × readers × cases."""
        return np.array(
            [
                [[scores[modality, reader, case] for case in self.cases] for reader in self.readers]
                for modality in self.modalities
            ],
            float,
        )


def cross(scores: Scores, modalities: Sequence[str], pathology: Mapping[str, Pathology]) -> Crossed:
    """Keep the readers who read in both modalities, and the verified cases that they all scored in both."""
    sittings = {(modality, reader) for modality, reader, _ in scores}
    everyone = list(dict.fromkeys(reader for modality, reader, _ in scores if modality in modalities))
    readers = [reader for reader in everyone if all((one, reader) in sittings for one in modalities)]
    verified = [case for case, one in pathology.items() if one in (Pathology.BENIGN, Pathology.MALIGNANT)]
    cases = [
        case
        for case in verified
        if all((modality, reader, case) in scores for reader in readers for modality in modalities)
    ]
    notes = [
        f"Left out {count_of(len(lost), noun)} {cause}: {some(lost)}."
        for noun, cause, before, after in (
            ("reader", "with one modality only", everyone, set(readers)),
            ("case", "not known to be benign or malignant", pathology, set(verified)),
            ("case", "that not every reader scored in both modalities", verified, set(cases)),
        )
        if (lost := [one for one in before if one not in after])
    ]
    malignant = np.array([pathology[case] is Pathology.MALIGNANT for case in cases], bool)
    if not readers:
        raise InputError(f"no reader has scores in both {' and '.join(modalities)}.")
    if malignant.all() or not malignant.any():
        raise InputError(" ".join(["it takes benign and malignant cases that every reader scored.", *notes]))
    return Crossed(modalities, readers, cases, malignant, notes)
