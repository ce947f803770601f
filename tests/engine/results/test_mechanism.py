import re
from contextlib import closing
from statistics import median

import numpy as np
import pytest
from openpyxl import load_workbook

import sonocadx
from sonocadx.engine.core.errors import InputError
from sonocadx.engine.core.jobs import finish
from sonocadx.engine.render.export import save
from sonocadx.engine.render.table import TextTable, interval, percent, whole
from sonocadx.engine.results.filed import same_numbers
from sonocadx.engine.results.listing import list_results, rename_result
from sonocadx.engine.storage.project import Project


@pytest.fixture
def example(pytestconfig):
    """This is what the manual's example of a new analysis defines."""
    page = (pytestconfig.rootpath / "docs" / "development" / "architecture.md").read_text("utf-8")
    (code,) = re.findall(r"```python\n(.*?)```", page, re.DOTALL)
    exec(code, made := {})
    return made


def test_the_manuals_analysis_is_stored_named_repeated_and_marked_stale(example, small_demo, cli):
    analysis, settings = example["MEDIAN_AGE"], example["Settings"]
    lesions = sonocadx.open_project(small_demo).lesions()
    with closing(Project(small_demo)) as project:
        first, _ = (finish(analysis.run(project, settings(label))) for label in ("malignant", "benign"))
        rename_result(project, first.id, "  Cancers ")
        with pytest.raises(InputError, match="named 'cancers' already"):
            rename_result(project, analysis.ids(project)[0], "cancers")
    with closing(Project(small_demo)) as project:
        listed = [(result.name, result.about) for result in list_results(project, analysis)]
        assert listed == [
            ("Median age 2", "benign lesions · of the project's 30 lesions"),
            ("Cancers", "malignant lesions · of the project's 30 lesions"),
        ]
        (cell,) = analysis.open(project, first.id).outcome.tables[0].rows[0]
        assert cell.value == median(lesions.query("label == 'malignant'")["age"])
        assert finish(analysis.repeat(project, first.id)).same
        name, truth = next(iter(project.truth.items()))
        project.commit(project.study, {**project.truth, name: truth._replace(age=19)})
        assert f"the age of 1 lesion ({name}) changed" in finish(analysis.why_stale(project, first.id))
    assert cli.text("check", small_demo).startswith("No damage")


def test_a_result_is_renamed_and_shown_by_its_name(cli, small_demo):
    printed = cli.json("mrmc", small_demo)
    assert cli.json("runs", small_demo, "--rename", "latest", "=Mine")["results"][0]["name"] == "=Mine"
    assert cli.json("runs", small_demo, "--show", "=mine") == printed
    assert sonocadx.open_project(small_demo).result("=Mine").json == printed


def test_a_spreadsheet_gets_full_precision_and_the_ends_of_intervals(tmp_path):
    cells = ["007", whole(12345), interval((2 / 3, -1 / 7, np.nan)), percent(1 / 3)]
    table = TextTable("Figures", ["Case", "Views", "AUC", "Share"], [cells])
    for name in ("t.csv", "t.xlsx"):
        save(tmp_path / name, table, [])
    header, row = (tmp_path / "t.csv").read_text("utf-8-sig").splitlines()
    assert header == 'Case,Views,AUC,"AUC, low","AUC, high",Share'
    assert row == f"007,12345,{2 / 3},{-1 / 7},,{1 / 3}"
    written = load_workbook(tmp_path / "t.xlsx").active[4]
    assert [cell.value for cell in written] == pytest.approx(
        ["007", 12345, 2 / 3, -1 / 7, None, 1 / 3], abs=1e-15
    )
    assert [written[2].number_format, written[5].number_format] == ["0.000", "0 %"]


def test_a_repeat_compares_the_numbers_and_allows_new_keys_and_words():
    before = {"auc": [0.8, None], "notes": ["Old words."], "reason": "old"}
    assert same_numbers(before, {"auc": [0.8 + 1e-12, None], "notes": [], "reason": "new", "more": 1})
    for auc in ([0.81, None], [0.8, 0.1], [0.8], None):
        assert not same_numbers(before, before | {"auc": auc})
