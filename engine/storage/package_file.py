"""This packs and checks the contents of a reader's package and of an answers file."""

import io
import math
from collections.abc import Mapping, Sequence
from dataclasses import replace
from datetime import datetime
from pathlib import Path
from typing import Any, NamedTuple
from zipfile import ZipFile

import numpy as np
from PIL import Image

from sonocadx.engine.core.atomic import new_file
from sonocadx.engine.core.errors import InputError
from sonocadx.engine.storage.parcel import (
    ANSWERS,
    PACKAGE,
    add_contents,
    distrusting,
    read_contents,
    require,
    require_text,
)
from sonocadx.engine.storage.protocol_tree import (
    pack_clinical,
    pack_findings,
    pack_outputs,
    unpack_clinical,
    unpack_findings,
    unpack_outputs,
)
from sonocadx.engine.storage.session_tree import pack_markers, pack_session, unpack_markers, unpack_session
from sonocadx.engine.study.blind import Lesson, Loop, Material
from sonocadx.engine.study.form import MAX_COMMENT, objection
from sonocadx.engine.study.observer import Extra
from sonocadx.engine.study.sessions import ReadingSession
from sonocadx.engine.tables.lexicons import MAX_DESCRIPTORS, MAX_QUESTIONS, MAX_TERMS
from sonocadx.imaging.geometry import Box, Spacing
from sonocadx.imaging.io.limits import MAX_FRAMES, check_size
from sonocadx.imaging.scan import Pane, Pixels

_MAX_TEXT = 40_000
_MAX_SESSIONS = 100


class Envelope(NamedTuple):
    """A package and its answers have this in common. Views go by aliases that only the project can make."""

    study: str
    protocols: Sequence[str]
    """Each version of the protocol has a fingerprint."""
    reader: str
    sessions: Sequence[ReadingSession]


class Contents(NamedTuple):
    envelope: Envelope
    names: Sequence[str]
    """These are the reader's sessions, in order."""
    gap_days: int
    material: Material
    scales: Mapping[int, tuple[tuple[Pane, ...], bool]]
    """Each view has its panes, and whether they are calibrated."""
    simulated: bool
    credits: Sequence[str]


def picture_name(view: int, frame: int) -> str:
    return f"images/{view}-{frame}.png"


def encode_picture(pixels: Pixels) -> bytes:
    Image.fromarray(pixels).save(buffer := io.BytesIO(), "PNG", compress_level=1)
    return buffer.getvalue()


def decode_picture(content: bytes) -> Pixels:
    try:
        with Image.open(io.BytesIO(content), formats=["PNG"]) as picture:
            check_size(picture.height, picture.width)
            require(picture.mode in ("L", "RGB"))
            return np.array(picture)
    except (Image.DecompressionBombError, SyntaxError) as error:
        raise ValueError(error) from error


def add_package_contents(archive: ZipFile, contents: Contents) -> None:
    """Everything is in the order of the aliases, which says nothing."""
    material = contents.material
    views = [
        {"id": view, "loop": loop, "panes": contents.scales[view][0], "calibrated": contents.scales[view][1]}
        for view, loop in sorted(material.loops.items())
    ]
    lessons = [
        {"case": case, "known": {name: sorted(terms) for name, terms in known.items()}, "lesson": pathology}
        for case, (known, pathology) in sorted(material.lessons.items())
    ]
    document = _pack_envelope(contents.envelope) | {
        "names": contents.names,
        "gap_days": contents.gap_days,
        "views": views,
        "markers": pack_markers(dict(sorted(material.markers.items()))),
        "teaching": lessons,
        "simulated": contents.simulated,
        "credits": contents.credits,
    }
    if material.outputs:
        outputs = pack_outputs(dict(sorted(material.outputs.items())))
        limits = ~np.isnan(outputs["outputs"]).all(axis=0)  # JSON has no NaN.
        outputs["outputs"] = outputs["outputs"][:, limits]
        document["computer"] = outputs | {"prevalence": material.prevalence}
    additions: dict[str, Any] = {}
    if material.findings:
        additions["findings"] = pack_findings(dict(sorted(material.findings.items())))
    if material.clinical:
        additions["clinical"] = pack_clinical(dict(sorted(material.clinical.items())))
    if material.briefing:
        additions["briefing"] = material.briefing
    # A reader with release 0.1.0 can still read a package that asks and shows nothing new.
    is_new = additions or any(
        Extra.SIZE in session.extras or len(session.lexicon.descriptors) > MAX_DESCRIPTORS
        for session in contents.envelope.sessions
    )
    add_contents(archive, PACKAGE, document | additions, 2 if is_new else 1)


def read_package_contents(archive: ZipFile) -> Contents:
    document = read_contents(archive, PACKAGE)
    envelope, computer = _unpack_envelope(document), document.get("computer")
    loops, scales = {}, {}
    for view in document["views"]:
        frames, frame_ms, frame = view["loop"]
        loops[view["id"]] = Loop(int(frames), float(frame_ms), int(frame))
        panes = tuple(Pane(Box(*map(int, box)), Spacing(*map(float, mm))) for box, mm in view["panes"])
        require(panes and 0 <= frame < frames <= MAX_FRAMES and 0 <= frame_ms < math.inf)
        require(all(0 < mm < math.inf for pane in panes for mm in pane.spacing))
        scales[view["id"]] = panes, bool(view["calibrated"])
    lessons = {
        tuple(lesson["case"]): Lesson(
            {name: frozenset(map(str, terms)) for name, terms in lesson["known"].items()},
            str(lesson["lesson"]),
        )
        for lesson in document["teaching"]
    }
    outputs, prevalence = (unpack_outputs(computer), computer["prevalence"]) if computer else ({}, 0.0)
    markers = unpack_markers(document["markers"])
    require(all(0 <= value <= 1 for output in outputs.values() for value in output if value is not None))
    require(
        all(map(math.isfinite, (prevalence, *(value for marker in markers.values() for value in marker))))
    )
    require(set(document["names"]) <= {session.name for session in envelope.sessions})
    require(0 <= document["gap_days"] < 10_000)
    require_text(*document["credits"], longest=_MAX_TEXT)
    material = Material(
        loops=loops,
        markers=markers,
        lessons=lessons,
        outputs=outputs,
        prevalence=prevalence,
        findings=unpack_findings(document.get("findings")),
        clinical=unpack_clinical(document.get("clinical")),
        briefing=document.get("briefing", ""),
    )
    _require_sound_additions(material)
    return Contents(
        envelope=envelope,
        names=document["names"],
        gap_days=document["gap_days"],
        material=material,
        scales=scales,
        simulated=bool(document["simulated"]),
        credits=document["credits"],
    )


def _require_sound_additions(material: Material) -> None:
    require_text(material.briefing, longest=_MAX_TEXT)
    for told in material.clinical.values():
        require(told.age is None or type(told.age) is int)
        require_text(told.indication, longest=_MAX_TEXT)
    for found in material.findings.values():
        for runs in found.outlines.values():
            require(all(len(run) == 3 and all(type(number) is int for number in run) for run in runs))


def write_answers(path: Path, envelope: Envelope) -> None:
    with new_file(path) as file, ZipFile(file, "w") as archive:
        add_contents(archive, ANSWERS, _pack_envelope(envelope), 1)


def read_answers(path: Path) -> Envelope:
    with distrusting(path, ANSWERS), ZipFile(path) as archive:
        envelope = _unpack_envelope(read_contents(archive, ANSWERS))
    for session in envelope.sessions:
        if problem := _impossible(session):
            raise InputError(f"{path}: {session.title.lower()} is not as sonocadx saves one. {problem}")
    return envelope


def _pack_envelope(envelope: Envelope) -> dict[str, Any]:
    return envelope._asdict() | {"sessions": list(map(pack_session, envelope.sessions))}


def _unpack_envelope(document: dict[str, Any]) -> Envelope:
    reader, protocols = document["reader"], list(document["protocols"])
    require_text(document["study"], reader, protocols[0], *protocols, longest=100)
    require(len(document["sessions"]) <= _MAX_SESSIONS)
    sessions = [replace(unpack_session(tree), set_aside=(), settlements=()) for tree in document["sessions"]]
    require(len({session.name for session in sessions}) == len(sessions))
    for session in sessions:
        require(session.reader == reader and not session.imported)
        require(session.version in range(len(protocols)))
        _require_sound(session)
    return Envelope(document["study"], protocols, reader, sessions)


def _require_sound(session: ReadingSession) -> None:
    """Require that each field is of its type and within its range."""

    def is_time(time: datetime | None) -> bool:
        return bool(time and time.tzinfo and 1971 <= time.year < 3000)

    lexicon, places = session.lexicon, range(len(session.cases))
    require_text(session.name, lexicon.title, longest=1000)
    require(len(lexicon.descriptors) <= MAX_QUESTIONS and len(set(session.extras)) == len(session.extras))
    for descriptor in lexicon.descriptors:
        require(len(descriptor.terms) <= MAX_TERMS)
        texts = (text for term in descriptor.terms for text in (term.name, term.definition, *term.aliases))
        require_text(descriptor.name, descriptor.title, *texts, longest=1000)
    numbers = [session.version, session.place, *(view for case in session.cases for view in case)]
    require(all(type(number) is int and 0 <= number < 2**63 for number in numbers))
    require(session.place <= len(places) and (session.finished is None or is_time(session.finished)))
    if session.override:
        require_text(session.override.stamp.author, session.override.reason, longest=_MAX_TEXT)
        require(is_time(datetime.fromisoformat(session.override.stamp.time)))
    require(all(is_time(answer.time) and 0 <= answer.seconds < 1e9 for answer in session.answers))
    for place, response in (
        *((answer.place, answer.response) for answer in session.answers),
        *session.drafts.items(),
    ):
        require(type(place) is int and place in places)
        require_text(response.comment, longest=MAX_COMMENT)
        for view, point in response.clicks.items():
            require(type(view) is int and 0 <= view < len(session.cases[place]))
            require(all(abs(value) < 1e9 for value in point))
        for caliper in response.calipers:
            require(type(caliper.view) is int and 0 <= caliper.view < len(session.cases[place]))
            require(type(caliper.frame) is int and 0 <= caliper.frame < MAX_FRAMES)
            require(all(abs(value) < 1e9 for value in (*caliper.start, *caliper.end)))
            require(caliper.mm is None or 0 < caliper.mm < 1e9)


def _impossible(session: ReadingSession) -> str:
    """Say why no reader could have given these answers, or nothing if one could."""
    questions, histories = (session.questions, session.aided_questions), session.histories()
    for place, history in histories.items():
        if [answer.aided for answer in history] != [False, *(session.aided for _ in history[1:])]:
            return f"Case {place + 1}: the answers with and without the computer are out of order."
        for answer in history:
            if problem := objection(answer.response, questions[answer.aided], session.aided):
                return f"Case {place + 1}: {problem}"
    if session.finished and session.answered < len(session.cases):
        return "It is locked, but some cases have no answer."
    return "" if histories.keys() == set(range(len(histories))) else "A case was skipped."
