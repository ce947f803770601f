"""The demo's simulated readers see each lesion's traits through noise that drifts with time."""

import uuid
from collections.abc import Iterator, Mapping
from dataclasses import replace
from datetime import timedelta

import numpy as np
from scipy.special import expit, logit

from sonocadx.engine.core.arrays import Floats
from sonocadx.engine.observer import schedule
from sonocadx.engine.observer.design import summary
from sonocadx.engine.observer.readings import case_of
from sonocadx.engine.observer.shown import with_markers
from sonocadx.engine.storage.observer_files import write_protocol, write_session
from sonocadx.engine.storage.project import Project
from sonocadx.engine.study.form import CATEGORY, DIFFICULTY, LIKELIHOOD, Response
from sonocadx.engine.study.history import Event
from sonocadx.engine.study.lexicon import CATEGORIES
from sonocadx.engine.study.observer import Aid, Case, ComputerOutput, Design, Extra, ObserverProtocol, Version
from sonocadx.engine.study.ratings import Terms
from sonocadx.engine.study.records import Stamp
from sonocadx.engine.study.sessions import AIDED, TEACHING, Answer
from sonocadx.engine.tables.lexicons import load_lexicon
from sonocadx.imaging.geometry import Point
from sonocadx.imaging.phantom.beam import SPACING
from sonocadx.imaging.phantom.simulate import Phantom

USER, AIDED_USER = "You", "You (aided)"
_AIDED = f"{AIDED}1"
# Days before today of the teaching cases and the three sessions: the paper's gaps of one and two months.
_DAYS_AGO = {
    "Simulated A": {TEACHING: 131, "1": 130, "2": 100, "3": 40},
    "Simulated B": {TEACHING: 126, "1": 125, "2": 85, "3": 35},
}
_AIDED_ONLY = "Simulated C", "Simulated D", "Simulated E"
_MEMORY_DAYS = 170
_TRAITS = 8
_CANNOT_ASSESS = 0.01

Phantoms = Mapping[Case, Phantom]


def add_observer_study(project: Project, phantoms: Mapping[str, Phantom], seed: int) -> None:
    cases = {case_of(project, name): phantom for name, phantom in phantoms.items()}
    by_shape = sorted(cases, key=lambda case: cases[case].lobulation + cases[case].spiculation)
    typical = [by_shape[place] for place in (0, -1, 1, -2)[: len(cases) // 5]]
    random, aided_random, hand = (np.random.default_rng([seed, stream]) for stream in (1, 2, 3))
    aid = _simulated_aid(cases, aided_random)
    design = Design(
        lexicon=load_lexicon("birads4"),
        readers=(*_DAYS_AGO, *_AIDED_ONLY, USER, AIDED_USER),
        cases=tuple(case for case in cases if case not in typical),
        teaching={case: _describe(cases[case], np.zeros(_TRAITS)) for case in typical},
        extras=(Extra.CATEGORY, Extra.LIKELIHOOD, Extra.DIFFICULTY, Extra.CLICK),
        seed=seed,
        aided_sessions=1,
        aid=aid,
        aided_only=(*_AIDED_ONLY, AIDED_USER),
    )
    today = schedule.now()
    stamp = Stamp("Simulation", (today - timedelta(days=140)).isoformat())
    protocol = ObserverProtocol(uuid.uuid4().hex, (Version(with_markers(project, design), stamp),))
    write_protocol(project, protocol, Event("protocol", "Reader study", summary(design), stamp.author))

    def write(reader: str, name: str, ago: int, responses: Mapping[Case, Response], trust: float = 0) -> None:
        session, start = schedule.new_session(protocol, reader, name), today - timedelta(days=ago)
        answers = []
        for place, case in enumerate(session.cases):
            first = _with_click(responses[case], project, case, cases[case], hand)
            answers.append(Answer(place, first, time := start + timedelta(seconds=30 * place), 20))
            if session.aided:
                second = _reconsidered(first, aid.outputs[case], trust)
                answers.append(Answer(place, second, time + timedelta(seconds=5), 5, aided=True))
        if done := len(session.cases):
            end = start + timedelta(seconds=30 * done)
            write_session(project, replace(session, answers=tuple(answers), place=done, finished=end))

    for reader, days in _DAYS_AGO.items():
        for name, responses in _drifting(cases, days, random):
            write(reader, name, days[name], responses)
    for reader in (*_DAYS_AGO, *_AIDED_ONLY, AIDED_USER):
        ((_, responses),) = _drifting(cases, {TEACHING: 0}, aided_random)
        if reader in design.aided_only:
            write(reader, TEACHING, 4, responses)
        if reader != AIDED_USER:
            write(reader, _AIDED, 3, responses, trust=aided_random.uniform(0.25, 0.6))


def _drifting(
    cases: Phantoms, days: Mapping[str, int], random: np.random.Generator
) -> Iterator[tuple[str, dict[Case, Response]]]:
    """Simulate one reader's answers in each session."""
    habit, before = random.normal(0, 0.4, _TRAITS), days[TEACHING]
    errors = {case: random.normal(0, 1, _TRAITS) for case in cases}
    for name, ago in days.items():
        kept, before = np.exp((ago - before) / _MEMORY_DAYS), ago
        habit += random.normal(0, 0.6 * np.sqrt(1 - kept), _TRAITS)
        errors = {
            c: kept * e + np.sqrt(1 - kept**2) * random.normal(0, 1, _TRAITS) for c, e in errors.items()
        }
        yield name, {case: _respond(cases[case], habit + errors[case], random) for case in cases}


def _simulated_aid(cases: Phantoms, random: np.random.Generator) -> Aid:
    """Simulate the computer's aid from each lesion's traits. A real model would need every view outlined."""
    outputs = {}
    for case, phantom in cases.items():
        score = _suspicion(phantom) - 0.12 * phantom.posterior_db + random.normal(0, 0.7)
        spread = random.uniform(0.4, 1.1)
        outputs[case] = ComputerOutput(*expit([score, score - spread, score + spread]).tolist())
    prevalence = sum(phantom.malignant for phantom in cases.values()) / len(cases)
    return Aid("Simulated outputs, not a saved model's", prevalence, outputs)


def _with_click(
    response: Response, project: Project, case: Case, phantom: Phantom, hand: np.random.Generator
) -> Response:
    """Add a click in the first view, further from the centre where the margin is indistinct."""
    view = project.study.view_by_id[case[0]]
    assert view.centre is not None
    error = hand.normal(0, 0.4 + 0.5 * phantom.margin_mm, 2) / SPACING
    return response.with_click(0, Point(*np.round(view.centre + error, 1).tolist()))


def _reconsidered(first: Response, output: ComputerOutput, trust: float) -> Response:
    """Take a weighted mean of the reader's and the computer's log-odds."""
    own = logit(np.clip(float(first.value(LIKELIHOOD)) / 100, 0.005, 0.995))
    return _assessed({}, round(100 * expit((1 - trust) * own + trust * logit(output.probability))))


def _assessed(choices: Terms, percent: int) -> Response:
    category = frozenset([CATEGORIES[np.searchsorted([0, 2, 10, 50, 94], percent)]])
    return Response({**choices, CATEGORY.name: category}).with_likelihood(percent)


def _suspicion(phantom: Phantom) -> float:
    return 4 * phantom.lobulation + 3 * phantom.depth_to_width + 2 * phantom.spiculation - 5.8


def _describe(phantom: Phantom, error: Floats) -> Terms:
    """Give the 4th edition's descriptors, with each trait misjudged by `error` typical errors."""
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
    suspicion = _suspicion(phantom) + error[7]
    choices[DIFFICULTY.name] = frozenset([str(max(1, 5 - int(abs(suspicion) * 1.5)))])
    return _assessed(choices, round(100 / (1 + np.exp(-1.3 * suspicion))))
