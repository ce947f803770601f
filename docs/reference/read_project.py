"""This script reads a project folder with h5py alone. format.md describes what it holds."""

import hashlib
import json
from pathlib import Path

import h5py
import numpy as np


def load(path):
    """Read a file as nested dictionaries."""

    def tree(item):
        if isinstance(item, h5py.Group):
            return dict(item.attrs) | {name: tree(child) for name, child in item.items()}
        return [text.decode() for text in item[()]] if item.dtype.kind == "S" else item[()]

    content = Path(path).read_bytes()
    assert content[16:80].decode() == hashlib.sha256(content[512:]).hexdigest(), f"{path} is damaged"
    with h5py.File(path, "r") as file:
        return tree(file)


def rows(table):
    return [dict(zip(table, row, strict=True)) for row in zip(*table.values(), strict=True)]


def split(values, counts):
    return np.split(values, np.cumsum(counts))[:-1]


def views(project):
    """Yield each view with its pathology, its pixels and, if it is marked, its outline and features."""
    study = load(project / "study.h5")
    truth = rows(load(project / "truth.h5")[str(study["revision"])]) if study["revision"] else []
    pathology = {row["lesion"]: row["pathology"] for row in truth}
    marks = {}
    for shard in map(load, project.glob("marks/*.h5")):
        marks |= zip(
            shard["view"],
            zip(split(shard["runs"], shard["run_count"]), shard["features"], strict=True),
            strict=False,
        )
    for view in rows(study["views"]):
        frame = f".{view['frame']:04d}" if view["frame"] else ""
        view["pixels"] = load(project / "images" / f"{view['image']}{frame}.h5")["pixels"]
        view["pathology"] = pathology.get(view["lesion"], "unknown")
        if view["id"] in marks:
            runs, view["features"] = marks[view["id"]]
            view["outline"] = np.zeros(view["pixels"].shape[:2], bool)
            for row, start, stop in runs:
                view["outline"][row, start:stop] = True
        yield view


def answers(project):
    """Return the answers that count, by reader, session, first view and whether they were aided."""
    sessions = {f"sessions/{path.name}": load(path) for path in project.glob("sessions/*.h5")}
    if (project / "merge.h5").exists():
        sessions |= {
            tree["file"]: tree for tree in load(project / "merge.h5").values() if isinstance(tree, dict)
        }
    found = {}
    for name, session in sessions.items():
        cases, given = split(session["cases"]["views"], session["cases"]["view_count"]), session["answers"]
        aided = given.get("aided", np.zeros(len(given["place"])))
        for place, with_aid, choices in zip(given["place"], aided, rows(given["choices"]), strict=True):
            if name.startswith("sessions/"):
                found[session["reader"], session["name"], cases[place][0], bool(with_aid)] = choices
    return found


def mean_outputs(path, classifier, protocol=0):
    """Return each case's mean output in a run, over the iterations that tested it."""
    run = load(path)
    cases, part = run["inputs"]["cases"], run["protocols"][str(protocol)]
    if "tally" in part[classifier]:
        tests, first, total, _ = part[classifier]["tally"]["moments"].T
        return dict(zip(cases, first + total / tests, strict=True))
    total, tests = (
        np.bincount(part["tested"], weights, len(cases)) for weights in (part[classifier]["outputs"], None)
    )
    return dict(zip(cases, total / tests, strict=True))


def analysis(path):
    """Return the numbers that its command printed with --json."""
    return json.loads(load(path)["outcome"][0])["document"]


def history(project):
    """Yield the entries, the oldest first, verified against their hashes."""
    chain = ""
    for path in sorted(project.glob("history/*.h5")):
        part, pending = load(path), project.glob(f"history/{path.stem}-*.pending")
        void = min((int(file.stem.split("-")[1]) for file in pending), default=None)
        assert part["previous"] == chain
        for entry in rows(part["entries"])[:void]:
            entry["view"] = int(entry["view"])
            fields = [entry[name] for name in ("time", "author", "what", "subject", "view", "detail", "file")]
            chain = hashlib.sha256((chain + json.dumps(fields)).encode()).hexdigest()
            yield entry
        assert void is not None or part["hash"] == chain
