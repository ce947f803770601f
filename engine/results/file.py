"""`analyses/<id>.h5`: a further analysis, with its settings and the state of its inputs."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from sonocadx.engine.render.chart import Chart, Kind, Panel, Series, Tone
from sonocadx.engine.render.outcome import Outcome
from sonocadx.engine.render.table import TextTable
from sonocadx.engine.storage.project import Project
from sonocadx.engine.study.history import Event
from sonocadx.engine.study.records import Stamp


class Analysis(NamedTuple):
    id: str
    """Sorts by time, and ends with the kind."""
    stamp: Stamp
    settings: Mapping[str, Any]
    versions: Mapping[str, str]
    inputs: Mapping[str, Mapping[str, int]]
    outcome: Outcome

    @property
    def kind(self) -> str:
        return kind_of(self.id)


def kind_of(id_: str) -> str:
    return id_.rpartition("-")[2]


def analysis_ids(project: Project) -> list[str]:
    """The newest first."""
    return [Path(name).stem for name in reversed(project.files_in("analyses"))]


def write_analysis(project: Project, analysis: Analysis) -> None:
    fields = analysis._asdict() | {"outcome": _plain(analysis.outcome)}
    tree = {name: [json.dumps(value, allow_nan=False)] for name, value in fields.items() if name != "id"}
    event = Event("analysis", analysis.outcome.title, f"result {analysis.id} saved", analysis.stamp.author)
    project.write(f"analyses/{analysis.id}.h5", tree, event)


def read_analysis(project: Project, id_: str) -> Analysis:
    fields = {name: json.loads(text) for name, (text,) in project.read(f"analyses/{id_}.h5").items()}
    outcome = fields["outcome"]
    outcome["tables"] = [TextTable(**table) for table in outcome["tables"]]
    outcome["charts"] = [
        Chart(**chart)._replace(panels=list(map(_panel, chart["panels"]))) for chart in outcome["charts"]
    ]
    return Analysis(id_, **fields)._replace(stamp=Stamp(*fields["stamp"]), outcome=Outcome(**outcome))


def _plain(value: Any) -> Any:
    """Records become objects, and a gap becomes null."""
    if isinstance(value, np.ndarray | np.generic):
        return _plain(value.tolist())
    if hasattr(value, "_asdict"):
        return _plain(value._asdict())
    if isinstance(value, Mapping):
        return {key: _plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple | range):
        return list(map(_plain, value))
    return None if isinstance(value, float) and not np.isfinite(value) else value


def _panel(fields: dict[str, Any]) -> Panel:
    return Panel(**fields)._replace(series=list(map(_series, fields["series"])))


def _series(fields: dict[str, Any]) -> Series:
    fields |= {name: np.array(fields[name], float) for name in ("x", "y", "low", "high")}
    return Series(**fields)._replace(kind=Kind(fields["kind"]), tone=Tone(fields["tone"]))
