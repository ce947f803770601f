"""A revision names what is to change in a plan, in the words that commands and programs use."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from sonocadx.engine.core.errors import InputError
from sonocadx.engine.observer.design import Plan
from sonocadx.engine.observer.questions import Questions
from sonocadx.engine.study.lexicon import Descriptor
from sonocadx.engine.study.observer import OF_THE_COMPUTER, Aid, Extra, Shown
from sonocadx.engine.tables.lexicons import load_lexicon, optional_questions


@dataclass(frozen=True, kw_only=True)
class Revision:
    """What is None stays as it is."""

    readers: Sequence[str] | None = None
    lexicon: str | Path | None = None
    sessions: int | None = None
    gap_days: int | None = None
    lesions: Sequence[str] | None = None
    teaching: Sequence[str] | None = None
    ask: Sequence[str] | None = None
    """These are the extras and the lexicon's optional questions."""
    add_questions: Sequence[Descriptor] = ()
    drop_questions: Sequence[str] = ()
    briefing: str | None = None
    show: Sequence[str] | None = None
    seed: int | None = None
    aided_sessions: int | None = None
    aid: Aid | None = None
    show_interval: bool | None = None
    aided_only: Sequence[str] | None = None
    move_markers: bool = False


def revised(plan: Plan, revision: Revision) -> Plan:
    questions, extras = _questions(plan, revision)
    given = {
        "readers": revision.readers and tuple(revision.readers),
        "sessions": revision.sessions,
        "gap_days": revision.gap_days,
        "extras": extras,
        "briefing": revision.briefing,
        "shows": None if revision.show is None else _shows(revision.show),
        "seed": revision.seed,
        "aided_sessions": revision.aided_sessions,
        "aid": revision.aid,
        "show_interval": revision.show_interval,
        "aided_only": revision.aided_only and tuple(revision.aided_only),
    }
    changed: dict[str, Any] = {name: value for name, value in given.items() if value is not None}
    design = replace(questions.asked_in(plan.design), **changed)
    for_aided = revision.aid or revision.aided_only or revision.show_interval is not None
    if not design.aided_sessions and (for_aided or set(changed.get("shows", ())) & set(OF_THE_COMPUTER)):
        raise InputError("There is no aided session for these flags to apply to. Add --aided 1.")
    teaching = plan.teaching if revision.teaching is None else revision.teaching
    return Plan(
        design,
        plan.lesions if revision.lesions is None else revision.lesions,
        {name: plan.teaching.get(name, {}) for name in teaching},
        revision.move_markers,
    )


def _questions(plan: Plan, revision: Revision) -> tuple[Questions, tuple[Extra, ...]]:
    questions, extras = Questions.of(plan.design), plan.design.extras
    lexicon = load_lexicon(revision.lexicon) if revision.lexicon else questions.lexicon
    optional = questions.optional
    if revision.ask is not None:
        offered = [question.name for question in optional_questions(lexicon)]
        asked = _chosen(revision.ask, [*Extra, *offered], "--ask")
        extras = tuple(extra for extra in Extra if extra in asked)
        optional = tuple(name for name in offered if name in asked)
    own = {question.title.casefold(): question for question in questions.own}
    for title in revision.drop_questions:
        if own.pop(title.strip().casefold(), None) is None:
            raise InputError(f"The study has no question of its own called '{title}'.")
    own |= {question.title.casefold(): question for question in revision.add_questions}
    return Questions(lexicon, optional, tuple(own.values())), extras


def _shows(names: Sequence[str]) -> tuple[Shown, ...]:
    return tuple(map(Shown, _chosen(names, list(Shown), "--show")))


def _chosen(names: Sequence[str], offered: Sequence[str], flag: str) -> list[str]:
    chosen = ["_".join(name.lower().replace("-", " ").split()) for name in names]
    if not set(chosen) <= set(offered):
        raise InputError(f"{flag} '{','.join(names)}': choose among {', '.join(offered)}.")
    return chosen
