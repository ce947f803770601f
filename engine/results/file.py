"""`analyses/<id>.h5` holds an analysis's outcome, with its settings and the state of its inputs."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from sonocadx.engine.render.chart import Chart, Kind, Panel, Series, Tone
from sonocadx.engine.render.outcome import Outcome, Scores
from sonocadx.engine.render.table import Estimated, Number, TextTable
from sonocadx.engine.storage.hdf5 import Tree
from sonocadx.engine.storage.project import Project
from sonocadx.engine.study.history import Event
from sonocadx.engine.study.records import Stamp


class Record(NamedTuple):
    """A record says how a result was made."""

    id: str
    """It sorts by time, and ends with the kind."""
    stamp: Stamp
    settings: Mapping[str, Any]
    versions: Mapping[str, str]
    inputs: Mapping[str, Mapping[str, int]]
    source: str = "project"
    """It is 'table' for the result of a table, which the project does not hold."""


class ResultFile(NamedTuple):
    record: Record
    outcome: Outcome
    details: Tree | None = None
    """These are the numbers behind the outcome, if the analysis stores them."""


def kind_of(id_: str) -> str:
    return id_.rpartition("-")[2]


def analysis_ids(project: Project) -> list[str]:
    """List the results in `analyses`, the newest first."""
    return [Path(name).stem for name in reversed(project.files_in("analyses"))]


def write_result(project: Project, result: ResultFile) -> None:
    record = result.record
    fields = record._asdict() | {"outcome": _plain(result.outcome)}
    tree: Tree = {
        name: [json.dumps(value, allow_nan=False)] for name, value in fields.items() if name != "id"
    }
    if result.details is not None:
        tree["details"] = result.details
    event = Event("analysis", result.outcome.title, f"result {record.id} saved", record.stamp.author)
    project.write(f"analyses/{record.id}.h5", tree, event, compress=True)


def read_record(project: Project, id_: str) -> Record:
    return _record(id_, project.read(f"analyses/{id_}.h5"))


def read_result(project: Project, id_: str) -> ResultFile:
    tree = project.read(f"analyses/{id_}.h5")
    fields = json.loads(tree["outcome"][0])
    fields["tables"] = list(map(_table, fields["tables"]))
    fields["charts"] = list(map(_chart, fields["charts"]))
    fields["scores"] = list(map(_scores, fields.get("scores", ())))
    return ResultFile(_record(id_, tree), Outcome(**fields), tree.get("details"))


def _record(id_: str, tree: Tree) -> Record:
    fields = {name: json.loads(tree[name][0]) for name in Record._fields if name in tree}
    return Record(id_, **fields)._replace(stamp=Stamp(*fields["stamp"]))


def _plain(value: Any) -> Any:
    """Turn records into objects, and a gap into null."""
    if isinstance(value, np.ndarray | np.generic):
        return _plain(value.tolist())
    if isinstance(value, TextTable):
        rows = [list(map(_plain_cell, row)) for row in value.rows]
        return value._asdict() | {"rows": rows}
    if isinstance(value, Outcome | Scores | Chart | Panel | Series):
        return _plain(value._asdict())
    if isinstance(value, Mapping):
        return {key: _plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple | range):
        return list(map(_plain, value))
    return None if isinstance(value, float) and not np.isfinite(value) else value


def _plain_cell(cell: str) -> Any:
    return {"text": str(cell), **_plain(vars(cell))} if isinstance(cell, Number) else cell


def _table(fields: dict[str, Any]) -> TextTable:
    return TextTable(**fields)._replace(rows=[list(map(_cell, row)) for row in fields["rows"]])


def _cell(stored: str | dict[str, Any]) -> str:
    if isinstance(stored, str):
        return stored
    defined = {name: value for name, value in stored.items() if value is not None}
    return Estimated(**defined) if "low" in stored else Number(**defined)


def _chart(fields: dict[str, Any]) -> Chart:
    return Chart(**fields)._replace(panels=list(map(_panel, fields["panels"])))


def _panel(fields: dict[str, Any]) -> Panel:
    return Panel(**fields)._replace(series=list(map(_series, fields["series"])))


def _series(fields: dict[str, Any]) -> Series:
    fields |= {name: np.array(fields[name], float) for name in ("x", "y", "low", "high")}
    return Series(**fields)._replace(kind=Kind(fields["kind"]), tone=Tone(fields["tone"]))


def _scores(fields: dict[str, Any]) -> Scores:
    fields |= {name: np.array(fields[name], float).tolist() for name in ("values", "sigma")}
    return Scores(**fields)
