"""This gathers the scores of two modalities: a project's aided and unaided answers, or any two in a table."""

import math
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from sonocadx.engine.cohort.of_tables import variables_of
from sonocadx.engine.core.arrays import Flags, Floats, Indices
from sonocadx.engine.core.errors import InputError
from sonocadx.engine.core.wording import count_of, some
from sonocadx.engine.mrmc.scores import Crossed, Key, Scores, cross
from sonocadx.engine.mrmc.scores_table import read_mrmc
from sonocadx.engine.observer.aided_readings import AidedReading, aided_readings
from sonocadx.engine.results.analysis import Source
from sonocadx.engine.stats.patients import patient_numbers
from sonocadx.engine.storage.project import Project
from sonocadx.engine.study.records import Pathology
from sonocadx.engine.study.sessions import AIDED
from sonocadx.engine.tables.categories import RANKS
from sonocadx.engine.tables.features import SIMULATED_PREFIX

_MODALITIES = ("aided", "unaided")
_BIOPSY_ABOVE = 2  # Per cent. BI-RADS category 4 begins here.


@dataclass(frozen=True)
class Settings:
    modalities: tuple[str, ...] = ()
    """These are two of a table's. By default it has two, in the order in which they first appear."""
    threshold: float | None = None
    """This is the least score that counts as a positive decision."""
    session: str = ""
    """This is one of a project's aided sessions. By default it is the one with most answers."""
    where: str = ""
    by: str = ""


class Decisions(NamedTuple):
    positive: Flags
    """These are before and after × readers × cases."""
    rule: str
    """This says what counts as positive."""
    modalities: Sequence[str]
    """These are before and after."""


class Design(NamedTuple):
    """Every reader has scored every case in both modalities."""

    crossed: Crossed
    scores: Floats
    """These are modalities × readers × cases."""
    patients: Indices | None
    decisions: Decisions | None
    simulated: bool
    interval_shown: bool | None = None
    """This says whether a project's readers saw the computer's interval. It is None for a table."""


def gather(source: Source, settings: Settings) -> Design:
    if settings.threshold is not None and not math.isfinite(settings.threshold):
        raise InputError("The threshold must be a number.")
    return _of_table(source, settings) if isinstance(source, Path) else _of_project(source, settings)


def _of_project(project: Project, settings: Settings) -> Design:
    readings, notes = _one_session(project, settings)
    likelihoods: dict[Key, float] = {}
    categories: dict[Key, str] = {}
    for reading in readings:
        aided, unaided = (Key(modality, reading.reader, reading.lesion) for modality in _MODALITIES)
        likelihoods |= {aided: reading.aided_likelihood, unaided: reading.unaided_likelihood}
        categories |= {aided: reading.aided_category, unaided: reading.unaided_category}
    pathology = {reading.lesion: project.truth_of(reading.lesion).pathology for reading in readings}
    crossed = _crossed(project, settings, likelihoods, _MODALITIES, pathology)
    scores = crossed.grid(likelihoods)
    if settings.threshold is not None:
        positive, rule = scores >= settings.threshold, f"a likelihood of {settings.threshold:g} % or more"
    else:
        calls = {
            key: RANKS[category] >= RANKS["4"] if category else likelihoods[key] > _BIOPSY_ABOVE
            for key, category in categories.items()
        }
        rules = {True: "BI-RADS 4a or above", False: f"a likelihood above {_BIOPSY_ABOVE} %"}
        used = [words for given, words in rules.items() if given in map(bool, categories.values())]
        positive, rule = crossed.grid(calls) > 0, " or, where no category was given, ".join(used)
    return Design(
        crossed=crossed._replace(notes=[*notes, *crossed.notes]),
        scores=scores,
        patients=patient_numbers([project.study.lesions[case].patient for case in crossed.cases]),
        decisions=Decisions(positive[::-1], rule, _MODALITIES[::-1]),
        simulated=project.study.simulated,
        interval_shown=readings[0].computer.low is not None,
    )


def _one_session(project: Project, settings: Settings) -> tuple[list[AidedReading], list[str]]:
    """Leave out the readers who are behind, since they may yet finish."""
    readings, notes = aided_readings(project)
    sessions = Counter(reading.session for reading in readings)
    if settings.modalities:
        raise InputError(f"{project.path}: a project compares aided with unaided. Leave out --modalities.")
    if not sessions:
        advice = "Add an aided session to the reader study, or give a table."
        raise InputError(" ".join([f"{project.path}: there are no aided readings yet.", advice, *notes]))
    chosen = (
        AIDED + settings.session.removeprefix(AIDED)
        if settings.session
        else max(sessions, key=sessions.__getitem__)
    )
    if chosen not in sessions:
        raise InputError(
            f"{project.path}: '{chosen}' is not among the aided sessions: {some(list(sessions))}."
        )
    if others := [name for name in sessions if name != chosen]:
        notes.append(f"Other aided sessions, not used: {some(others)}.")
    answered = Counter(reading.reader for reading in readings if reading.session == chosen)
    if behind := [reader for reader, count in answered.items() if count < max(answered.values())]:
        notes.append(
            f"Left out {count_of(len(behind), 'reader')} with lesions still to read: {some(behind)}."
        )
    return [
        reading for reading in readings if reading.session == chosen and reading.reader not in behind
    ], notes


def _of_table(path: Path, settings: Settings) -> Design:
    table = read_mrmc(path)
    present = list(dict.fromkeys(key.modality for key in table.scores))
    chosen = settings.modalities or present
    if settings.session:
        raise InputError(f"{path}: a table has no sessions. Leave out --session.")
    if len(set(chosen)) != 2 or not set(chosen) <= set(present):
        advice = "Choose two of them with --modalities." if len(present) > 1 else "It takes two."
        raise InputError(f"{path}: the modalities with scores are: {some(present) or 'none'}. {advice}")
    crossed = _crossed(path, settings, table.scores, chosen, table.pathology)
    scores, least = crossed.grid(table.scores), settings.threshold
    return Design(
        crossed=crossed._replace(notes=[*crossed.notes, *table.notes]),
        scores=scores,
        patients=patient_numbers([table.patients.get(case, "") for case in crossed.cases]),
        decisions=None
        if least is None
        else Decisions(scores >= least, f"a score of {least:g} or more", chosen),
        simulated=any(case.startswith(SIMULATED_PREFIX) for case in crossed.cases),
    )


def _crossed(
    source: Source,
    settings: Settings,
    scores: Scores,
    modalities: Sequence[str],
    pathology: Mapping[str, Pathology],
) -> Crossed:
    selection = variables_of(source).select(list(pathology), settings.where)
    try:
        crossed = cross(scores, modalities, {case: pathology[case] for case in selection.lesions})
    except InputError as error:
        raise InputError(f"{source if isinstance(source, Path) else source.path}: {error}") from None
    return crossed._replace(notes=[*selection.notes, *crossed.notes])
