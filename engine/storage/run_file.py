"""A repeatability run is stored whole, as `runs/<id>.h5`."""

import json
from collections.abc import Mapping
from dataclasses import asdict

import numpy as np

from sonocadx.engine.storage.hdf5 import Tree
from sonocadx.engine.study.features import FeatureTable
from sonocadx.engine.study.records import Stamp
from sonocadx.engine.study.runs import Grouping, Iterations, Protocol, Run, RunInfo, Settings, Trials
from sonocadx.engine.study.tally import Counted, Tally


def pack_run(run: Run) -> Tree:
    table = run.table
    optional: Tree = {"resamples": run.resamples, "original": run.original}
    if run.grouping:
        optional |= {"levels": list(run.grouping.levels), "level_of": run.grouping.of_case}
    return {
        "kind": "repeatability",
        "info": json.dumps(run.info._asdict()),
        "settings": json.dumps(asdict(run.settings)),
        "inputs": {
            "names": list(table.names),
            "cases": list(table.cases),
            "patients": list(table.patients),
            "malignant": table.malignant.astype(np.uint8),
            "starts": table.starts,
            "values": table.values,
            "left_out": json.dumps(table.left_out),
            "simulated": int(table.simulated),
            **{name: array for name, array in optional.items() if array is not None},
        },
        "protocols": {
            str(place): _pack_protocol(part, run.tallies[place] if run.tallies else {})
            for place, part in enumerate(run.iterations)
        },
    }


def _pack_protocol(part: Iterations, tallies: Mapping[str, Tally]) -> Tree:
    tree: Tree = {"test_sizes": part.test_sizes, "tested": part.tested, "chosen": part.chosen}
    tree |= {name: trials._asdict() for name, trials in part.trials.items()}
    for name, tally in tallies.items():
        tree[name]["tally"] = {"moments": tally.moments, **(vars(tally.counted) if tally.counted else {})}
    return tree


def unpack_heading(tree: Tree) -> tuple[RunInfo, Settings]:
    info, settings = json.loads(tree["info"]), json.loads(tree["settings"])
    info["stamp"] = Stamp(*info["stamp"])
    settings = {name: tuple(value) if isinstance(value, list) else value for name, value in settings.items()}
    settings["protocols"] = tuple(Protocol(*protocol) for protocol in settings["protocols"])
    return RunInfo(**info), Settings(**settings)


def unpack_run(tree: Tree) -> Run:
    info, settings = unpack_heading(tree)
    inputs = tree["inputs"]
    table = FeatureTable(
        names=tuple(inputs["names"]),
        cases=tuple(inputs["cases"]),
        patients=tuple(inputs["patients"]),
        malignant=inputs["malignant"].astype(bool),
        starts=inputs["starts"],
        values=inputs["values"],
        left_out=json.loads(inputs["left_out"]),
        simulated=bool(inputs["simulated"]),
    )
    iterations, tallies = [], []
    for place in range(len(settings.protocols)):
        part = tree["protocols"][str(place)]
        groups = {name: part.pop(name) for name in settings.classifiers}
        if all("tally" in group for group in groups.values()):
            tallies.append({name: _unpack_tally(group.pop("tally")) for name, group in groups.items()})
        iterations.append(
            Iterations(trials={name: Trials(**group) for name, group in groups.items()}, **part)
        )
    return Run(
        info=info,
        settings=settings,
        table=table,
        iterations=tuple(iterations),
        resamples=inputs.get("resamples"),
        tallies=tuple(tallies),
        grouping=Grouping(tuple(inputs["levels"]), inputs["level_of"]) if "levels" in inputs else None,
        original=inputs.get("original"),
    )


def _unpack_tally(tree: Tree) -> Tally:
    moments = tree.pop("moments")
    return Tally(moments, Counted(**tree) if tree else None)
