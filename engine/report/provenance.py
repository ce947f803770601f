"""This module lists every result that was run, and what it takes to make the chosen ones again."""

import hashlib
import json
import platform
from collections.abc import Mapping, Sequence
from importlib.metadata import version
from typing import Any

from sonocadx.engine.core.versions import versions_of
from sonocadx.engine.core.wording import STALE
from sonocadx.engine.render.table import TextTable
from sonocadx.engine.repeatability.results import Results
from sonocadx.engine.report.contents import Contents, Origin, Reported
from sonocadx.engine.results.analysis import Result
from sonocadx.engine.results.caveats import sentences
from sonocadx.engine.results.file import read_record
from sonocadx.engine.results.listing import Listed
from sonocadx.engine.storage.project import Project
from sonocadx.engine.study.runs import TABLE


def digest(facts: object) -> str:
    return hashlib.sha256(json.dumps(facts, sort_keys=True, default=str).encode()).hexdigest()


def origin_of(project: Project, result: Result[Any, Any]) -> Origin:
    if isinstance(result.found, Results):
        info = result.found.run.info
        return Origin(info.versions, info.inputs_hash, of_table=info.source == TABLE)
    if not result.id:
        return Origin(versions_of("numpy", "scipy"), "", of_table=False)
    record = read_record(project, result.id)
    inputs_hash = result.outcome.document.get("inputs_hash") or (
        digest(record.inputs) if record.inputs else ""
    )
    return Origin(record.versions, inputs_hash, of_table=record.source == "table")


def every_result_table(contents: Contents, chosen: Sequence[Reported]) -> TextTable:
    rows = []
    for result in contents.results:
        finding = " ".join([*(f"{mark}." for mark in result.marks), *sentences(result.outcome.summary)])
        if result in chosen:
            finding = "Reported in full."
        rows.append([result.name, _date(result.listed), result.listed.about, finding])
    rows += [
        [listed.name, _date(listed), listed.about, "Its file is damaged."] for listed in contents.damaged
    ]
    note = (
        "Every result that the project holds is listed, whether or not the authors chose it. One that is "
        f"marked {STALE} was made before the study's data last changed."
    )
    return TextTable("Every analysis that was run", ("Result", "Run on", "Of what", "Finding"), rows, note)


def _date(listed: Listed) -> str:
    return listed.stamp.time[:10] if listed.stamp else ""


def provenance_table(contents: Contents, chosen: Sequence[Reported]) -> TextTable:
    now = versions_of("numpy", "scipy") | {"Python": platform.python_version()}
    now |= {name: version(name) for name in ("matplotlib", "python-docx")}
    rows = _rows("This report", {"Versions": _versions(now), "SHA-256 of inputs": contents.digest})
    for result in chosen:
        model, versions = result.outcome.document.get("model"), result.origin.versions
        recipe = model.get("settings", {}) if isinstance(model, dict) else {}
        records = {
            "Stored as": result.listed.id,
            "Seed": str(getattr(result.settings, "seed", recipe.get("seed", ""))),
            "Versions": _versions({name: used for name, used in versions.items() if now.get(name) != used}),
            "SHA-256 of inputs": result.origin.inputs_hash,
        }
        rows += _rows(result.name, records)
    note = (
        "The report's hash covers the project's images, outlines, pathology, ages and readings; each of the "
        "others covers what that result read. A result's versions are listed where they are not the "
        "report's, and its ID begins with its date and time in UTC."
    )
    return TextTable("Seeds, versions and inputs", ("Result", "Record", "Value"), rows, note)


def _versions(versions: Mapping[str, str]) -> str:
    return ", ".join(f"{name} {number}" for name, number in versions.items())


def _rows(name: str, records: Mapping[str, str]) -> list[list[str]]:
    return [[name, record, value] for record, value in records.items() if value]
