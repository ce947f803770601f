"""This turns the protocol of an observer study into plain columns, and back."""

import math
from collections.abc import Mapping
from itertools import islice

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
from sonocadx.engine.study.form import CATEGORY
from sonocadx.engine.study.observer import (
    Aid,
    Case,
    Clinical,
    ComputerOutput,
    Design,
    Dispatch,
    Findings,
    ObserverProtocol,
    Runs,
    Shown,
    Version,
)
from sonocadx.engine.study.records import Stamp


def pack_protocol(protocol: ObserverProtocol) -> Tree:
    sent = protocol.packages
    return {
        "id": protocol.id,
        "password": protocol.password,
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
        tree.get("password", ""),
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


def pack_clinical(clinical: Mapping[Case, Clinical]) -> Tree:
    """An absent age is −1."""
    return {
        "cases": pack_cases(list(clinical)),
        "age": np.array([-1 if told.age is None else told.age for told in clinical.values()], np.int64),
        "indication": [told.indication for told in clinical.values()],
    }


def unpack_clinical(tree: Tree | None) -> dict[Case, Clinical]:
    if tree is None:
        return {}
    told = (Clinical(None if age < 0 else age, text) for age, text in rows(tree, "age indication"))
    return dict(zip(unpack_cases(tree["cases"]), told, strict=True))


def pack_findings(findings: Mapping[Case, Findings]) -> Tree:
    said = [
        {**found.terms, CATEGORY.name: frozenset(filter(None, [found.category]))}
        for found in findings.values()
    ]
    outlines = [
        (row, view, runs)
        for row, found in enumerate(findings.values())
        for view, runs in found.outlines.items()
    ]
    return {
        "cases": pack_cases(list(findings)),
        "choices": pack_choices(said, sorted({name for terms in said for name in terms})),
        "outlines": {
            "row": np.array([row for row, _, _ in outlines], np.int64),
            "view": np.array([view for _, view, _ in outlines], np.int64),
            "run_count": np.array([len(runs) for _, _, runs in outlines], np.int64),
            "runs": np.array([run for _, _, runs in outlines for run in runs], np.int32).reshape(-1, 3),
        },
    }


def unpack_findings(tree: Tree | None) -> dict[Case, Findings]:
    if tree is None:
        return {}
    runs = (tuple(run) for (run,) in rows(tree["outlines"], "runs"))
    outlines: dict[int, dict[int, Runs]] = {}
    for row, view, count in rows(tree["outlines"], "row view run_count"):
        outlines.setdefault(row, {})[view] = tuple(islice(runs, count))
    findings = []
    for row, said in enumerate(unpack_choices(tree["choices"])):
        terms = {name: chosen for name, chosen in said.items() if name != CATEGORY.name}
        findings.append(Findings(min(said[CATEGORY.name], default=""), terms, outlines.get(row, {})))
    return dict(zip(unpack_cases(tree["cases"]), findings, strict=True))


def _pack_version(version: Version) -> Tree:
    design = version.design
    names = [descriptor.name for descriptor in design.lexicon.descriptors]
    tree = {
        **version.stamp._asdict(),
        "reason": version.reason,
        "changes": list(version.changes),
        **pack_form(design.lexicon, design.extras),
        "readers": list(design.readers),
        "cases": pack_cases(design.cases),
        "teaching": pack_cases(list(design.teaching)),
        "known": pack_choices(list(design.teaching.values()), names),
        "sessions": design.sessions,
        "gap_days": design.gap_days,
        "seed": design.seed,
        "markers": pack_markers(design.markers),
        "aided_sessions": design.aided_sessions,
        "show_interval": int(design.show_interval),
        "aided_only": list(design.aided_only),
        "added_questions": list(design.added_questions),
        "briefing": design.briefing,
        "shows": list(design.shows),
        "clinical": pack_clinical(design.clinical),
    }
    if aid := design.aid:
        tree["aid"] = {"model": aid.model, "prevalence": aid.prevalence, **pack_outputs(aid.outputs)}
        tree["aid"]["findings"] = pack_findings(aid.findings)
    return tree


def _unpack_version(tree: Tree) -> Version:
    lexicon, extras = unpack_form(tree)
    aid = None
    if stored := tree.get("aid"):
        findings = unpack_findings(stored.get("findings"))
        aid = Aid(stored["model"], stored["prevalence"], unpack_outputs(stored), findings)
    design = Design(
        lexicon=lexicon,
        readers=tuple(tree["readers"]),
        cases=unpack_cases(tree["cases"]),
        teaching=dict(zip(unpack_cases(tree["teaching"]), unpack_choices(tree["known"]), strict=True)),
        sessions=tree["sessions"],
        gap_days=tree["gap_days"],
        extras=extras,
        seed=tree["seed"],
        markers=unpack_markers(tree["markers"]),
        aided_sessions=tree.get("aided_sessions", 0),
        show_interval=bool(tree.get("show_interval", True)),
        aid=aid,
        aided_only=tuple(tree.get("aided_only", ())),
        added_questions=tuple(tree.get("added_questions", ())),
        briefing=tree.get("briefing", ""),
        shows=tuple(map(Shown, tree.get("shows", ()))),
        clinical=unpack_clinical(tree.get("clinical")),
    )
    return Version(design, Stamp(tree["author"], tree["time"]), tree["reason"], tuple(tree["changes"]))
