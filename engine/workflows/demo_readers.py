"""Simulated readers for the demo study: they see each lesion's traits through noise that drifts with time."""

from collections.abc import Mapping
from dataclasses import replace
from datetime import datetime, timedelta

import numpy as np

from sonocadx.engine.arrays import Floats
from sonocadx.engine.storage.observer_files import write_protocol, write_session
from sonocadx.engine.storage.project import Project
from sonocadx.engine.study.form import CATEGORY, DIFFICULTY, Response
from sonocadx.engine.study.lexicon import CATEGORIES
from sonocadx.engine.study.observer import Case, Design, Extra, ObserverProtocol, Version
from sonocadx.engine.study.ratings import Terms
from sonocadx.engine.study.records import Stamp
from sonocadx.engine.study.sessions import TEACHING, Answer
from sonocadx.engine.tables.lexicons import load_lexicon
from sonocadx.engine.workflows import schedule
from sonocadx.engine.workflows.design import with_markers
from sonocadx.engine.workflows.readings import case_of
from sonocadx.imaging.phantom import Phantom

USER = "You"
# Days before today of the teaching cases and the three sessions: the paper's gaps of one and two months.
_DAYS_AGO = {
    "Simulated A": {TEACHING: 101, "1": 100, "2": 70, "3": 10},
    "Simulated B": {TEACHING: 96, "1": 95, "2": 55, "3": 5},
}
_MEMORY_DAYS = 170
_TRAITS = 8
_CANNOT_ASSESS = 0.01


def add_observer_study(project: Project, phantoms: Mapping[str, Phantom], seed: int) -> None:
    cases = {case_of(project, name): phantom for name, phantom in phantoms.items()}
    by_shape = sorted(cases, key=lambda case: cases[case].lobulation + cases[case].spiculation)
    typical = [by_shape[place] for place in (0, -1, 1, -2)[: len(cases) // 5]]
    design = Design(
        load_lexicon("birads4"),
        (*_DAYS_AGO, USER),
        tuple(case for case in cases if case not in typical),
        {case: _describe(cases[case], np.zeros(_TRAITS)) for case in typical},
        extras=(Extra.CATEGORY, Extra.LIKELIHOOD, Extra.DIFFICULTY),
        seed=seed,
    )
    today, random = schedule.now(), np.random.default_rng([seed, 1])
    stamp = Stamp("Simulation", (today - timedelta(days=110)).isoformat())
    protocol = ObserverProtocol(f"simulated-{seed}", (Version(with_markers(project, design), stamp),))
    write_protocol(project, protocol)
    for reader, days in _DAYS_AGO.items():
        habit, before = random.normal(0, 0.4, _TRAITS), days[TEACHING]
        errors = {case: random.normal(0, 1, _TRAITS) for case in cases}
        for name, ago in days.items():
            kept, before = np.exp((ago - before) / _MEMORY_DAYS), ago
            habit += random.normal(0, 0.6 * np.sqrt(1 - kept), _TRAITS)
            errors = {
                c: kept * e + np.sqrt(1 - kept**2) * random.normal(0, 1, _TRAITS) for c, e in errors.items()
            }
            responses = {case: _respond(cases[case], habit + errors[case], random) for case in cases}
            _write(project, protocol, reader, name, responses, today - timedelta(days=ago))


def _write(
    project: Project,
    protocol: ObserverProtocol,
    reader: str,
    name: str,
    responses: Mapping[Case, Response],
    start: datetime,
) -> None:
    session = schedule.new_session(protocol, reader, name)
    times = [start + timedelta(seconds=30 * place) for place in range(len(session.cases) + 1)]
    answers = tuple(
        Answer(place, responses[case], times[place], 30) for place, case in enumerate(session.cases)
    )
    if answers:
        write_session(project, replace(session, answers=answers, place=len(answers), finished=times[-1]))


def _describe(phantom: Phantom, error: Floats) -> Terms:
    """The 4th edition's descriptors, with each trait misjudged by `error` typical errors."""
    tall, lobed = phantom.depth_to_width + 0.12 * error[0], phantom.lobulation + 0.16 * error[1]
    spiky, blurred = phantom.spiculation + 0.14 * error[2], phantom.margin_mm + 0.2 * error[3]
    echo, behind = phantom.echo_db + 1.5 * error[4], phantom.posterior_db + 2.5 * error[5]
    rules = {
        "shape": {"irregular": lobed > 0.6, "round": tall > 0.85, "oval": True},
        "orientation": {"not parallel": tall > 0.9, "parallel": True},
        "margin": {
            "spiculated": spiky > 0.55,
            "indistinct": blurred > 0.85,
            "angular": spiky > 0.3,
            "microlobulated": lobed > 0.6,
            "circumscribed": True,
        },
        "boundary": {"echogenic halo": phantom.halo_db + 2 * error[6] > 3, "abrupt interface": True},
        "echo_pattern": {
            "anechoic": echo < -16,
            "complex": echo < -11,
            "isoechoic": echo > -2.5,
            "hypoechoic": True,
        },
        "posterior": {
            "enhancement": behind > 3.5,
            "shadowing": behind < -4.5,
            "combined": behind < -3.5,
            "none": True,
        },
    }
    return {
        name: frozenset([next(term for term, fits in terms.items() if fits)]) for name, terms in rules.items()
    }


def _respond(phantom: Phantom, error: Floats, random: np.random.Generator) -> Response:
    seen = _describe(phantom, error)
    choices = {
        name: frozenset() if random.random() < _CANNOT_ASSESS else terms for name, terms in seen.items()
    }
    suspicion = 4 * phantom.lobulation + 3 * phantom.depth_to_width + 2 * phantom.spiculation - 5.8 + error[7]
    percent = round(100 / (1 + np.exp(-1.3 * suspicion)))
    choices[CATEGORY.name] = frozenset([CATEGORIES[np.searchsorted([0, 2, 10, 50, 94], percent)]])
    choices[DIFFICULTY.name] = frozenset([str(max(1, 5 - int(abs(suspicion) * 1.5)))])
    return Response(choices).with_likelihood(percent)
