"""This turns a reading session into plain columns, and back."""

import json
from collections.abc import Iterable, Mapping, Sequence
from datetime import datetime
from functools import lru_cache
from itertools import islice
from typing import Any

import numpy as np

from sonocadx.engine.storage.columns import pairs, rows
from sonocadx.engine.storage.hdf5 import Tree
from sonocadx.engine.study.form import Caliper, Response
from sonocadx.engine.study.lexicon import Descriptor, Lexicon, Term
from sonocadx.engine.study.observer import Case, Extra
from sonocadx.engine.study.ratings import Terms
from sonocadx.engine.study.records import Stamp
from sonocadx.engine.study.sessions import Answer, Override, ReadingSession, Settlement
from sonocadx.engine.tables.lexicons import CANNOT_ASSESS
from sonocadx.imaging.geometry import Point


def pack_session(session: ReadingSession) -> Tree:
    return pack_heading(session) | {
        "cases": pack_cases(session.cases),
        "answers": pack_answers(session.answers, session.questions),
    }


def pack_heading(session: ReadingSession) -> Tree:
    """Pack all but the cases and the answers, which are long."""
    asked, override = session.questions, session.override
    tree = {
        "reader": session.reader,
        "name": session.name,
        "version": session.version,
        "place": session.place,
        "finished": pack_time(session.finished),
        "imported": int(session.imported),
        **pack_form(session.lexicon, session.extras),
        "override": [override.stamp.author, override.stamp.time, override.reason] if override else [],
        "drafts": {
            "place": np.array(list(session.drafts), np.int64),
            **_pack_responses(list(session.drafts.values()), asked),
        },
    }
    if session.set_aside:
        tree["set_aside"] = pack_answers(session.set_aside, asked)
    if settled := session.settlements:
        tree["settlements"] = {
            "place": np.array([settlement.place for settlement in settled], np.int64),
            "kept": [settlement.kept for settlement in settled],
            "author": [settlement.stamp.author for settlement in settled],
            "time": [settlement.stamp.time for settlement in settled],
            "reason": [settlement.reason for settlement in settled],
        }
    return tree


def unpack_session(tree: Tree) -> ReadingSession:
    lexicon, extras = unpack_form(tree)
    override = None
    if tree["override"]:
        author, time, reason = tree["override"]
        override = Override(Stamp(author, time), reason)
    settled = rows(tree["settlements"], "place kept author time reason") if "settlements" in tree else ()
    return ReadingSession(
        reader=tree["reader"],
        name=tree["name"],
        lexicon=lexicon,
        extras=extras,
        cases=unpack_cases(tree["cases"]),
        version=tree["version"],
        answers=_unpack_answers(tree["answers"]),
        place=tree["place"],
        drafts=dict(zip(_listed(tree["drafts"]["place"]), _unpack_responses(tree["drafts"]), strict=True)),
        override=override,
        finished=unpack_time(tree["finished"]),
        imported=bool(tree["imported"]),
        set_aside=_unpack_answers(tree["set_aside"]) if "set_aside" in tree else (),
        settlements=tuple(
            Settlement(place, kept, Stamp(who, when), why) for place, kept, who, when, why in settled
        ),
    )


def pack_answers(answers: Sequence[Answer], asked: Sequence[Descriptor], first_row: int = 0) -> Tree:
    return {
        "place": np.array([answer.place for answer in answers], np.int64),
        "time": [pack_time(answer.time) for answer in answers],
        "seconds": np.array([answer.seconds for answer in answers], np.float64),
        "early": np.array([answer.early for answer in answers], np.uint8),
        "aided": np.array([answer.aided for answer in answers], np.uint8),
        **_pack_responses([answer.response for answer in answers], asked, first_row),
    }


def _unpack_answers(tree: Tree) -> tuple[Answer, ...]:
    columns = rows({"aided": np.zeros(len(tree["place"]))} | tree, "place time seconds early aided")
    return tuple(
        Answer(place, response, unpack_time(time), seconds, bool(early), bool(aided))
        for response, (place, time, seconds, early, aided) in zip(
            _unpack_responses(tree), columns, strict=True
        )
    )


def pack_markers(markers: Mapping[int, Point]) -> Tree:
    return {"view": np.array(list(markers), np.int64), "centre": pairs(markers.values())}


def unpack_markers(tree: Tree) -> dict[int, Point]:
    return {view: Point(*centre) for view, centre in rows(tree, "view centre")}


def _listed(column: Any) -> Any:
    """HDF5 gives an array, and JSON a list."""
    return column if isinstance(column, list) else column.tolist()


def pack_time(time: datetime | None) -> str:
    return time.isoformat() if time else ""


def unpack_time(text: str) -> datetime | None:
    return datetime.fromisoformat(text) if text else None


def pack_form(lexicon: Lexicon, extras: Sequence[Extra]) -> Tree:
    descriptors = [
        descriptor._asdict() | {"terms": [term._asdict() for term in descriptor.terms]}
        for descriptor in lexicon.descriptors
    ]
    return {
        "lexicon": json.dumps({"title": lexicon.title, "descriptors": descriptors}),
        "extras": list(extras),
    }


def unpack_form(tree: Tree) -> tuple[Lexicon, tuple[Extra, ...]]:
    def term(fields: dict[str, Any]) -> Term:
        return Term(**fields)._replace(aliases=tuple(fields["aliases"]))

    lexicon = json.loads(tree["lexicon"])
    descriptors = (
        Descriptor(entry["name"], entry["title"], tuple(map(term, entry["terms"])))
        for entry in lexicon["descriptors"]
    )
    return Lexicon(lexicon["title"], tuple(descriptors)), tuple(map(Extra, tree["extras"]))


def pack_cases(cases: Sequence[Case]) -> Tree:
    return {
        "views": np.array([view for case in cases for view in case], np.int64),
        "view_count": np.array([len(case) for case in cases], np.int64),
    }


def unpack_cases(tree: Tree) -> tuple[Case, ...]:
    views = iter(_listed(tree["views"]))
    return tuple(tuple(islice(views, count)) for count in _listed(tree["view_count"]))


@lru_cache(4096)
def _cell(terms: frozenset[str] | None) -> str:
    return "" if terms is None else "&".join(sorted(terms)) or CANNOT_ASSESS


@lru_cache(4096)
def _terms(cell: str) -> frozenset[str]:
    """This is cached, so that thousands of answers share a few sets."""
    return frozenset(cell.split("&")) - {CANNOT_ASSESS}


def pack_choices(choices: Sequence[Terms], names: Iterable[str]) -> Tree:
    return {name: [_cell(terms.get(name)) for terms in choices] for name in names}


def unpack_choices(tree: Tree) -> list[Terms]:
    return [
        {name: _terms(cell) for name, cell in zip(tree, row, strict=True) if cell}
        for row in zip(*tree.values(), strict=True)
    ]


def _pack_responses(responses: Sequence[Response], asked: Sequence[Descriptor], first_row: int = 0) -> Tree:
    numbered = list(enumerate(responses, first_row))
    clicks = [(row, *click) for row, response in numbered for click in response.clicks.items()]
    comments = [(row, response.comment) for row, response in numbered if response.comment]
    measured = [(row, caliper) for row, response in numbered for caliper in response.calipers]
    names = [question.name for question in asked]
    return {
        "choices": pack_choices([response.choices for response in responses], names),
        "comments": {
            "row": np.array([row for row, _ in comments], np.int64),
            "text": [text for _, text in comments],
        },
        "clicks": {
            "row": np.array([row for row, _, _ in clicks], np.int64),
            "view": np.array([view for _, view, _ in clicks], np.int64),
            "centre": pairs(point for _, _, point in clicks),
        },
        "calipers": {
            "row": np.array([row for row, _ in measured], np.int64),
            "view": np.array([caliper.view for _, caliper in measured], np.int64),
            "frame": np.array([caliper.frame for _, caliper in measured], np.int64),
            "start": pairs(caliper.start for _, caliper in measured),
            "end": pairs(caliper.end for _, caliper in measured),
            "mm": np.array([caliper.mm or 0 for _, caliper in measured], np.float64),  # JSON has no NaN.
        },
    }


def _unpack_responses(tree: Tree) -> list[Response]:
    clicks: dict[int, dict[int, Point]] = {}
    for row, view, centre in rows(tree["clicks"], "row view centre"):
        clicks.setdefault(row, {})[view] = Point(*centre)
    comments = dict(rows(tree["comments"], "row text"))
    calipers: dict[int, list[Caliper]] = {}
    if "calipers" in tree:
        for row, view, frame, start, end, mm in rows(tree["calipers"], "row view frame start end mm"):
            calipers.setdefault(row, []).append(Caliper(view, frame, Point(*start), Point(*end), mm or None))
    return [
        Response(terms, clicks.get(row, {}), comments.get(row, ""), tuple(calipers.get(row, ())))
        for row, terms in enumerate(unpack_choices(tree["choices"]))
    ]
