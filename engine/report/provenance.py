"""What it takes to make each result again: seeds, versions and hashes."""

import hashlib
import json
import platform
from collections.abc import Mapping
from importlib.metadata import version

from sonocadx.engine.core.versions import versions_of
from sonocadx.engine.render.table import TextTable
from sonocadx.engine.report.cases import observer_title
from sonocadx.engine.report.contents import Findings
from sonocadx.engine.study.answers import Answers


def digest(facts: object) -> str:
    return hashlib.sha256(json.dumps(facts, sort_keys=True, default=str).encode()).hexdigest()


def provenance_table(found: Findings) -> TextTable:
    now = versions_of("numpy", "scipy")
    setting = {"Python": platform.python_version(), **{n: version(n) for n in ("matplotlib", "python-docx")}}
    rows = _rows("This report", "", None, now | setting, found.digest)
    if found.repeatability:
        info, settings = found.repeatability.run.info, found.repeatability.run.settings
        rows += _rows("Repeatability", info.id, settings.seed, info.versions, info.inputs_hash)
    for one in found.observed:
        rows += _rows(observer_title(one, found), "", one.results.seed, now, _of_answers(one.results.answers))
    for analysis, _ in found.further:
        seed, inputs = analysis.record.settings.get("seed"), digest(analysis.record.inputs)
        rows += _rows(analysis.outcome.title, analysis.record.id, seed, analysis.record.versions, inputs)
    note = (
        "The report's hash covers the project's images, outlines, pathology, ages and readings; each of the "
        "others covers what that result read. A stored result's name begins with its date and time in UTC."
    )
    return TextTable("Seeds, versions and inputs", ("Result", "Record", "Value"), rows, note)


def _rows(
    title: str, id_: str, seed: int | None, versions: Mapping[str, str], inputs: str
) -> list[list[str]]:
    records = {
        "Stored as": id_,
        "Seed": "" if seed is None else str(seed),
        "Versions": ", ".join(f"{name} {number}" for name, number in versions.items()),
        "SHA-256 of inputs": inputs,
    }
    return [[title, *record] for record in records.items() if record[1]]


def _of_answers(answers: Answers) -> str:
    given = [(one.name, one.labels, one.codes.tolist()) for one in answers.questions]
    numbers = [one.tolist() for one in (answers.read, answers.likelihood, answers.days)]
    return digest([answers.cases, answers.readings, answers.truth, given, numbers])
