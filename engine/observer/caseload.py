"""A caseload is where a reader's cases come from and their answers go: a project, or a package."""

from collections.abc import Collection
from typing import NamedTuple, Protocol

from sonocadx.engine.core.errors import InputError
from sonocadx.engine.observer.design import is_frozen
from sonocadx.engine.observer.schedule import Schedule
from sonocadx.engine.observer.shown import with_clinical, with_markers
from sonocadx.engine.observer.translation import computers_terms
from sonocadx.engine.storage.observer_files import (
    Save,
    damaged_sessions,
    read_protocol,
    read_sessions,
    require_protocol,
    session_saver,
    write_protocol,
)
from sonocadx.engine.storage.project import Project
from sonocadx.engine.study.blind import BlindView, Lesson, Loop, Material
from sonocadx.engine.study.observer import Case, Extra, ObserverProtocol
from sonocadx.engine.study.sessions import TEACHING, ReadingSession
from sonocadx.imaging.scan import Scan


class Caseload(Protocol):
    def schedule(self, reader: str) -> Schedule: ...

    def material(self, session: ReadingSession) -> Material: ...

    def frame(self, view: int, index: int) -> Scan: ...

    def saver(self, session: ReadingSession) -> Save: ...


class ProjectCaseload(NamedTuple):
    project: Project

    def schedule(self, reader: str) -> Schedule:
        project = self.project
        project.require_writable()
        with project.marking:
            stored, sessions = _protocol(project, reader), read_sessions(project)
            if (protocol := ready_protocol(project, reader, sessions)) != stored:
                write_protocol(project, protocol)
        return Schedule.of(protocol, sessions, reader, damaged_sessions(project))

    def material(self, session: ReadingSession) -> Material:
        return gather_material(self.project, _protocol(self.project, session.reader), [session])

    def frame(self, view: int, index: int) -> Scan:
        return self.project.frame(self.project.study.view_by_id[view], index)

    def saver(self, session: ReadingSession) -> Save:
        return session_saver(self.project, session)


def _protocol(project: Project, reader: str) -> ObserverProtocol:
    protocol = require_protocol(project)
    if reader not in protocol.design.readers:
        readers = ", ".join(protocol.design.readers)
        raise InputError(f"{reader} is not a reader in this project's reader study. They are: {readers}.")
    return protocol


def ready_protocol(project: Project, reader: str, sessions: Collection[ReadingSession]) -> ObserverProtocol:
    """Until the protocol freezes, its markers follow the marks, and its ages the table."""
    protocol = _protocol(project, reader)
    if is_frozen(project, protocol, sessions):
        return protocol
    design = with_clinical(project, with_markers(project, protocol.design))
    return protocol._replace(versions=(protocol.versions[0]._replace(design=design),))


def gather_material(
    project: Project, protocol: ObserverProtocol, sessions: Collection[ReadingSession]
) -> Material:
    """Gather what these sessions show, and nothing that they do not."""
    views, designs = project.study.view_by_id, [version.design for version in protocol.versions]
    known = {case: terms for design in designs for case, terms in design.teaching.items()}
    markers = {view: point for design in designs for view, point in design.markers.items()}
    aid, outputs = protocol.design.aid, protocol.design.shown_outputs

    def lesson(case: Case) -> Lesson:
        truth = project.truth_of(next((views[id_].lesion for id_ in case if id_ in views), ""))
        return Lesson(known.get(case, {}), ", ".join(filter(None, [truth.pathology.value, truth.histology])))

    shown = {id_ for session in sessions for case in session.cases for id_ in case if id_ in views}
    marked = {
        id_
        for session in sessions
        if Extra.CLICK not in session.extras
        for case in session.cases
        for id_ in case
    }
    aided = {case: outputs[case] for session in sessions if session.aided for case in session.cases}
    findings = {
        case: found._replace(terms=computers_terms(found.terms, protocol.design.lexicon))
        for case, found in protocol.design.shown_findings.items()
        if case in aided
    }
    cases = {case for session in sessions for case in session.cases}
    clinical = {case: told for case, told in protocol.design.clinical.items() if case in cases}
    return Material(
        loops={id_: Loop(views[id_].frames, views[id_].frame_ms, views[id_].frame) for id_ in shown},
        markers={id_: markers[id_] for id_ in marked if id_ in markers},
        lessons={
            case: lesson(case) for session in sessions if session.name == TEACHING for case in session.cases
        },
        outputs=aided,
        prevalence=aid.prevalence if aid and aided else 0.0,
        findings=findings,
        clinical=clinical,
        briefing=protocol.design.briefing,
    )


def views_as_read(project: Project, lesion: str) -> list[BlindView]:
    """Return a lesion's views for the researcher, with the markers that readers see."""
    protocol, views = read_protocol(project), []
    frozen = protocol and is_frozen(project, protocol, read_sessions(project))
    markers = protocol.design.markers if protocol and frozen else {}
    for view in project.study.views_of[lesion]:
        scan, marker = project.scan(view), markers.get(view.id) or project.centre(view)
        views.append(BlindView(scan, scan.spacing_at(marker), marker, view.frames, view.frame_ms, view.frame))
    return views
