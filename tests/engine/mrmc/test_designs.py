"""Multi-reader tables come in other programs' layouts, with readers who stopped and patients who recur."""

from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import pytest

import sonocadx
from sonocadx.engine.stats.delong import auc_measure, mean_roc, roc_curve

INPUTS = Path(__file__).parents[2] / "inputs"
DESIGNS = INPUTS / "mrmc-designs"


def numbers(document):
    return {key: value for key, value in document.items() if key != "notes"}


def test_a_reader_who_stopped_early_is_left_out_and_not_the_cases(cli):
    found = cli.json("mrmc", DESIGNS / "dropout.csv")
    assert numbers(found) == numbers(cli.json("mrmc", DESIGNS / "five_readers.csv"))
    assert found["notes"] == ["Left out 1 reader who scored too few of the cases: R6."]


def test_other_programs_layouts_give_one_result(cli, tmp_path):
    table = pd.read_csv(DESIGNS / "rjafroc_headings.csv")
    table.set_axis(["case", "label", "reader", "modality", "score"], axis=1).to_csv(
        tmp_path / "own.csv", index=False
    )
    wanted = numbers(cli.json("mrmc", tmp_path / "own.csv"))
    rows = (DESIGNS / "study.imrmc").read_text().partition("BEGIN DATA:")[2]
    (tmp_path / "imrmc.csv").write_text(f"readerID,caseID,modalityID,score{rows}")
    book = openpyxl.Workbook()
    for reader, own in table.groupby("reader"):
        sheet = book.create_sheet(reader)
        for row in [
            ["Case ID", "Pathology", "Modality", "Score"],
            *own.drop(columns="reader").values.tolist(),
        ]:
            sheet.append(row)
    book.save(tmp_path / "sheets.xlsx")
    for path in (
        DESIGNS / "rjafroc_headings.csv",
        DESIGNS / "study.imrmc",
        tmp_path / "imrmc.csv",
        tmp_path / "sheets.xlsx",
    ):
        assert numbers(cli.json("mrmc", path)) == wanted, path
    (tmp_path / "empty.imrmc").write_text("N0: 1\n")
    assert "no rows follow a line 'BEGIN DATA:'" in cli.refusal("mrmc", tmp_path / "empty.imrmc")


def test_a_cell_shown_as_60_per_cent_is_60(cli):
    shown, typed = (
        cli.json("mrmc", INPUTS / "percent-cells" / name, "--threshold", 50)
        for name in ("mrmc.xlsx", "mrmc.csv")
    )
    assert numbers(shown) == numbers(typed)
    assert shown["decisions"]["better"] + shown["decisions"]["worse"] == 4


def test_copies_of_a_patients_lesion_do_not_narrow_the_interval(tmp_path):
    table = pd.read_csv(DESIGNS / "five_readers.csv")
    copies = pd.concat([table.assign(patient=table["case"], case=table["case"] + copy) for copy in "abc"])
    copies.to_csv(tmp_path / "copies.csv", index=False)
    once, thrice = (
        sonocadx.mrmc(path, threshold=0.5).json
        for path in (DESIGNS / "five_readers.csv", tmp_path / "copies.csv")
    )
    assert thrice["difference"] == pytest.approx(once["difference"])
    assert thrice["modalities"][0]["auc"] == pytest.approx(once["modalities"][0]["auc"])
    assert thrice["decisions"]["sensitivity"]["gain"] == pytest.approx(
        once["decisions"]["sensitivity"]["gain"]
    )


def test_a_subgroup_has_the_result_of_its_cases_alone(cli, tmp_path):
    table = pd.read_csv(DESIGNS / "five_readers.csv")
    table["site"] = np.where(table["case"].str[1:].astype(int) % 2, "odd", "even")
    table.to_csv(tmp_path / "sites.csv", index=False)
    table[table["site"] == "odd"].to_csv(tmp_path / "odd.csv", index=False)
    alone = cli.json("mrmc", tmp_path / "odd.csv")
    _, odd = cli.json("mrmc", tmp_path / "sites.csv", "--by", "site")["subgroups"]
    assert (odd["level"], odd["lesions"], odd["p"]) == ("odd", 20, pytest.approx(alone["p"]))
    assert numbers(cli.json("mrmc", tmp_path / "sites.csv", "--where", "site=odd")) == numbers(alone)
    benign, _ = cli.json("mrmc", tmp_path / "sites.csv", "--by", "pathology")["subgroups"]
    assert benign["difference"]["reason"] == "it takes benign and malignant cases"


def test_the_mean_curve_has_the_mean_of_the_readers_areas():
    malignant = np.arange(30) % 3 == 0
    scores = (np.random.default_rng(0).normal(size=(4, 30)) + malignant).round(1)
    x, y = mean_roc([roc_curve(reader, malignant) for reader in scores])
    assert np.trapezoid(y, x) == pytest.approx(
        np.mean([auc_measure(reader, malignant).value for reader in scores])
    )
