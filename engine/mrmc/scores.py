"""The analysis takes scores of the same cases by the same readers in two modalities."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from sonocadx.engine.core.arrays import Flags, Floats
from sonocadx.engine.core.errors import InputError
from sonocadx.engine.core.wording import count_of, some
from sonocadx.engine.stats.mrmc import fullest_block
from sonocadx.engine.study.records import Pathology


class Key(NamedTuple):
    modality: str
    reader: str
    case: str


Scores = Mapping[Key, float]


class Crossed(NamedTuple):
    modalities: Sequence[str]
    readers: Sequence[str]
    cases: Sequence[str]
    malignant: Flags
    notes: Sequence[str]

    def grid(self, scores: Scores) -> Floats:
        """Lay scores out as modalities × readers × cases."""
        return np.array(
            [
                [[scores[Key(modality, reader, case)] for case in self.cases] for reader in self.readers]
                for modality in self.modalities
            ],
            float,
        )


def cross(scores: Scores, modalities: Sequence[str], pathology: Mapping[str, Pathology]) -> Crossed:
    """Keep as many scores as can be, with every reader scoring every verified case in both modalities."""
    sittings = {(key.modality, key.reader) for key in scores}
    everyone = list(dict.fromkeys(key.reader for key in scores if key.modality in modalities))
    in_both = [
        reader for reader in everyone if all((modality, reader) in sittings for modality in modalities)
    ]
    if not in_both:
        raise InputError(f"no reader has scores in both {' and '.join(modalities)}.")
    verified = [case for case, label in pathology.items() if label in (Pathology.BENIGN, Pathology.MALIGNANT)]
    scored = np.array(
        [
            [all(Key(modality, reader, case) in scores for modality in modalities) for case in verified]
            for reader in in_both
        ],
        bool,
    )
    malignant = np.array([pathology[case] is Pathology.MALIGNANT for case in verified], bool)
    kept_readers, kept_cases = fullest_block(scored, malignant)
    readers = [reader for reader, kept in zip(in_both, kept_readers, strict=True) if kept]
    cases = [case for case, kept in zip(verified, kept_cases, strict=True) if kept]
    notes = [
        f"Left out {count_of(len(lost), noun)} {cause}: {some(lost)}."
        for noun, cause, before, after in (
            ("reader", "with one modality only", everyone, set(in_both)),
            ("reader", "who scored too few of the cases", in_both, set(readers)),
            ("case", "not known to be benign or malignant", pathology, set(verified)),
            ("case", "that not every reader scored in both modalities", verified, set(cases)),
        )
        if (lost := [name for name in before if name not in after])
    ]
    if len(set(malignant[kept_cases])) < 2:
        raise InputError(" ".join(["it takes benign and malignant cases that every reader scored.", *notes]))
    return Crossed(modalities, readers, cases, malignant[kept_cases], notes)
