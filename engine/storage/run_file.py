"""`runs/<id>.h5`."""

import json
from dataclasses import asdict

import numpy as np

from sonocadx.engine.storage.hdf5 import Tree
from sonocadx.engine.study.features import FeatureTable
from sonocadx.engine.study.records import Stamp
from sonocadx.engine.study.runs import Iterations, Protocol, Run, RunInfo, Settings, Trials


def pack_run(run: Run) -> Tree:
    table = run.table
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
            **({} if run.resamples is None else {"resamples": run.resamples}),
        },
        "protocols": {
            str(place): {"test_sizes": part.test_sizes, "tested": part.tested}
            | {name: trials._asdict() for name, trials in part.trials.items()}
            for place, part in enumerate(run.iterations)
        },
    }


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
        tuple(inputs["names"]),
        tuple(inputs["cases"]),
        tuple(inputs["patients"]),
        inputs["malignant"].astype(bool),
        inputs["starts"],
        inputs["values"],
        json.loads(inputs["left_out"]),
        bool(inputs["simulated"]),
    )
    parts = (tree["protocols"][str(place)] for place in range(len(settings.protocols)))
    iterations = tuple(
        Iterations(
            part["test_sizes"], part["tested"], {name: Trials(**part[name]) for name in settings.classifiers}
        )
        for part in parts
    )
    return Run(info, settings, table, iterations, inputs.get("resamples"))
