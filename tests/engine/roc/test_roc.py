"""The `roc` command takes scores as a clinic keeps them."""

import csv
from pathlib import Path

import numpy as np
import openpyxl
import pytest
from sklearn.metrics import roc_auc_score

import sonocadx

INPUTS = Path(__file__).parents[2] / "inputs"


def test_categories_0_and_6_are_no_assessment(cli):
    found, clean = (
        cli.json("roc", INPUTS / "roc-birads-0" / name) for name in ("scores.csv", "without_0.csv")
    )
    assert found["scores"] == clean["scores"]
    assert found["scores"]["birads"]["value"] == pytest.approx(0.990, abs=5e-4)
    assert any("4 answers of category 0 or 6" in note for note in found["notes"])


def test_a_category_is_read_however_it_is_typed(cli, tmp_path):
    prefixed = INPUTS / "roc-birads-0" / "prefixed.csv"
    plain = tmp_path / "plain.csv"
    plain.write_text(prefixed.read_text().replace("BI-RADS ", ""))
    assert cli.json("roc", prefixed) == cli.json("roc", plain)
    plain.write_text(
        "case,label,Dr A\na,benign,I\nb,benign,IVb\nc,malignant,IVa\nd,malignant,V\ne,malignant,VI"
    )
    assert cli.json("roc", plain)["scores"]["Dr A"]["value"] == 0.75


def test_copies_of_a_patients_lesion_do_not_narrow_the_interval(cli):
    once, thrice = (
        cli.json("roc", INPUTS / "clustered-patients" / f"{name}_each.csv") for name in ("one", "three")
    )
    assert once["scores"]["score"]["se"] == pytest.approx(0.085, abs=5e-4)
    assert thrice["scores"]["score"] == pytest.approx(once["scores"]["score"], abs=0.002)
    assert thrice["notes"] == [
        "The 120 lesions are of 40 patients, so intervals and tests take the patient as the unit."
    ]


def test_a_clinics_workbook_is_read_with_the_shared_vocabulary(cli, tmp_path):
    book = openpyxl.Workbook()
    old = book.create_sheet("old")
    old.sheet_state = "hidden"
    rows = [["No", "Case ID", "Pathology", "Scan date", "Notes", "Model"]]
    rows += [
        [at, f"c{at}", at > 1, f"2024-01-0{at + 1}", "seen 2x", score]
        for at, score in enumerate([1, 3, 2, 4])
    ]
    for row in rows:
        book.active.append(row)
        old.append(row)
    book.save(tmp_path / "scores.xlsx")
    found = cli.json("roc", tmp_path / "scores.xlsx")
    assert {name: auc["value"] for name, auc in found["scores"].items()} == {"Model": 0.75}


@pytest.fixture
def sites(tmp_path):
    rng = np.random.default_rng(0)
    malignant, north, size = np.arange(90) % 3 == 0, np.arange(90) < 50, rng.integers(4, 30, 90)
    score = rng.normal(size=90) + malignant * np.where(north, 2, 0.3)
    with (tmp_path / "sites.csv").open("w", newline="") as file:
        csv.writer(file).writerows(
            [
                ["case", "label", "Hospital", "size", "score"],
                *zip(
                    range(90),
                    np.where(malignant, "M", "B"),
                    np.where(north, "North", "South"),
                    size,
                    score,
                    strict=True,
                ),
            ]
        )
    return tmp_path / "sites.csv", malignant, north, size, score


def test_any_column_filters_the_cases_or_breaks_them_down(cli, sites):
    path, malignant, north, size, score = sites
    found = cli.json("roc", path, "--by", "site")
    for subgroup, level, members in zip(found["subgroups"], ("North", "South"), (north, ~north), strict=True):
        counts = "site", level, members.sum(), malignant[members].sum()
        assert (subgroup["variable"], subgroup["level"], subgroup["lesions"], subgroup["malignant"]) == counts
        assert subgroup["scores"]["score"]["value"] == pytest.approx(
            roc_auc_score(malignant[members], score[members])
        )
    assert found["subgroup_tests"][-1]["p"] < 0.05
    small = sonocadx.roc(path, where="hospital=north and size<20", by="size")
    kept = north & (size < 20)
    assert list(small.json["scores"]) == ["score"]
    assert small.json["scores"]["score"]["value"] == pytest.approx(
        roc_auc_score(malignant[kept], score[kept])
    )
    assert [subgroup["level"] for subgroup in small.json["subgroups"]] == ["under 10 mm", "10 to under 20 mm"]
    assert small.figures == ["ROC curves", "Results by size"]
    assert "there is no column 'scanner'" in cli.refusal("roc", path, "--by", "scanner")
    assert "fits the filter" in cli.refusal("roc", path, "--where", "size>99")
