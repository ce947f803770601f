"""Aided against unaided reading in a project, or any two modalities in a table."""

import math
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

from sonocadx.engine.core.errors import InputError
from sonocadx.engine.core.jobs import Job, Progress
from sonocadx.engine.core.wording import count_of, some
from sonocadx.engine.mrmc.scores import cross
from sonocadx.engine.mrmc.scores_table import read_mrmc
from sonocadx.engine.mrmc.tables import Decisions, mrmc_outcome
from sonocadx.engine.observer.aided_readings import AidedReading, aided_readings
from sonocadx.engine.render.outcome import Outcome
from sonocadx.engine.storage.project import Project
from sonocadx.engine.study.lexicon import CATEGORIES
from sonocadx.engine.study.sessions import AIDED
from sonocadx.engine.tables.features import SIMULATED_PREFIX

_MODALITIES = ("aided", "unaided")
# Per cent. BI-RADS category 4 begins here.
_BIOPSY_ABOVE = 2


@dataclass(frozen=True)
class Settings:
    modalities: tuple[str, ...] = ()
    """Of a table. Empty means its two, in the order in which they first appear."""
    threshold: float | None = None
    """The least score that counts as a positive decision."""
    session: str = ""
    """Of a project. Empty means the aided one with most answers."""


def analyse(source: Project | Path, settings: Settings) -> Job[Outcome]:
    if settings.threshold is not None and not math.isfinite(settings.threshold):
        raise InputError("The threshold must be a number.")
    yield Progress("Comparing the readings", 0, 0)
    return _of_table(source, settings) if isinstance(source, Path) else _of_project(source, settings)


def _of_project(project: Project, settings: Settings) -> Outcome:
    readings, notes = _one_session(project, settings)
    likelihoods: dict[tuple[str, str, str], float] = {}
    categories: dict[tuple[str, str, str], str] = {}
    for one in readings:
        aided, unaided = ((modality, one.reader, one.lesion) for modality in _MODALITIES)
        likelihoods |= {aided: one.aided_likelihood, unaided: one.unaided_likelihood}
        categories |= {aided: one.aided_category, unaided: one.unaided_category}
    pathology = {one.lesion: project.truth_of(one.lesion).pathology for one in readings}
    try:
        crossed = cross(likelihoods, _MODALITIES, pathology)
    except InputError as error:
        raise InputError(f"{project.path}: {error}") from None
    scores = crossed.grid(likelihoods)
    if settings.threshold is not None:
        positive, rule = scores >= settings.threshold, f"a likelihood of {settings.threshold:g} % or more"
    else:
        calls = {
            key: CATEGORIES.index(given) >= CATEGORIES.index("4a")
            if given
            else likelihoods[key] > _BIOPSY_ABOVE
            for key, given in categories.items()
        }
        rules = {True: "BI-RADS 4a or above", False: f"a likelihood above {_BIOPSY_ABOVE} %"}
        used = [words for given, words in rules.items() if given in map(bool, categories.values())]
        positive, rule = crossed.grid(calls) > 0, " or, where no category was given, ".join(used)
    shown = "without" if readings[0].computer.low is None else "with"
    method = (
        "Each reader gave a likelihood of malignancy, which was then locked, saw the computer's output "
        f"{shown} its repeatability interval, and answered again. "
    )
    return mrmc_outcome(
        "Aided against unaided reading",
        crossed._replace(notes=[*notes, *crossed.notes]),
        scores,
        Decisions(positive[::-1], rule, _MODALITIES[::-1]),
        project.study.simulated,
        method,
    )


def _one_session(project: Project, settings: Settings) -> tuple[list[AidedReading], list[str]]:
    """Without the readers who are behind, since a case counts only if every reader has answered it."""
    readings, notes = aided_readings(project)
    sessions = Counter(one.session for one in readings)
    if settings.modalities:
        raise InputError(f"{project.path}: a project compares aided with unaided. Leave out --modalities.")
    if not sessions:
        advice = "Add an aided session to the observer study, or give a table."
        raise InputError(" ".join([f"{project.path}: there are no aided readings yet.", advice, *notes]))
    chosen = (
        AIDED + settings.session.removeprefix(AIDED) if settings.session else sessions.most_common()[0][0]
    )
    if chosen not in sessions:
        raise InputError(
            f"{project.path}: '{chosen}' is not among the aided sessions: {some(list(sessions))}."
        )
    if others := [name for name in sessions if name != chosen]:
        notes.append(f"Other aided sessions, not used: {some(others)}.")
    answered = Counter(one.reader for one in readings if one.session == chosen)
    if behind := [reader for reader, count in answered.items() if count < max(answered.values())]:
        notes.append(
            f"Left out {count_of(len(behind), 'reader')} with lesions still to read: {some(behind)}."
        )
    return [one for one in readings if one.session == chosen and one.reader not in behind], notes


def _of_table(path: Path, settings: Settings) -> Outcome:
    table = read_mrmc(path)
    present = list(dict.fromkeys(modality for modality, _, _ in table.scores))
    chosen = settings.modalities or present
    try:
        if settings.session:
            raise InputError("a table has no sessions. Leave out --session.")
        if len(set(chosen)) != 2 or not set(chosen) <= set(present):
            advice = "Choose two of them with --modalities." if len(present) > 1 else "It takes two."
            raise InputError(f"the modalities with scores are: {some(present) or 'none'}. {advice}")
        crossed = cross(table.scores, chosen, table.pathology)
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
    scores, least = crossed.grid(table.scores), settings.threshold
    decisions = None if least is None else Decisions(scores >= least, f"a score of {least:g} or more", chosen)
    simulated = any(case.startswith(SIMULATED_PREFIX) for case in crossed.cases)
    crossed = crossed._replace(notes=[*crossed.notes, *table.notes])
    return mrmc_outcome("Two modalities over readers and cases", crossed, scores, decisions, simulated)
