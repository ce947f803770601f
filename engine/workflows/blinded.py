"""A reader's sitting. What it hands out has no name, pathology, age, outline or earlier session's answer."""

import time
from collections.abc import Iterable
from dataclasses import replace
from datetime import datetime
from typing import Any, NamedTuple

from sonocadx.engine.errors import InputError
from sonocadx.engine.storage.observer_files import read_protocol, read_sessions, write_protocol, write_session
from sonocadx.engine.storage.project import Project
from sonocadx.engine.study.form import MAX_COMMENT, Response
from sonocadx.engine.study.lexicon import Descriptor
from sonocadx.engine.study.observer import Extra
from sonocadx.engine.study.ratings import Terms
from sonocadx.engine.study.records import Stamp, View
from sonocadx.engine.study.sessions import TEACHING, Answer, Override
from sonocadx.engine.workflows import schedule
from sonocadx.engine.workflows.design import is_frozen, with_markers
from sonocadx.imaging.geometry import Point, Spacing
from sonocadx.imaging.scan import Scan


class BlindView(NamedTuple):
    scan: Scan
    spacing: Spacing
    marker: Point | None
    frames: int
    frame_ms: float
    frame: int


class BlindCase(NamedTuple):
    number: int
    """Its place in this session, from 1: a different one in each."""
    total: int
    answered: int
    views: list[BlindView]
    response: Response
    """What the reader has filled in for it in this session."""
    saved: Response
    """The same without what they have not yet given."""


class Waiting(NamedTuple):
    until: datetime


class AllAnswered(NamedTuple):
    total: int


class Lesson(NamedTuple):
    """Shown after the answer to a teaching case."""

    known: Terms
    pathology: str

    def verdict(self, questions: Iterable[Descriptor], response: Response) -> str:
        differing = [
            f"{question.title.lower()}: {' and '.join(sorted(known))}"
            for question in questions
            if (known := self.known.get(question.name)) and known != response.choices.get(question.name)
        ]
        agreed = (
            f"You matched {len(self.known) - len(differing)} of {len(self.known)} known descriptors (green)."
        )
        lines = [
            f"Pathology: {self.pathology}.",
            agreed if self.known else "No descriptors are known for it.",
        ]
        return " ".join(lines) + f"\nKnown {'; '.join(differing)}." * bool(differing)


Step = BlindCase | Waiting | AllAnswered


def blind_view(project: Project, view: View, marker: Point | None) -> BlindView:
    scan = project.scan(view)
    return BlindView(scan, scan.spacing_at(marker), marker, view.frames, view.frame_ms, view.frame)


class Sitting:
    """The session that a reader is at. Every change is on disk before its method returns."""

    def __init__(self, project: Project, reader: str) -> None:
        project.require_writable()
        protocol = read_protocol(project)
        if protocol is None or reader not in protocol.design.readers:
            raise InputError(f"{reader} is not a reader in this project's observer study.")
        sessions = read_sessions(project)
        if not is_frozen(sessions):  # Until the first answer, the markers follow the marks.
            draft = protocol.versions[0]._replace(design=with_markers(project, protocol.design))
            write_protocol(project, protocol := protocol._replace(versions=(draft,)))
        self._schedule = schedule.Schedule(protocol, sessions, reader)
        if self._schedule.current is None:
            raise InputError(f"{reader} has finished every session.")
        self._project, self._session = project, self._schedule.current
        self._known = {
            case: known for version in protocol.versions for case, known in version.design.teaching.items()
        }
        versions = () if Extra.CLICK in self._session.extras else protocol.versions
        self._markers = {view: point for one in versions for view, point in one.design.markers.items()}
        self._views = project.study.view_by_id
        self._shown_at = time.monotonic()
        self.reader, self.title, self.teaching = reader, self._session.title, self._session.name == TEACHING
        self.questions: tuple[Descriptor, ...] = self._session.questions

    def step(self) -> Step:
        session = self._session
        if session.place == len(session.cases):
            return AllAnswered(len(session.cases))
        if until := self._schedule.wait_until(session):
            return Waiting(until)
        views = [blind_view(self._project, view, self._markers.get(view.id)) for view in self._case_views()]
        response = session.drafts.get(session.place, self._given())
        self._shown_at = time.monotonic()
        return BlindCase(
            session.place + 1, len(session.cases), len(session.latest), views, response, self._given()
        )

    def frame(self, number: int, view: int, index: int) -> Scan:
        """Of a cine loop in the case of this number."""
        return self._project.frame(self._case_views(number - 1)[view], index)

    def answer(self, response: Response) -> Lesson | None:
        """Save the answer and move on to the next case."""
        session = self._session
        if missing := response.open_questions(session.questions):
            raise InputError(f"{missing[0].title} is not answered yet.")
        if len(response.comment) > MAX_COMMENT:
            raise InputError(f"A comment may have at most {MAX_COMMENT} characters.")
        if session.place == len(session.cases) or self._schedule.wait_until(session):
            raise InputError("There is no case to answer now.")
        case, answers = session.cases[session.place], session.answers
        if response != self._given():
            seconds, early = time.monotonic() - self._shown_at, bool(self._schedule.too_early([case]))
            answers = (*answers, Answer(session.place, response, schedule.now(), round(seconds, 2), early))
        lesson = self._lesson() if self.teaching else None
        self._save(answers=answers, place=session.place + 1, drafts=self._drafts(None))
        return lesson

    def move(self, cases: int, on_screen: Response | None) -> None:
        """Go back, or forward as far as the first open case. A changed answer must be given first."""
        session = self._session
        place = min(max(session.place + cases, 0), len(session.latest))
        if place != session.place:
            if session.place in session.latest and on_screen not in (None, self._given()):
                raise InputError("You changed this answer. Press Enter to save it, or Ctrl+Z to undo.")
            self._save(place=place, drafts=self._drafts(on_screen))

    def pause(self, on_screen: Response) -> None:
        """Keep a half-filled form for when the reader returns."""
        if (drafts := self._drafts(on_screen)) != self._session.drafts:
            self._save(drafts=drafts)

    def override_gap(self, author: str, reason: str) -> None:
        """For the rest of this session. Each answer that then comes early is marked so."""
        if not reason.strip():
            raise InputError("Give a reason for overriding the gap. It is recorded.")
        self._save(override=Override(Stamp.now(author), reason.strip()))

    def finish(self) -> None:
        if len(self._session.latest) < len(self._session.cases):
            raise InputError("Some cases are not answered yet.")
        self._save(finished=schedule.now(), drafts={})

    def _given(self) -> Response:
        answer = self._session.latest.get(self._session.place)
        return answer.response if answer else Response()

    def _drafts(self, on_screen: Response | None) -> dict[int, Response]:
        drafts = {
            place: draft for place, draft in self._session.drafts.items() if place != self._session.place
        }
        return (
            drafts
            if on_screen is None or on_screen == self._given()
            else drafts | {self._session.place: on_screen}
        )

    def _case_views(self, place: int | None = None) -> list[View]:
        case = self._session.cases[self._session.place if place is None else place]
        return [self._views[id_] for id_ in case if id_ in self._views]

    def _lesson(self) -> Lesson:
        views = self._case_views()
        truth = self._project.truth_of(views[0].lesion if views else "")
        known = self._known.get(self._session.cases[self._session.place], {})
        return Lesson(known, ", ".join(filter(None, [truth.pathology.value, truth.histology])))

    def _save(self, **changes: Any) -> None:
        if self._session.finished:
            raise InputError("This session is finished and locked.")
        changed = replace(self._session, **changes)
        write_session(self._project, changed)
        self._session = changed
