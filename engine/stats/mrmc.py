"""These average over random readers and cases, by Obuchowski–Rockette with Hillis' degrees of freedom."""

from math import inf, nan, sqrt
from typing import NamedTuple

import numpy as np
from scipy.special import stdtr, stdtrit

from sonocadx.engine.core.arrays import Flags, Floats, Indices
from sonocadx.engine.stats.delong import placements
from sonocadx.engine.stats.measure import Measure
from sonocadx.engine.stats.patients import among

_NO_VARIANCE = 1e-24


class Jackknifed(NamedTuple):
    """This is each reader's value of one measure, with what the readers' covariances are made from."""

    values: Floats
    moves: Floats | None
    """These are readers × patients: how leaving a patient out moves the value, scaled so that products sum
    to the covariance. It is None if there are too few patients."""

    def minus(self, other: "Jackknifed") -> "Jackknifed":
        if self.moves is None or other.moves is None:
            return Jackknifed(self.values - other.values, None)
        return Jackknifed(self.values - other.values, self.moves - other.moves)


class ReaderMean(NamedTuple):
    """This is the readers' mean, and the test that it is 0."""

    estimate: Measure
    f: float = nan
    df: float = nan
    """These are the denominator's degrees of freedom. The numerator has 1."""
    p: float = nan
    reason: str = ""
    """This says why there is no p."""


class Mrmc(NamedTuple):
    aucs: Floats
    """These are modalities × readers."""
    modalities: tuple[Measure, ...]
    """These are the readers' mean AUC in each."""
    difference: Measure
    """This is the first modality minus the second."""
    f: float = nan
    df: float = nan
    p: float = nan
    reason: str = ""


def fullest_block(scored: Flags, malignant: Flags) -> tuple[Flags, Flags]:
    """Choose readers and cases with no gap between them, from readers × cases.

    Readers are dropped one by one, the one who costs most cases first, and the step that keeps most scores is
    taken. So a reader who stopped early is left out, and not the cases that all the others read.
    """
    readers = np.ones(len(scored), bool)
    best, most = readers.copy(), -1
    while readers.sum() >= min(2, len(scored)):
        gaps = ~scored[readers]
        cases = ~gaps.any(axis=0)
        kept = readers.sum() * cases.sum() if len(set(malignant[cases])) == 2 else 0
        if kept > most:
            best, most = readers.copy(), kept
        if cases.all():
            break
        blame = gaps @ (1 / np.maximum(gaps.sum(axis=0), 1))
        readers[np.flatnonzero(readers)[blame.argmax()]] = False
    return best, np.asarray(scored[best].all(axis=0))


def compare_modalities(scores: Floats, malignant: Flags, patients: Indices | None = None) -> Mrmc:
    """Compare AUCs, from scores as 2 modalities × readers × cases. Both classes must be present."""
    first, second = (jackknifed_aucs(modality, malignant, patients) for modality in scores)
    # With two modalities, the F test is the t test on each reader's difference.
    test = reader_mean(first.minus(second), least=-1)
    return Mrmc(
        aucs=np.array([first.values, second.values]),
        modalities=(reader_mean(first).estimate, reader_mean(second).estimate),
        difference=test.estimate,
        f=test.f,
        df=test.df,
        p=test.p,
        reason=test.reason,
    )


def jackknifed_aucs(scores: Floats, malignant: Flags, patients: Indices | None = None) -> Jackknifed:
    """Leave each patient out of each reader's AUC in turn. `scores` are readers × cases, with no gap."""
    patients = _numbered(patients, len(malignant))
    placed = np.array([placements(reader, malignant) for reader in scores])
    aucs = placed[:, malignant].mean(axis=1)
    own_cancers, own_benign = np.bincount(patients, malignant), np.bincount(patients, ~malignant)
    cancers, benign = own_cancers.sum(), own_benign.sum()
    pairs_left = (cancers - own_cancers) * (benign - own_benign)
    if not pairs_left.all():
        return Jackknifed(aucs, None)
    # A lesion's placement counts the pairs that it wins, so the jackknife recomputes nothing.
    lost = _by_patient(placed * np.where(malignant, benign, cancers), patients)
    for patient in np.flatnonzero(own_cancers * own_benign):  # Her own pairs were counted twice.
        hers = patients == patient
        gaps = scores[:, hers & malignant, None] - scores[:, None, hers & ~malignant]
        lost[:, patient] -= ((np.sign(gaps) + 1) / 2).sum(axis=(1, 2))
    return Jackknifed(aucs, _moves((aucs[:, None] * cancers * benign - lost) / pairs_left))


def jackknifed_aucs_with_gaps(
    scores: Floats, malignant: Flags, patients: Indices | None = None
) -> Jackknifed:
    """Take each reader on the cases that the reader scored, among which must be both classes."""
    patients = _numbered(patients, len(malignant))
    values, moves = np.empty(len(scores)), np.zeros((len(scores), patients.max() + 1))
    for reader, own in enumerate(scores):
        scored = ~np.isnan(own)
        seen, renumbered = np.unique(patients[scored], return_inverse=True)
        order = np.flatnonzero(scored)[np.argsort(renumbered, kind="stable")]
        alone = jackknifed_aucs(own[None, order], malignant[order], np.sort(renumbered))
        values[reader], moves[reader, seen] = (
            alone.values[0],
            np.nan if alone.moves is None else alone.moves[0],
        )
    return Jackknifed(values, None if np.isnan(moves).any() else moves)


def jackknifed_shares(flags: Flags, counted: Flags, patients: Indices | None = None) -> Jackknifed:
    """Do likewise for each reader's share of the counted cases that are flagged. Each must count some."""
    flags, counted = np.broadcast_arrays(flags, counted)
    patients = _numbered(patients, flags.shape[1])
    hits, tries = _by_patient(flags & counted, patients), _by_patient(counted, patients)
    all_hits, all_tries = hits.sum(axis=1, keepdims=True), tries.sum(axis=1, keepdims=True)
    shares = (all_hits / all_tries)[:, 0]
    if not (all_tries - tries).all():
        return Jackknifed(shares, None)
    return Jackknifed(shares, _moves((all_hits - hits) / (all_tries - tries)))


def reader_mean(measured: Jackknifed, least: float = 0) -> ReaderMean:
    """Average over readers, with an interval that is kept between `least` and 1."""
    values, moves = measured
    readers, mean = len(values), float(values.mean())
    if readers < 2:
        return ReaderMean(Measure(mean), reason="it takes two readers")
    if moves is None:
        return ReaderMean(Measure(mean), reason="it takes two cases of each class")
    between = float(values.var(ddof=1))
    # The mean covariance of two different readers, which Hillis does not let fall below 0.
    shared = max(float((moves.sum(axis=0) ** 2).sum() - (moves**2).sum()) / (readers * (readers - 1)), 0)
    total = between + readers * shared
    if total < _NO_VARIANCE:
        return ReaderMean(Measure(mean, mean, mean, 0.0), reason="the difference has no variance")
    df = (readers - 1) * (total / between) ** 2 if between > _NO_VARIANCE else inf
    se = sqrt(total / readers)
    reach, t = float(stdtrit(df, 0.975)) * se, mean / se
    estimate = Measure(mean, max(mean - reach, least), min(mean + reach, 1), se)
    return ReaderMean(estimate, t * t, df, float(2 * stdtr(df, -abs(t))))


def _numbered(patients: Indices | None, cases: int) -> Indices:
    numbers = among(patients, np.arange(cases))
    return np.arange(cases) if numbers is None else numbers


def _by_patient(values: Floats | Flags, patients: Indices) -> Floats:
    return np.array([np.bincount(patients, reader) for reader in values], float)


def _moves(left_out: Floats) -> Floats:
    patients = left_out.shape[1]
    return np.asarray((left_out - left_out.mean(axis=1, keepdims=True)) * sqrt((patients - 1) / patients))
