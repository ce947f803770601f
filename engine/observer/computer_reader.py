"""The computer can stand in an observer study as one more reader. No reader sees what it said."""

from dataclasses import replace

from sonocadx.engine.core.errors import InputError
from sonocadx.engine.core.wording import count_of, some
from sonocadx.engine.observer import schedule
from sonocadx.engine.observer.readings import derived_session, lesion_names
from sonocadx.engine.observer.translation import COMPUTERS_LEXICON
from sonocadx.engine.storage.observer_files import read_sessions, require_protocol, write_session
from sonocadx.engine.storage.project import Project
from sonocadx.engine.study.form import CATEGORY, Response
from sonocadx.engine.study.history import Event
from sonocadx.engine.study.observer import Aid, Case, Extra, Findings
from sonocadx.engine.study.roles import COMPUTER
from sonocadx.engine.study.sessions import Answer, ReadingSession
from sonocadx.engine.tables.lexicons import load_lexicon

_SUBJECT = "Reader study"
_ASKED = Extra.CATEGORY, Extra.LIKELIHOOD


def add_computer_reader(project: Project, aid: Aid, author: str = "") -> list[str]:
    """Store a model's reading in place of any earlier one, and return what the researcher should know."""
    names = lesion_names(project)
    lesions = {names[case[0]] for case in require_protocol(project).design.cases if case[0] in names}
    cases = tuple(case for case in aid.outputs if names.get(case[0]) in lesions)
    if not cases:
        raise InputError("The model has an output for none of the study's lesions. Mark them first.")
    model = f"{aid.model}, at a prevalence of {100 * aid.prevalence:.3g} %"
    answers = tuple(
        Answer(place, _response(aid, case, model), schedule.now()) for place, case in enumerate(cases)
    )
    # It is kept in the computer's own words, so that it follows a change of the study's lexicon.
    session = ReadingSession(*COMPUTER, load_lexicon(COMPUTERS_LEXICON), _ASKED, cases)
    event = Event("reading", _SUBJECT, f"the computer read {count_of(len(cases), 'lesion')}: {model}", author)
    write_session(project, replace(session, answers=answers, imported=True), event)
    notes = []
    if unread := sorted(lesions - {names[case[0]] for case in cases}):
        notes.append(f"The computer has no opinion of {count_of(len(unread), 'lesion')}: {some(unread)}.")
    if not any(findings.terms for findings in aid.findings.values()):
        notes.append("This model gives no descriptors, so only its category and likelihood are compared.")
    return notes


def _response(aid: Aid, case: Case, model: str) -> Response:
    findings = aid.findings.get(case, Findings())
    choices = dict(findings.terms)
    if findings.category:
        choices[CATEGORY.name] = frozenset([findings.category])
    return Response(choices, comment=model).with_likelihood(100 * aid.outputs[case].probability)


def remove_computer_reader(project: Project, author: str = "") -> None:
    if session := derived_session(read_sessions(project), COMPUTER):
        event = Event("reading", _SUBJECT, "the computer's reading was removed", author)
        write_session(project, replace(session, cases=(), answers=()), event)
