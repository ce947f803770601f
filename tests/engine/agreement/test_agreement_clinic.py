"""Agreement holds on what a clinic brings: few descriptors, categories alone, recurring patients, sites."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import cohen_kappa_score, roc_auc_score

import sonocadx
from sonocadx.engine.cohort.summary import age_test
from sonocadx.engine.study.records import Pathology, Truth

INPUTS = Path(__file__).parents[2] / "inputs"
REFERENCE = Path(__file__).parents[2] / "reference"


@pytest.fixture(scope="module")
def table():
    """Two readers read twice, with calipers, at two sites."""
    ratings = pd.read_csv(REFERENCE / "ratings_multi.csv").query("reader in ('r1', 'r2')")
    truth = pd.read_csv(REFERENCE / "truth_multi.csv")
    rng = np.random.default_rng(0)
    truth["site"], truth["true_size"] = (
        np.where(truth.index % 3, "North", "South"),
        rng.uniform(5, 30, len(truth)),
    )
    joined = ratings.merge(truth, on="case")
    joined["size_mm"] = (joined.pop("true_size") + rng.normal(0, 1, len(joined))).round(1)
    return joined


@pytest.fixture
def analysed(tmp_path):
    def analyse(frame, **settings):
        frame.to_csv(tmp_path / "ratings.csv", index=False)
        return sonocadx.agreement(tmp_path / "ratings.csv", **settings)

    return analyse


def test_one_descriptor_has_its_true_auc_and_the_papers_is_explained(cli):
    path = INPUTS / "auc-zero" / "orientation.csv"
    (reading,) = cli.json("agreement", path)["readings"]
    rows = pd.read_csv(path)
    wanted = roc_auc_score(rows["label"] == "malignant", rows["orientation"] == "not parallel")
    assert reading["auc_pairs"]["value"] == pytest.approx(wanted) == pytest.approx(0.70)
    assert reading["auc"]["value"] == pytest.approx(0.45)
    assert (
        "AUC was 0.700. That is the leave-pair-out AUC; the paper's leave-one-out AUC is up to 0.25 lower"
        in cli.text("agreement", path)
    )


@pytest.mark.parametrize("name", ["same.csv", "cannot-assess.csv"])
def test_answers_that_are_all_alike_have_no_auc_of_zero(cli, name):
    for reading in cli.json("agreement", INPUTS / "auc-zero" / name)["readings"]:
        assert (reading["auc"]["value"], reading["auc"]["reason"]) == (None, "no descriptor varies")
        assert reading["auc_pairs"]["value"] == 0.5
        assert set(reading["auc_on_each"]) == {None}


@pytest.mark.parametrize(
    ("name", "scale"),
    [
        ("only.csv", "2 3 4a 4b 4c 5"),
        ("plain4.csv", "2 3 4 5"),
        ("category1.csv", "1 2 3 4a 4b 4c 5"),
    ],
)
def test_categories_agree_on_the_scale_that_was_used(cli, name, scale):
    path = INPUTS / "ratings-birads-only" / name
    (pair,) = cli.json("agreement", path)["pairs"]
    first, second = (
        pd.read_csv(path, dtype=str).pivot(index="case", columns="reader", values="birads").T.values
    )
    assert pair["confusion"]["birads"]["terms"] == scale.split()
    for key, weights in (("unweighted", None), ("linear", "linear"), ("quadratic", "quadratic")):
        wanted = cohen_kappa_score(first, second, labels=scale.split(), weights=weights)
        assert pair["category_kappa"][key]["value"] == pytest.approx(wanted)
    if name == "only.csv":
        assert "Agreement on the category was slight between readers (κ 0.14)." in cli.text("agreement", path)


def test_the_mean_kappa_is_that_of_the_pairs(analysed, table):
    found = analysed(table).json
    for kind, same in (("within_readers", True), ("between_readers", False)):
        pairs = [
            pair for pair in found["pairs"] if (pair["first"]["reader"] == pair["second"]["reader"]) == same
        ]
        mean = found["mean_kappa"][kind]["shape"]
        assert (mean["pairs"], mean["value"]) == (
            len(pairs),
            pytest.approx(np.mean([pair["kappa"]["shape"]["value"] for pair in pairs])),
        )
        assert mean["low"] < mean["value"] < mean["high"]


def test_the_consensus_stands_beside_the_readers_but_in_no_mean(analysed, table):
    final = table.query("reader == 'r1' and session == 1").assign(reader="Consensus", session="final")
    with_it, without = analysed(pd.concat([table, final])).json, analysed(table).json
    assert (len(with_it["pairs"]), with_it["readings"][-1]["role"]) == (10, "consensus")
    assert (with_it["mean_kappa"], with_it["icc"]) == (without["mean_kappa"], without["icc"])


def test_copies_of_a_patients_lesion_narrow_no_interval(analysed, table):
    copies = pd.concat([table.assign(patient=table["case"], case=table["case"] + copy) for copy in "abc"])
    once, thrice = analysed(table).json, analysed(copies).json

    def widths(found):
        pair, reading = found["pairs"][0], found["readings"][0]
        estimates = [*pair["kappa"].values(), *pair["category_kappa"].values(), found["size_icc"][0]["icc"]]
        estimates += [
            reading["auc_pairs"],
            reading["own_auc"]["category"],
            found["mean_kappa"]["between_readers"]["overall"],
        ]
        return [estimate["high"] - estimate["low"] for estimate in estimates]

    assert widths(thrice) == pytest.approx(
        widths(once), rel=0.3
    )  # Taken as independent, they would be 42 % narrower.
    assert thrice["pairs"][0]["kappa"]["overall"] == pytest.approx(once["pairs"][0]["kappa"]["overall"])


def test_caliper_measurements_have_limits_of_agreement_and_an_icc(analysed, table):
    result = analysed(table)
    sizes = table.query("reader == 'r1'").pivot(index="case", columns="session", values="size_mm").values
    differences = sizes[:, 0] - sizes[:, 1]
    bias, reach = differences.mean(), 1.959964 * differences.std(ddof=1)
    assert result.json["pairs"][0]["size_mm"] == pytest.approx(
        {"n": len(sizes), "bias": bias, "low": bias - reach, "high": bias + reach}
    )
    cases, error = 2 * sizes.mean(axis=1).var(ddof=1), differences.var(ddof=1) / 2
    wanted = (cases - error) / (cases + error + bias**2 - 2 * error / len(sizes))
    assert result.json["size_icc"][0]["icc"]["value"] == pytest.approx(wanted)
    assert "Measured sizes, r1 S1 vs S2" in result.figures


def test_a_subgroup_has_its_own_kappa_and_the_whole_studys_classifier(analysed, table):
    found, alone = analysed(table, by="site").json, analysed(table, where="site=South").json
    _, south = found["subgroups"]
    lesions = table.query("site == 'South'").drop_duplicates("case").set_index("case")["label"] == "malignant"
    assert (south["variable"], south["level"], south["lesions"], south["malignant"]) == (
        "site",
        "South",
        len(lesions),
        lesions.sum(),
    )
    assert (south["pairs"][0]["kappa"], south["mean_kappa"]) == (
        alone["pairs"][0]["kappa"],
        alone["mean_kappa"],
    )
    probabilities = pd.Series(found["readings"][0]["probability"], found["cases"])[lesions.index]
    assert south["readings"][0]["auc"]["value"] == pytest.approx(roc_auc_score(lesions, probabilities))
    assert found["subgroup_tests"][0]["measure"] == "Overall κ within a reader"


def test_a_projects_result_opens_whole_and_repeats(cli, small_demo):
    made = cli.json("agreement", small_demo, "--by", "age")
    study = sonocadx.open_project(small_demo)
    assert study.result("latest").json == made
    assert "the same" in cli.text("runs", small_demo, "--repeat", "latest")


def test_two_hundred_readings_are_the_limit(cli, tmp_path):
    rows = [f"a,r{reader},oval" for reader in range(201)]
    (tmp_path / "many.csv").write_text("\n".join(["case,reader,shape", *rows]))
    assert "there are 201 readings, and the limit is 200" in cli.refusal("agreement", tmp_path / "many.csv")


def test_a_patients_age_counts_once():
    pathologies = [Pathology.MALIGNANT, Pathology.BENIGN] * 3
    truth = list(map(Truth, pathologies, [60, 41, 72, 50, 55, 38]))
    assert age_test(truth * 3, list("abcdef" * 3)) == age_test(truth)
