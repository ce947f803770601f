"""This writes the package with which one reader reads elsewhere.

It is built up from what the reader may see, never cut down from the project, so a new field cannot slip in.
"""

import hmac
import json
from collections.abc import Callable, Sequence
from contextlib import closing
from dataclasses import replace
from functools import cache, partial
from pathlib import Path
from typing import NamedTuple
from zipfile import ZipFile

from sonocadx.engine.core.atomic import new_file
from sonocadx.engine.core.errors import InputError
from sonocadx.engine.core.jobs import Job, Progress, in_parallel
from sonocadx.engine.core.places import require_outside
from sonocadx.engine.core.wording import count_of, some
from sonocadx.engine.observer.caseload import gather_material, ready_protocol
from sonocadx.engine.observer.schedule import Schedule, new_session, session_names
from sonocadx.engine.storage.observer_files import (
    damaged_sessions,
    read_protocol,
    read_sessions,
    write_protocol,
)
from sonocadx.engine.storage.package_file import (
    Contents,
    Envelope,
    add_package_contents,
    encode_picture,
    picture_name,
)
from sonocadx.engine.storage.parcel import PACKAGE, add_member, target
from sonocadx.engine.storage.project import Project
from sonocadx.engine.study.blind import Material
from sonocadx.engine.study.form import Response
from sonocadx.engine.study.history import Event
from sonocadx.engine.study.observer import Case, Design, Dispatch, ObserverProtocol
from sonocadx.engine.study.records import Stamp
from sonocadx.engine.study.sessions import AIDED, Override, ReadingSession
from sonocadx.imaging.scan import Scan

Alias = Callable[[int], int]


class Packaged(NamedTuple):
    path: Path
    reader: str
    sessions: list[str]
    """These sessions are left to read."""
    views: int
    computer_outputs: int
    notes: list[str]

    def __str__(self) -> str:
        what = f"{count_of(len(self.sessions), 'session')} to read and {count_of(self.views, 'view')}"
        return f"Wrote {self.path} for {self.reader}, with {what}."


def study_code(protocol: ObserverProtocol) -> str:
    return _keyed(protocol, "study")


def fingerprint(protocol: ObserverProtocol, design: Design) -> str:
    """Hash all that decides what a reader is shown and asked. An earlier protocol's hash must not change."""
    lexicon = [
        (descriptor.name, [term.name for term in descriptor.terms])
        for descriptor in design.lexicon.descriptors
    ]
    numbers = design.sessions, design.aided_sessions, design.gap_days, design.seed
    markers = sorted((view, *map(float, point)) for view, point in design.markers.items())
    shown = design.cases, list(design.teaching), markers, sorted(design.shown_outputs.items())
    if not design.shows:
        return _keyed(protocol, lexicon, design.extras, numbers, shown)
    return _keyed(
        protocol, lexicon, design.extras, numbers, shown, design.shows, sorted(design.clinical.items())
    )


def aliases(protocol: ObserverProtocol, reader: str) -> Alias:
    """Views' ids follow the order of import, which may follow the pathology. An alias follows nothing."""
    return cache(lambda view: int(_keyed(protocol, reader, view)[:13], 16))


def _keyed(protocol: ObserverProtocol, *values: object) -> str:
    """The protocol's id is the key. It is random, and never leaves the project."""
    return hmac.digest(protocol.id.encode(), json.dumps(values).encode(), "sha256").hex()[:32]


def as_of(protocol: ObserverProtocol, version: int) -> ObserverProtocol:
    return protocol._replace(versions=protocol.versions[: version + 1])


def write_package(
    project: Project, reader: str, out: Path, aided: bool = True, author: str = ""
) -> Job[Packaged]:
    """This freezes the protocol. Without `aided`, the aided sessions and their outputs stay out."""
    project.require_writable()
    require_outside(out := target(out, PACKAGE, reader), project.path, "Choose another place.")
    yield Progress("Gathering the cases", 0, 0)
    stored, sessions = read_protocol(project), read_sessions(project)
    protocol = ready_protocol(project, reader, sessions)
    schedule = Schedule.of(protocol, sessions, reader, damaged_sessions(project))
    for error in schedule.damaged.values():
        raise error
    names = [name for name in schedule.names if aided or not name.startswith(AIDED)]
    to_read = [session for session in map(schedule.session, names) if not session.finished]
    if not to_read:
        raise InputError(f"{reader} has no session left to read.")
    material = gather_material(project, protocol, [*to_read, *_begun_elsewhere(protocol, to_read)])
    views, alias = project.study.view_by_id, aliases(protocol, reader)
    if unchecked := sorted({views[id_].lesion for id_ in material.loops if views[id_].pixels_unchecked}):
        raise InputError(
            f"No package was written: the pixels of {count_of(len(unchecked), 'lesion')} ({some(unchecked)}) "
            "are not checked for burned-in names. Sign them off first, under Check for names or with "
            "'sonocadx pixels'."
        )
    open_names = [session.name for session in to_read]
    past = [_times_only(session) for name, session in schedule.stored.items() if name not in open_names]
    fingerprints = [fingerprint(protocol, version.design) for version in protocol.versions]
    carried = [_aliased(session, alias) for session in (*past, *to_read)]
    envelope = Envelope(study_code(protocol), fingerprints, reader, carried)
    frames = [(id_, at) for id_ in sorted(material.loops, key=alias) for at in range(views[id_].frames)]

    def picture(frame: tuple[int, int]) -> tuple[Scan, bytes]:
        scan = project.frame(views[frame[0]], frame[1])
        return scan, encode_picture(scan.pixels)

    with new_file(out) as file:
        with ZipFile(file, "w") as archive, closing(in_parallel(picture, frames)) as pictures:
            scales = {}
            for done, ((id_, at), (scan, content)) in enumerate(zip(frames, pictures, strict=True), 1):
                add_member(archive, picture_name(alias(id_), at), content)
                scales[alias(id_)] = scan.panes, scan.calibrated
                yield Progress("Packing the images", done, len(frames))
            contents = Contents(
                envelope=envelope,
                names=names,
                gap_days=protocol.design.gap_days,
                material=_aliased_material(material, alias),
                scales=scales,
                simulated=project.study.simulated,
                credits=project.study.credits,
            )
            add_package_contents(archive, contents)
        # Before the file has its name: no package may exist that the protocol does not know of.
        sent = Dispatch(reader, Stamp.now(author), len(fingerprints) - 1, bool(material.outputs))
        _freeze(project, stored, protocol, sent, open_names)
    notes = _notes(project, protocol, material, any(session.answers for session in to_read))
    return Packaged(out, reader, open_names, len(material.loops), len(material.outputs), notes)


def _begun_elsewhere(protocol: ObserverProtocol, to_read: Sequence[ReadingSession]) -> list[ReadingSession]:
    """A session begun with an earlier package keeps that one's cases, so this package must hold them too."""
    reader = to_read[0].reader
    earlier = map(
        partial(as_of, protocol),
        {package.version for package in protocol.packages if package.reader == reader},
    )
    return [
        new_session(then, reader, session.name)
        for then in earlier
        for session in to_read
        if session.name in session_names(then.design, reader)
    ]


def _times_only(session: ReadingSession) -> ReadingSession:
    """The gap needs to know when each case was read, and nobody what was said."""
    answers = tuple(answer._replace(response=Response(), seconds=0.0) for answer in session.answers)
    return replace(session, answers=answers, drafts={})


def _aliased(session: ReadingSession, alias: Alias) -> ReadingSession:
    """The researcher's remarks stay behind too."""
    cases = tuple(tuple(map(alias, case)) for case in session.cases)
    override = session.override and Override(Stamp("", session.override.stamp.time), "")
    return replace(session, cases=cases, override=override, set_aside=(), settlements=())


def _aliased_material(material: Material, alias: Alias) -> Material:
    def aliased(case: Case) -> Case:
        return tuple(map(alias, case))

    findings = {
        aliased(case): found._replace(outlines={alias(view): runs for view, runs in found.outlines.items()})
        for case, found in material.findings.items()
    }
    return Material(
        loops={alias(view): loop for view, loop in material.loops.items()},
        markers={alias(view): point for view, point in material.markers.items()},
        lessons={aliased(case): lesson for case, lesson in material.lessons.items()},
        outputs={aliased(case): output for case, output in material.outputs.items()},
        prevalence=material.prevalence,
        findings=findings,
        clinical={aliased(case): told for case, told in material.clinical.items()},
        briefing=material.briefing,
    )


def _freeze(
    project: Project,
    stored: ObserverProtocol | None,
    packed: ObserverProtocol,
    sent: Dispatch,
    names: Sequence[str],
) -> None:
    outputs = ", with the computer's outputs" if sent.with_outputs else ""
    event = Event("package", sent.reader, f"sessions {', '.join(names)}{outputs}", sent.stamp.author)
    with project.marking:
        if read_protocol(project) != stored:
            raise InputError("The protocol changed while the package was being written. Write it again.")
        write_protocol(project, packed._replace(packages=(*packed.packages, sent)), event)


def _notes(project: Project, protocol: ObserverProtocol, material: Material, begun: bool) -> list[str]:
    views = [project.study.view_by_id[id_] for id_ in material.loops]
    unseen = sum(not (view.signed_off or view.simulated) for view in views)
    notes = {
        f"The package holds the computer's outputs for {count_of(len(material.outputs), 'lesion')}, for the "
        "aided sessions only. A reader who unpacks the file could see them early.": material.outputs,
        f"It holds the pathology of {count_of(len(material.lessons), 'teaching case')}.": material.lessons,
        f"It holds the age or indication of {count_of(len(material.clinical), 'lesion')}.": material.clinical,
        "It holds this reader's own answers in the session that they have begun.": begun,
        f"The banners of {count_of(unseen, 'view')} were blanked at import, but nobody has looked them over "
        "for names in the tissue area.": unseen,
        "From now on, a change to the design is an amendment.": not protocol.packages,
    }
    return [note for note, applies in notes.items() if applies]
