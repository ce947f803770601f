"""This turns each reading's categories or likelihoods into scores, and into calls for biopsy."""

from typing import NamedTuple

import numpy as np

from sonocadx.engine.core.arrays import Flags, Floats
from sonocadx.engine.core.errors import InputError
from sonocadx.engine.core.wording import some
from sonocadx.engine.performance.settings import ATLAS, CATEGORY, LIKELIHOOD, Settings
from sonocadx.engine.study.answers import Answers, Reading
from sonocadx.engine.study.roles import Role
from sonocadx.engine.tables.categories import RANKS


class Calls(NamedTuple):
    """These are one reading's judgements of the lesions."""

    reading: Reading
    place: int
    """This is its place among all the readings."""
    basis: str
    """This is `CATEGORY` or `LIKELIHOOD`."""
    scores: Floats
    """They are NaN where the reading gave no such judgement."""
    threshold: float

    @property
    def judged(self) -> Flags:
        return ~np.isnan(self.scores)

    @property
    def positive(self) -> Flags:
        return self.scores >= self.threshold


def readers_calls(answers: Answers, settings: Settings) -> list[Calls]:
    """Take a reading's categories, or its likelihoods if it has none or the settings have a threshold."""
    found = []
    for place, reading in enumerate(answers.readings):
        category, likelihood = answers.category, answers.likelihood[place]
        if settings.threshold is None and category and (category.codes[place] >= 0).any():
            ranks = np.array([*(RANKS[label] for label in category.labels), np.nan])
            found.append(
                Calls(
                    reading,
                    place,
                    CATEGORY,
                    ranks[category.codes[place]],
                    _least_rank(category.labels, settings.cut),
                )
            )
        elif not np.isnan(likelihood).all():
            found.append(Calls(reading, place, LIKELIHOOD, likelihood, _least_likelihood(answers, settings)))
    if not found:
        wanted = (
            "a BI-RADS category or a likelihood of malignancy"
            if settings.threshold is None
            else "a likelihood"
        )
        raise InputError(f"No reading gives {wanted} for a lesion that is known to be benign or malignant.")
    return found


def one_for_each_reader(calls: list[Calls], session: str) -> list[int]:
    """Choose the readings of the readers' mean, by their places in `calls`."""
    independent = [at for at, judged in enumerate(calls) if judged.reading.role is Role.READER]
    chosen: dict[str, int] = {}
    for at in independent:
        reading = calls[at].reading
        if not session or session.casefold() in (
            reading.session.casefold(),
            reading.session_title.casefold(),
        ):
            chosen.setdefault(reading.reader, at)
    if session and not chosen:
        sessions = list(dict.fromkeys(calls[at].reading.session for at in independent))
        raise InputError(f"No reader has a session '{session}'. There are: {some(sessions) or 'none'}.")
    return list(chosen.values()) or [0]


def _least_rank(scale: tuple[str, ...], cut: str) -> float:
    if "4" in scale and cut in ("4b", "4c"):
        raise InputError(
            f"Some answers are an undivided 4, which could lie on either side of {cut}. Cut at 4a or 5."
        )
    return RANKS["4" if cut == "4a" else cut]


def _least_likelihood(answers: Answers, settings: Settings) -> float:
    if settings.threshold is not None:
        return settings.threshold
    if np.nanmax(answers.likelihood) <= 1:
        raise InputError(
            "No likelihood is above 1, so they may be shares and not per cent. Give a threshold."
        )
    least, _ = ATLAS[settings.cut]
    return float(least if settings.cut == "5" else np.nextafter(least, np.inf))
