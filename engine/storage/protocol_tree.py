"""The protocol of an observer study to and from plain columns."""

import math
from collections.abc import Mapping

import numpy as np

from sonocadx.engine.storage.columns import rows
from sonocadx.engine.storage.hdf5 import Tree
from sonocadx.engine.storage.session_tree import (
    pack_cases,
    pack_choices,
    pack_form,
    pack_markers,
    unpack_cases,
    unpack_choices,
    unpack_form,
    unpack_markers,
)
from sonocadx.engine.study.observer import (
    Aid,
    Case,
    ComputerOutput,
    Design,
    Dispatch,
    ObserverProtocol,
    Version,
)
from sonocadx.engine.study.records import Stamp


def pack_protocol(protocol: ObserverProtocol) -> Tree:
    sent = protocol.packages
    return {
        "id": protocol.id,
        "versions": {str(number): _pack_version(version) for number, version in enumerate(protocol.versions)},
        "packages": {
            "reader": [package.reader for package in sent],
            "author": [package.stamp.author for package in sent],
            "time": [package.stamp.time for package in sent],
            "version": np.array([package.version for package in sent], np.int64),
            "with_outputs": np.array([package.with_outputs for package in sent], np.uint8),
        },
    }


def unpack_protocol(tree: Tree) -> ObserverProtocol:
    versions = (tree["versions"][str(number)] for number in range(len(tree["versions"])))
    sent = rows(tree["packages"], "reader author time version with_outputs") if "packages" in tree else ()
    return ObserverProtocol(
        tree["id"],
        tuple(map(_unpack_version, versions)),
        tuple(Dispatch(to, Stamp(who, when), at, bool(outputs)) for to, who, when, at, outputs in sent),
    )


def pack_outputs(outputs: Mapping[Case, ComputerOutput]) -> Tree:
    """An absent limit is NaN."""
    values = np.array(list(outputs.values()), np.float64).reshape(-1, 3)
    return {"cases": pack_cases(list(outputs)), "outputs": values}


def unpack_outputs(tree: Tree) -> dict[Case, ComputerOutput]:
    return {
        case: ComputerOutput(*(value for value in values if not math.isnan(value)))
        for case, (values,) in zip(unpack_cases(tree["cases"]), rows(tree, "outputs"), strict=True)
    }


def _pack_version(version: Version) -> Tree:
    design = version.design
    tree = {
        **version.stamp._asdict(),
        "reason": version.reason,
        "changes": list(version.changes),
        **pack_form(design.lexicon, design.extras),
        "readers": list(design.readers),
        "cases": pack_cases(design.cases),
        "teaching": pack_cases(list(design.teaching)),
        "known": pack_choices(list(design.teaching.values()), design.lexicon.descriptors),
        "sessions": design.sessions,
        "gap_days": design.gap_days,
        "seed": design.seed,
        "markers": pack_markers(design.markers),
        "aided_sessions": design.aided_sessions,
        "show_interval": int(design.show_interval),
        "aided_only": list(design.aided_only),
    }
    if aid := design.aid:
        tree["aid"] = {"model": aid.model, "prevalence": aid.prevalence, **pack_outputs(aid.outputs)}
    return tree


def _unpack_version(tree: Tree) -> Version:
    lexicon, extras = unpack_form(tree)
    aid = tree.get("aid")
    design = Design(
        lexicon,
        tuple(tree["readers"]),
        unpack_cases(tree["cases"]),
        dict(zip(unpack_cases(tree["teaching"]), unpack_choices(tree["known"]), strict=True)),
        tree["sessions"],
        tree["gap_days"],
        extras,
        tree["seed"],
        unpack_markers(tree["markers"]),
        tree.get("aided_sessions", 0),
        bool(tree.get("show_interval", True)),
        Aid(aid["model"], aid["prevalence"], unpack_outputs(aid)) if aid else None,
        tuple(tree.get("aided_only", ())),
    )
    return Version(design, Stamp(tree["author"], tree["time"]), tree["reason"], tuple(tree["changes"]))
