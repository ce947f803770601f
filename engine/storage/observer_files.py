"""`protocol.h5` and `sessions/<id>.h5`."""

import hashlib
import json
from collections.abc import Sequence
from datetime import datetime
from itertools import islice
from typing import Any

import numpy as np

from sonocadx.engine.storage.columns import pairs, rows
from sonocadx.engine.storage.hdf5 import Tree, read_tree, write_tree
from sonocadx.engine.storage.project import Project
from sonocadx.engine.study.form import Response
from sonocadx.engine.study.lexicon import Descriptor, Lexicon, Term
from sonocadx.engine.study.observer import Case, Design, Extra, ObserverProtocol, Version
from sonocadx.engine.study.ratings import Terms
from sonocadx.engine.study.records import Stamp
from sonocadx.engine.study.sessions import Answer, Override, ReadingSession
from sonocadx.engine.tables.lexicons import CANNOT_ASSESS
from sonocadx.imaging.geometry import Point


def read_protocol(project: Project) -> ObserverProtocol | None:
    if not (path := project.path / "protocol.h5").exists():
        return None
    tree = read_tree(path)
    versions = (tree["versions"][str(number)] for number in range(len(tree["versions"])))
    return ObserverProtocol(tree["id"], tuple(map(_unpack_version, versions)))


def write_protocol(project: Project, protocol: ObserverProtocol) -> None:
    project.require_writable()
    versions = {str(number): _pack_version(version) for number, version in enumerate(protocol.versions)}
    write_tree(project.path / "protocol.h5", {"id": protocol.id, "versions": versions})


def read_sessions(project: Project) -> list[ReadingSession]:
    return [_unpack_session(read_tree(path)) for path in sorted(project.path.glob("sessions/[0-9a-f]*.h5"))]


def write_session(project: Project, session: ReadingSession) -> None:
    project.require_writable()
    name = hashlib.sha256(json.dumps([session.reader, session.name, session.imported]).encode()).hexdigest()
    write_tree(project.path / "sessions" / f"{name[:16]}.h5", _pack_session(session))


def _pack_version(version: Version) -> Tree:
    design = version.design
    return {
        **version.stamp._asdict(),
        "reason": version.reason,
        "changes": list(version.changes),
        **_pack_form(design.lexicon, design.extras),
        "readers": list(design.readers),
        "cases": _pack_cases(design.cases),
        "teaching": _pack_cases(list(design.teaching)),
        "known": _pack_choices(list(design.teaching.values()), design.lexicon.descriptors),
        "sessions": design.sessions,
        "gap_days": design.gap_days,
        "seed": design.seed,
        "markers": {
            "view": np.array(list(design.markers), np.int64),
            "centre": pairs(design.markers.values()),
        },
    }


def _unpack_version(tree: Tree) -> Version:
    lexicon, extras = _unpack_form(tree)
    teaching = dict(zip(_unpack_cases(tree["teaching"]), _unpack_choices(tree["known"]), strict=True))
    markers = {view: Point(*centre) for view, centre in rows(tree["markers"], "view centre")}
    numbers = tree["sessions"], tree["gap_days"]
    design = Design(
        lexicon,
        tuple(tree["readers"]),
        _unpack_cases(tree["cases"]),
        teaching,
        *numbers,
        extras,
        tree["seed"],
        markers,
    )
    return Version(design, Stamp(tree["author"], tree["time"]), tree["reason"], tuple(tree["changes"]))


def _pack_session(session: ReadingSession) -> Tree:
    answers, asked, override = session.answers, session.questions, session.override
    return {
        "reader": session.reader,
        "name": session.name,
        "version": session.version,
        "place": session.place,
        "finished": _pack_time(session.finished),
        "imported": int(session.imported),
        **_pack_form(session.lexicon, session.extras),
        "override": [*override.stamp, override.reason] if override else [],
        "cases": _pack_cases(session.cases),
        "drafts": {
            "place": np.array(list(session.drafts), np.int64),
            **_pack_responses(list(session.drafts.values()), asked),
        },
        "answers": {
            "place": np.array([answer.place for answer in answers], np.int64),
            "time": [_pack_time(answer.time) for answer in answers],
            "seconds": np.array([answer.seconds for answer in answers], np.float64),
            "early": np.array([answer.early for answer in answers], np.uint8),
            **_pack_responses([answer.response for answer in answers], asked),
        },
    }


def _unpack_session(tree: Tree) -> ReadingSession:
    given = zip(
        _unpack_responses(tree["answers"]), rows(tree["answers"], "place time seconds early"), strict=True
    )
    override = tree["override"]
    return ReadingSession(
        tree["reader"],
        tree["name"],
        *_unpack_form(tree),
        _unpack_cases(tree["cases"]),
        tree["version"],
        tuple(
            Answer(place, response, _unpack_time(time), seconds, bool(early))
            for response, (place, time, seconds, early) in given
        ),
        tree["place"],
        dict(zip(tree["drafts"]["place"].tolist(), _unpack_responses(tree["drafts"]), strict=True)),
        Override(Stamp(*override[:2]), override[2]) if override else None,
        _unpack_time(tree["finished"]),
        bool(tree["imported"]),
    )


def _pack_time(time: datetime | None) -> str:
    return time.isoformat() if time else ""


def _unpack_time(text: str) -> datetime | None:
    return datetime.fromisoformat(text) if text else None


def _pack_form(lexicon: Lexicon, extras: Sequence[Extra]) -> Tree:
    descriptors = [
        one._asdict() | {"terms": [term._asdict() for term in one.terms]} for one in lexicon.descriptors
    ]
    return {
        "lexicon": json.dumps({"title": lexicon.title, "descriptors": descriptors}),
        "extras": list(extras),
    }


def _unpack_form(tree: Tree) -> tuple[Lexicon, tuple[Extra, ...]]:
    def term(fields: dict[str, Any]) -> Term:
        return Term(**fields)._replace(aliases=tuple(fields["aliases"]))

    lexicon = json.loads(tree["lexicon"])
    descriptors = (
        Descriptor(one["name"], one["title"], tuple(map(term, one["terms"])))
        for one in lexicon["descriptors"]
    )
    return Lexicon(lexicon["title"], tuple(descriptors)), tuple(map(Extra, tree["extras"]))


def _pack_cases(cases: Sequence[Case]) -> Tree:
    return {
        "views": np.array([view for case in cases for view in case], np.int64),
        "view_count": np.array([len(case) for case in cases], np.int64),
    }


def _unpack_cases(tree: Tree) -> tuple[Case, ...]:
    views = iter(tree["views"].tolist())
    return tuple(tuple(islice(views, count)) for count in tree["view_count"].tolist())


def _pack_choices(choices: Sequence[Terms], asked: Sequence[Descriptor]) -> Tree:
    def cell(terms: frozenset[str] | None) -> str:
        return "" if terms is None else "&".join(sorted(terms)) or CANNOT_ASSESS

    return {question.name: [cell(one.get(question.name)) for one in choices] for question in asked}


def _unpack_choices(tree: Tree) -> list[Terms]:
    return [
        {
            name: frozenset(cell.split("&")) - {CANNOT_ASSESS}
            for name, cell in zip(tree, row, strict=True)
            if cell
        }
        for row in zip(*tree.values(), strict=True)
    ]


def _pack_responses(responses: Sequence[Response], asked: Sequence[Descriptor]) -> Tree:
    clicks = [(row, *click) for row, response in enumerate(responses) for click in response.clicks.items()]
    comments = [(row, response.comment) for row, response in enumerate(responses) if response.comment]
    return {
        "choices": _pack_choices([response.choices for response in responses], asked),
        "comments": {
            "row": np.array([row for row, _ in comments], np.int64),
            "text": [text for _, text in comments],
        },
        "clicks": {
            "row": np.array([row for row, _, _ in clicks], np.int64),
            "view": np.array([view for _, view, _ in clicks], np.int64),
            "centre": pairs(point for _, _, point in clicks),
        },
    }


def _unpack_responses(tree: Tree) -> list[Response]:
    clicks: dict[int, dict[int, Point]] = {}
    for row, view, centre in rows(tree["clicks"], "row view centre"):
        clicks.setdefault(row, {})[view] = Point(*centre)
    comments = dict(rows(tree["comments"], "row text"))
    choices = _unpack_choices(tree["choices"])
    return [Response(one, clicks.get(row, {}), comments.get(row, "")) for row, one in enumerate(choices)]
