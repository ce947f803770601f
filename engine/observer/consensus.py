"""In the consensus step, a final reading is recorded for each lesion that readers dispute."""

from collections.abc import Mapping
from dataclasses import replace
from typing import NamedTuple

from sonocadx.engine.core.errors import InputError
from sonocadx.engine.core.wording import count_of, listed, some
from sonocadx.engine.observer import schedule
from sonocadx.engine.observer.disputes import Panel, consensus_questions, panels
from sonocadx.engine.observer.progress import read_board
from sonocadx.engine.observer.readings import case_of, derived_session, lesion_names, project_ratings
from sonocadx.engine.observer.translation import translate
from sonocadx.engine.storage.observer_files import read_sessions, session_file, write_session
from sonocadx.engine.storage.project import Project
from sonocadx.engine.study.form import CATEGORY, LIKELIHOOD, Response, objection
from sonocadx.engine.study.history import Event
from sonocadx.engine.study.lexicon import Descriptor, Lexicon, joined_lexicon
from sonocadx.engine.study.observer import Extra
from sonocadx.engine.study.roles import CONSENSUS
from sonocadx.engine.study.sessions import Answer, ReadingSession
from sonocadx.engine.tables.lexicons import CANNOT_ASSESS, term_key

_ASKED = Extra.CATEGORY, Extra.LIKELIHOOD


class Dispute(NamedTuple):
    panel: Panel
    final: Response | None
    """It is None until it is settled."""


class Consensus(NamedTuple):
    lexicon: Lexicon
    questions: tuple[Descriptor, ...]
    """These are the descriptors and the category.

    The likelihood is the readers' median unless another is given.
    """
    disputes: Mapping[str, Dispute]
    """The gravest lesion comes first: a split on biopsy, then on the category, then on most descriptors."""
    agreed: int
    """This says how many other lesions all the readers agree on."""
    notes: list[str]
    simulated: bool

    @property
    def open(self) -> list[str]:
        return [lesion for lesion, dispute in self.disputes.items() if dispute.final is None]

    def __str__(self) -> str:
        total = count_of(len(self.disputes) + self.agreed, "lesion")
        if not self.disputes:
            return f"The readers agree on all of {total}."
        biopsies = sum(dispute.panel.splits_on_biopsy for dispute in self.disputes.values())
        split = f", and on the need for a biopsy in {biopsies:,}" if biopsies else ""
        settled = len(self.disputes) - len(self.open)
        return f"The readers differ on {len(self.disputes):,} of {total}{split}. Settled so far: {settled:,}."


def read_consensus(project: Project) -> Consensus:
    sets = project_ratings(project)
    if not sets or not (everyone := panels(sets[0])):
        raise InputError(
            "A consensus needs a lesion that has been read at least twice, and there is none yet."
        )
    ratings, names, final = sets[0], lesion_names(project), {}
    if (
        session := derived_session(read_sessions(project), CONSENSUS)
    ) and session.lexicon.title == ratings.lexicon.title:
        final = {names.get(session.cases[place][0]): last.response for place, last in session.latest.items()}
    disputed = sorted((panel for panel in everyone if panel.disputed or panel.lesion in final), key=_gravity)
    board, notes = read_board(project), []
    if reading := [standing.reader for standing in (board.standings if board else ()) if standing.session]:
        notes.append(f"Still reading: {some(reading)}. A reader who sees these answers is no longer blinded.")
    disputes = {panel.lesion: Dispute(panel, final.get(panel.lesion)) for panel in disputed}
    agreed = len(everyone) - len(disputes)
    return Consensus(
        ratings.lexicon, consensus_questions(ratings), disputes, agreed, notes, ratings.simulated
    )


def _gravity(panel: Panel) -> tuple[bool, bool, int]:
    return not panel.splits_on_biopsy, CATEGORY.name not in panel.disputed, -len(panel.disputed)


def starting_point(dispute: Dispute, questions: tuple[Descriptor, ...]) -> Response:
    """Return the final reading so far: what was recorded, or else only what all agree on."""
    unasked = {q.name: frozenset[str]() for q in questions if q.name not in dispute.panel.disputed}
    recorded = dispute.final or Response()
    choices = {**unasked, **dispute.panel.agreed, **recorded.choices}
    asked = {question.name: choices[question.name] for question in questions if question.name in choices}
    return Response(asked, comment=recorded.comment)


def settle(project: Project, finals: Mapping[str, Response], author: str = "") -> None:
    """Record these lesions' final readings, all or none. An earlier one is kept, but no longer counts."""
    with project.marking:
        consensus = read_consensus(project)
        project.require_whole(session_file(*CONSENSUS, imported=True))
        session = derived_session(read_sessions(project), CONSENSUS) or ReadingSession(
            *CONSENSUS, consensus.lexicon, _ASKED, ()
        )
        if session.lexicon.title != consensus.lexicon.title:
            raise InputError(f"The consensus was begun in {session.lexicon.title}, and cannot change it.")
        names, cases, answers, events = lesion_names(project), list(session.cases), list(session.answers), []
        places = {names.get(case[0]): place for place, case in enumerate(cases)}
        for lesion, response in finals.items():
            final = _checked(consensus, lesion, response)
            if final == consensus.disputes[lesion].final:
                continue
            if lesion not in places:
                places[lesion] = len(cases)
                cases.append(case_of(project, lesion))
            answers.append(Answer(places[lesion], final, schedule.now()))
            events.append(
                Event("consensus", "", _told(consensus, lesion, final), author, cases[places[lesion]][0])
            )
        if events:
            lexicon = joined_lexicon([consensus.lexicon, session.lexicon])
            grown = replace(
                session, lexicon=lexicon, cases=tuple(cases), answers=tuple(answers), imported=True
            )
            write_session(project, grown, *events)


def by_majority(consensus: Consensus) -> dict[str, Response]:
    """Return a final reading for each open lesion that has a majority on every disputed question."""
    finals = {}
    for lesion in consensus.open:
        dispute = consensus.disputes[lesion]
        if len(majority := dispute.panel.majority()) == len(dispute.panel.disputed):
            choices = {**starting_point(dispute, consensus.questions).choices, **majority}
            finals[lesion] = Response(choices, comment="By majority")
    return finals


def settle_typed(
    project: Project, typed: Mapping[str, Mapping[str, str]], majority: bool, comment: str
) -> None:
    """Record the typed answers of some lesions and, with `majority`, the majority's for the others."""
    consensus = read_consensus(project)
    finals = by_majority(consensus) if majority else {}
    finals |= {lesion: _typed_final(consensus, lesion, answers, comment) for lesion, answers in typed.items()}
    settle(project, finals)


def _typed_final(consensus: Consensus, lesion: str, answers: Mapping[str, str], comment: str) -> Response:
    """Read answers such as margin=angular&spiculated. What they leave out stays as agreed or recorded."""
    response = starting_point(_dispute(consensus, lesion), consensus.questions)
    by_name = {term_key(text): q for q in (*consensus.questions, LIKELIHOOD) for text in (q.name, q.title)}
    if CATEGORY in consensus.questions:
        by_name["category"] = CATEGORY
    choices = dict(response.choices)
    for name, text in answers.items():
        if (question := by_name.get(term_key(name))) is None:
            names = ", ".join(question.name for question in (*consensus.questions, LIKELIHOOD))
            raise InputError(f"Lesion {lesion}: '{name}' is not one of the questions {names}.")
        choices[question.name] = _typed_terms(lesion, question, text)
    return Response(choices, comment=comment.strip() or response.comment)


def _typed_terms(lesion: str, question: Descriptor, text: str) -> frozenset[str]:
    if term_key(text) == CANNOT_ASSESS:
        return frozenset()
    if question == LIKELIHOOD:
        return frozenset([text.strip(" %").replace(",", ".")])
    for typed in (frozenset([text]), frozenset(text.split("&"))):
        if found := translate({question.name: typed}, Lexicon("", (question,))):
            return found[question.name]
    offered = ", ".join(term.name for term in question.terms)
    raise InputError(f"Lesion {lesion}: {question.name} cannot be '{text}'. Choose from {offered}.")


def _dispute(consensus: Consensus, lesion: str) -> Dispute:
    if lesion not in consensus.disputes:
        raise InputError(f"'{lesion}' is not among the disputed lesions ({some(list(consensus.disputes))}).")
    return consensus.disputes[lesion]


def _checked(consensus: Consensus, lesion: str, response: Response) -> Response:
    panel, recorded = _dispute(consensus, lesion)
    if undecided := [question.name for question in response.open_questions(consensus.questions)]:
        raise InputError(f"Lesion {lesion}: the readers also differ on {listed(undecided)}. Settle that too.")
    if LIKELIHOOD.name not in response.choices:
        earlier = recorded.value(LIKELIHOOD) if recorded else ""
        percent = float(earlier) if earlier else panel.median_likelihood()
        response = (
            response.cannot_assess(LIKELIHOOD) if percent is None else response.with_likelihood(percent)
        )
    if problem := objection(response, (*consensus.questions, LIKELIHOOD), needs_likelihood=False):
        raise InputError(f"Lesion {lesion}: {problem}")
    return response


def _told(consensus: Consensus, lesion: str, final: Response) -> str:
    dispute = consensus.disputes[lesion]
    before = starting_point(dispute, consensus.questions).choices
    settled = [
        f"{question.title.lower()} {final.wording(question)}"
        for question in consensus.questions
        if final.choices[question.name] != before.get(question.name)
    ]
    verb = "changed" if dispute.final else "settled"
    return ". ".join(
        filter(None, [f"{verb}: {'; '.join(settled) or 'likelihood or comment'}", final.comment])
    )
