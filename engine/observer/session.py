"""A sitting hands a reader their cases, with nothing that the protocol does not show, and saves answers."""

import time
from dataclasses import replace
from typing import Any

import numpy as np

from sonocadx.engine.core.errors import InputError
from sonocadx.engine.core.wording import count_of
from sonocadx.engine.observer import schedule
from sonocadx.engine.observer.caseload import Caseload, ProjectCaseload
from sonocadx.engine.storage.project import Project
from sonocadx.engine.study.blind import (
    AllAnswered,
    BlindCase,
    BlindView,
    GivenAnswer,
    Lesson,
    Reveal,
    Step,
    Waiting,
)
from sonocadx.engine.study.form import Response, objection
from sonocadx.engine.study.history import Event
from sonocadx.engine.study.lexicon import Descriptor
from sonocadx.engine.study.observer import Clinical, Extra, Findings
from sonocadx.engine.study.records import Stamp
from sonocadx.engine.study.sessions import TEACHING, Answer, Override
from sonocadx.imaging.outlines import from_runs, to_curves
from sonocadx.imaging.scan import Scan


class Sitting:
    """This is the session that a reader is at. Every change is on disk before its method returns.

    In an aided session each case is answered twice. The computer's output is handed out only for a case
    whose first answer is on disk, and from then on every answer to that case is an aided one.
    """

    def __init__(self, source: Project | Caseload, reader: str) -> None:
        self._caseload = ProjectCaseload(source) if isinstance(source, Project) else source
        self._schedule = self._caseload.schedule(reader)
        if (session := self._schedule.current) is None:
            raise self._schedule.obstacle or InputError(f"{reader} has finished every session.")
        self._session, self._write = session, self._caseload.saver(session)
        self._material = self._caseload.material(session)
        self._shown_at = time.monotonic()
        self.reader, self.title, self.teaching = reader, session.title, session.name == TEACHING
        self.questions: tuple[Descriptor, ...] = session.questions
        self.aided_questions: tuple[Descriptor, ...] = session.aided_questions
        """There are none unless the session is an aided one."""

    def step(self) -> Step:
        session, material = self._session, self._material
        if session.place == len(session.cases):
            return AllAnswered(len(session.cases))
        if until := self._schedule.wait_until(session):
            return Waiting(until)
        views = list(map(self._view, self._views_at(session.place)))
        self._shown_at = time.monotonic()
        return BlindCase(
            number=session.place + 1,
            total=len(session.cases),
            answered=session.answered,
            views=views,
            response=session.drafts.get(session.place, self._given()),
            saved=self._given(),
            reveal=self._reveal(views) if self._revealed else None,
            clinical=material.clinical.get(session.cases[session.place], Clinical()),
        )

    def answers(self) -> list[GivenAnswer]:
        """List what the reader has said in this session, in the order of its cases."""
        session = self._session
        return [
            GivenAnswer(
                session.latest[place].response,
                session.latest_aided[place].response if session.aided else None,
            )
            for place in range(session.answered)
        ]

    def frame(self, number: int, view: int, index: int) -> Scan:
        """Return a frame of a cine loop in the case of this number."""
        return self._caseload.frame(self._views_at(number - 1)[view], index)

    def answer(self, response: Response) -> Lesson | None:
        """Save the answer and move on: to the next case or, if it locks, to the computer's output."""
        session, aided = self._session, self._revealed
        if session.place == len(session.cases) or self._schedule.wait_until(session):
            raise InputError("There is no case to answer now.")
        if problem := objection(response, self.aided_questions if aided else self.questions, session.aided):
            raise InputError(problem)
        case, answers = session.cases[session.place], session.answers
        if response != self._given():
            seconds, early = time.monotonic() - self._shown_at, bool(self._schedule.too_early([case]))
            given = Answer(session.place, response, schedule.now(), round(seconds, 2), early, aided)
            answers = (*answers, given)
        place = session.place + (aided or not session.aided)
        self._save(answers=answers, place=place, drafts=self._drafts(None))
        return self._material.lessons[case] if self.teaching else None

    def move(self, cases: int, on_screen: Response | None) -> None:
        """Go back, or forward as far as the first open case. A changed answer must be given first."""
        session = self._session
        place = min(max(session.place + cases, 0), session.answered)
        if place != session.place:
            if session.place < session.answered and on_screen not in (None, self._given()):
                raise InputError("You changed this answer. Press Enter to save it, or Ctrl+Z to undo.")
            self._save(place=place, drafts=self._drafts(on_screen))

    def pause(self, on_screen: Response) -> None:
        """Keep a half-filled form for when the reader returns."""
        if (drafts := self._drafts(on_screen)) != self._session.drafts:
            self._save(drafts=drafts)

    def override_gap(self, author: str, reason: str) -> None:
        """Lift the gap for the rest of this session. Each answer that then comes early is marked so."""
        if not (reason := reason.strip()):
            raise InputError("Give a reason for overriding the gap. It is recorded.")
        event = Event("override", self.reader, f"gap overridden in {self.title.lower()}: {reason}", author)
        self._save(event, override=Override(Stamp.now(author), reason))

    def finish(self) -> None:
        if self._session.answered < len(self._session.cases):
            raise InputError("Some cases are not answered yet.")
        detail = f"{self.title.lower()} locked with {count_of(self._session.answered, 'case')}"
        self._save(Event("reading", self.reader, detail, self.reader), finished=schedule.now(), drafts={})

    @property
    def _revealed(self) -> bool:
        return self._session.aided and self._session.place in self._session.latest

    def _reveal(self, views: list[BlindView]) -> Reveal:
        session, material = self._session, self._material
        case = session.cases[session.place]
        findings = material.findings.get(case, Findings())
        outlines = {
            place: to_curves(from_runs(np.array(runs), views[place].scan.shape))
            for place, view in enumerate(self._views_at(session.place))
            if (runs := findings.outlines.get(view))
        }
        locked, output = session.latest[session.place].response, material.outputs[case]
        return Reveal(locked, output, material.prevalence, findings.category, findings.terms, outlines)

    def _given(self) -> Response:
        session = self._session
        answer = (session.latest_aided if self._revealed else session.latest).get(session.place)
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

    def _views_at(self, place: int) -> list[int]:
        return [view for view in self._session.cases[place] if view in self._material.loops]

    def _view(self, view: int) -> BlindView:
        loop = self._material.loops[view]
        marker = None if Extra.CLICK in self._session.extras else self._material.markers.get(view)
        scan = self._caseload.frame(view, loop.frame)
        return BlindView(scan, scan.spacing_at(marker), marker, *loop)

    def _save(self, *events: Event, **changes: Any) -> None:
        if self._session.finished:
            raise InputError("This session is finished and locked.")
        changed = replace(self._session, **changes)
        self._write(changed, events)
        self._session = changed
