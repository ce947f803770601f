"""The computer can stand in an observer study as one more reader. No reader sees what it said."""

from dataclasses import replace

from sonocadx.engine.core.errors import InputError
from sonocadx.engine.core.wording import count_of, some
from sonocadx.engine.observer import schedule
from sonocadx.engine.observer.known_terms import computers_terms
from sonocadx.engine.observer.readings import derived_session, lesion_names
from sonocadx.engine.storage.observer_files import read_sessions, require_protocol, write_session
from sonocadx.engine.storage.project import Project
from sonocadx.engine.study.form import CATEGORY, Response
from sonocadx.engine.study.history import Event
from sonocadx.engine.study.lexicon import Lexicon
from sonocadx.engine.study.observer import Aid, Extra, Findings
from sonocadx.engine.study.roles import COMPUTER
from sonocadx.engine.study.sessions import Answer, ReadingSession

_SUBJECT = "Observer study"
_ASKED = Extra.CATEGORY, Extra.LIKELIHOOD


def add_computer_reader(project: Project, aid: Aid, author: str = "") -> list[str]:
    """Store a model's reading in place of any earlier one, and return what the researcher should know."""
    design, names = require_protocol(project).design, lesion_names(project)
    lexicon, lesions = design.lexicon, {names[case[0]] for case in design.cases if case[0] in names}
    cases = tuple(case for case in aid.outputs if names.get(case[0]) in lesions)
    if not cases:
        raise InputError("The model has an output for none of the study's lesions. Mark them first.")
    responses = []
    for case in cases:
        findings = aid.findings.get(case, Findings())
        choices = dict(computers_terms(findings.terms, lexicon))
        if findings.category:
            choices[CATEGORY.name] = frozenset([findings.category])
        responses.append(Response(choices).with_likelihood(100 * aid.outputs[case].probability))
    given = [
        question for question in lexicon.descriptors if any(question.name in r.choices for r in responses)
    ]
    model = f"{aid.model}, at a prevalence of {100 * aid.prevalence:.3g} %"
    session = ReadingSession(*COMPUTER, Lexicon(lexicon.title, tuple(given)), _ASKED, cases)
    answers = tuple(
        Answer(place, replace(response, comment=model), schedule.now())
        for place, response in enumerate(responses)
    )
    event = Event("reading", _SUBJECT, f"the computer read {count_of(len(cases), 'lesion')}: {model}", author)
    write_session(project, replace(session, answers=answers, imported=True), event)
    notes = []
    if unread := sorted(lesions - {names[case[0]] for case in cases}):
        notes.append(f"The computer has no opinion of {count_of(len(unread), 'lesion')}: {some(unread)}.")
    if not given:
        notes.append("This model gives no descriptors, so only its category and likelihood are compared.")
    return notes


def remove_computer_reader(project: Project, author: str = "") -> None:
    if session := derived_session(read_sessions(project), COMPUTER):
        event = Event("reading", _SUBJECT, "the computer's reading was removed", author)
        write_session(project, replace(session, cases=(), answers=()), event)
