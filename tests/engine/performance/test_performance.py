"""The readers' performance is checked against plain counts, and against the multi-reader analysis."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from sklearn.metrics import roc_auc_score

import sonocadx
from sonocadx.engine.api.agreement import performance

SCALE = np.array(["2", "3", "4a", "4b", "4c", "5"])


@pytest.fixture(scope="module")
def table():
    """Three readers judge 60 lesions twice."""
    rng = np.random.default_rng(0)
    index = pd.MultiIndex.from_product(
        [["ann", "bo", "cy"], [1, 2], range(60)], names=["reader", "session", "case"]
    )
    rows = index.to_frame(index=False)
    rows["cancer"] = rows["case"] % 3 == 0
    seen = rng.normal(size=60)[rows["case"]] + 1.6 * rows["cancer"] + rng.normal(0, 0.7, len(rows))
    rows["step"] = np.digitize(seen, [-0.8, 0.3, 1, 1.7, 2.5])
    return rows.assign(
        birads=SCALE[rows["step"]],
        likelihood=(100 * stats.norm.cdf(seen - 1.5)).round(),
        site=rows["case"] // 30,
    )


@pytest.fixture
def file(tmp_path):
    def write(rows):
        rows.drop(columns="step").to_csv(tmp_path / "ratings.csv", index=False)
        return tmp_path / "ratings.csv"

    return write


@pytest.mark.parametrize(
    ("flags", "rule"),
    [((), "step >= 2"), (("--cut", "4C"), "step >= 4"), (("--threshold", 30), "likelihood >= 30")],
)
def test_each_readings_measures_are_its_counts(cli, table, file, flags, rule):
    found = cli.json("performance", file(table), *flags)
    for reading, (_, rows) in zip(found["readings"], table.groupby(["reader", "session"]), strict=True):
        positive, cancer = rows.eval(rule), rows["cancer"]
        wanted = [
            positive[cancer].mean(),
            (~positive)[~cancer].mean(),
            cancer[positive].mean(),
            (~cancer)[~positive].mean(),
        ]
        assert [
            reading[name]["value"] for name in ("sensitivity", "specificity", "ppv", "npv")
        ] == pytest.approx(wanted)
        assert reading["auc"]["value"] == pytest.approx(roc_auc_score(cancer, rows[rule.split()[0]]))
    calls = table.assign(positive=table.eval(rule)).pivot(
        index=["reader", "case"], columns="session", values="positive"
    )
    assert found["changed_share"]["value"] == pytest.approx((calls[1] != calls[2]).mean())
    assert found["decision_changes"][0]["missed"] == (calls[1] & ~calls[2])["ann"][::3].sum()


def test_the_mean_has_the_interval_of_the_multi_reader_analysis(table, file, tmp_path):
    found = performance(file(table), session=2).json
    table[["reader", "case", "cancer"]].assign(modality=table["session"], score=table["step"]).to_csv(
        tmp_path / "mrmc.csv", index=False
    )
    compared = sonocadx.mrmc(tmp_path / "mrmc.csv", threshold=2).json
    assert found["mean"]["auc"] == pytest.approx(compared["modalities"][1]["auc"])
    assert found["mean"]["specificity"] == pytest.approx(compared["decisions"]["specificity"]["after"])


def test_gaps_the_consensus_and_copies_of_a_lesion_leave_the_mean_honest(table, file):
    gappy = table.assign(birads=table["birads"].mask(table.index % 17 == 0, "0"))
    final = table.query("reader == 'ann' and session == 1").assign(reader="Consensus", session="final")
    once = performance(file(pd.concat([gappy, final]))).json
    counted = [reading["auc"]["value"] for reading in once["readings"] if reading["in_mean"]]
    assert (len(counted), once["mean"]["auc"]["value"]) == (3, pytest.approx(np.mean(counted)))
    copies = pd.concat(
        [gappy.assign(patient=gappy["case"], case=gappy["case"] + 100 * copy) for copy in range(3)]
    )
    thrice = performance(file(copies)).json
    for name in ("auc", "sensitivity", "ppv"):
        assert thrice["mean"][name] == pytest.approx(once["mean"][name])
    assert thrice["changed_share"] == pytest.approx(once["changed_share"])


def test_cancer_rates_prevalence_and_subgroups(table, file):
    result = performance(file(table), prevalence=0.1, by="site")
    found, first = result.json, table.query("session == 1")
    rates = {entry["category"]: entry["rate"]["value"] for entry in found["categories"]}
    assert rates == pytest.approx(first.groupby("birads")["cancer"].mean().to_dict())
    assert found["categories"][2]["atlas"] == [0.02, 0.1]
    caught, spared = (found["mean"][name]["value"] for name in ("sensitivity", "specificity"))
    assert found["mean"]["ppv"]["value"] == pytest.approx(0.1 * caught / (0.1 * caught + 0.9 * (1 - spared)))
    assert (
        found["subgroups"][1]["mean"] == performance(file(table), prevalence=0.1, where="site=1").json["mean"]
    )
    assert result.finding.startswith(
        f"Calling for biopsy at BI-RADS 4a or above, the 3 readers on average caught {100 * caught:.0f} %"
    )


def test_what_cannot_be_judged_is_refused(cli, table, file):
    undivided = table.assign(birads=table["birads"].str[0])
    assert (
        cli.json("performance", file(undivided))["mean"]["sensitivity"]
        == cli.json("performance", file(table))["mean"]["sensitivity"]
    )
    assert "undivided 4" in cli.refusal("performance", file(undivided), "--cut", "4b")
    assert "Give the pathology" in cli.refusal("performance", file(table.drop(columns="cancer")))
    shares = table.drop(columns="birads").assign(likelihood=table["likelihood"] / 100)
    assert "may be shares" in cli.refusal("performance", file(shares))
    assert "No reader has a session '7'" in cli.refusal("performance", file(table), "--session", 7)
