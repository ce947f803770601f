"""This compares two modalities over readers and cases: their AUCs, and the decisions that changed."""

from typing import NamedTuple

import numpy as np

from sonocadx.engine.cohort.levels import levels
from sonocadx.engine.cohort.of_tables import variables_of
from sonocadx.engine.core.arrays import Flags, Floats, Indices
from sonocadx.engine.mrmc.inputs import Design, Settings, gather
from sonocadx.engine.results.analysis import Source
from sonocadx.engine.stats.decisions import ChangedDecisions, changed_decisions
from sonocadx.engine.stats.measure import Measure
from sonocadx.engine.stats.mrmc import Mrmc, ReaderMean, compare_modalities, jackknifed_shares, reader_mean
from sonocadx.engine.stats.patients import among


class Shares(NamedTuple):
    """These are the sensitivity, or the specificity, of the decisions."""

    of_readers: Floats
    """These are before and after × readers."""
    means: tuple[Measure, Measure]
    gain: ReaderMean
    """This is after minus before."""


class DecisionResults(NamedTuple):
    of_readers: list[ChangedDecisions]
    total: ChangedDecisions
    sensitivity: Shares
    specificity: Shares


class Part(NamedTuple):
    """This is the comparison on some of the cases."""

    malignant: Flags
    aucs: Mrmc


class MrmcStudy(NamedTuple):
    design: Design
    aucs: Mrmc
    decisions: DecisionResults | None
    variable: str
    subgroups: dict[str, Part]


def analyse(source: Source, settings: Settings) -> MrmcStudy:
    design = gather(source, settings)
    malignant, patients = design.crossed.malignant, design.patients
    variable = variables_of(source).variable(settings.by) if settings.by else None
    parts = levels(variable, design.crossed.cases) if variable else []
    return MrmcStudy(
        design=design,
        aucs=compare_modalities(design.scores, malignant, patients),
        decisions=_decisions(design.decisions.positive, malignant, patients) if design.decisions else None,
        variable=variable.name if variable else "",
        subgroups={level.name: _part(design, level.members) for level in parts},
    )


def _part(design: Design, members: Flags) -> Part:
    malignant = design.crossed.malignant[members]
    if len(set(malignant)) == 2:
        return Part(
            malignant,
            compare_modalities(design.scores[..., members], malignant, among(design.patients, members)),
        )
    undefined = Measure(reason="it takes benign and malignant cases")
    gaps = np.full((2, len(design.crossed.readers)), np.nan)
    return Part(malignant, Mrmc(gaps, (undefined, undefined), undefined, reason=undefined.reason))


def _decisions(positive: Flags, malignant: Flags, patients: Indices | None) -> DecisionResults:
    def shares(counted: Flags) -> Shares:
        before, after = (jackknifed_shares(calls == malignant, counted, patients) for calls in positive)
        return Shares(
            np.array([before.values, after.values]),
            (reader_mean(before).estimate, reader_mean(after).estimate),
            reader_mean(after.minus(before), least=-1),
        )

    before, after = positive
    return DecisionResults(
        of_readers=[
            changed_decisions(first, second, malignant) for first, second in zip(before, after, strict=True)
        ],
        total=changed_decisions(before, after, malignant),
        sensitivity=shares(malignant),
        specificity=shares(~malignant),
    )
