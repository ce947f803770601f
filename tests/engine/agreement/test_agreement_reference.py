"""This checks every value that established statistics packages give for the reference tables."""

import csv
import json
from functools import cache
from pathlib import Path

import numpy as np
import pytest

from sonocadx.engine.agreement.run import Settings, study_agreement
from sonocadx.engine.cohort.summary import age_test
from sonocadx.engine.core.jobs import finish
from sonocadx.engine.stats.delong import compare_aucs
from sonocadx.engine.stats.proportions import clopper_pearson
from sonocadx.engine.stats.repeatability import mean_and_sd
from sonocadx.engine.tables.scores import read_scores

REFERENCE = Path(__file__).parents[2] / "reference"
INTERVAL = ("ci_low", "ci_high")


def records(name, key):
    found = json.loads((REFERENCE / f"{name}.json").read_text())[key]
    assert found
    return found


@cache
def study(file):
    ratings, truth = (REFERENCE / f"{kind}_{file.split('_')[1]}" for kind in ("ratings", "truth"))
    return finish(study_agreement(ratings, Settings(truth=str(truth)))).overall


def reading(file, reader, session):
    return study(file).answers.readings.index((reader, str(session)))


def pair(file, a, b):
    wanted = reading(file, *a.split(":")), reading(file, *b.split(":"))
    return next(found for found in study(file).pairs if (found.first, found.second) == wanted)


def check(record, keys, values, tolerance=1e-6):
    expected = np.array([record[key] for key in keys], float)
    assert list(values) == pytest.approx(expected.tolist(), abs=tolerance, nan_ok=True), record


def test_kappa_and_its_companions():
    for record in records("agreement", "pairs"):
        found = pair(record["file"], record["a"], record["b"]).kappa.questions[record["descriptor"]]
        keys = ["n", "kappa", *INTERVAL, "se", "percent_agreement", "pabak", "ac1"]
        check(record, keys, [found.n, *found.kappa[:4], 100 * found.observed, found.pabak, found.ac1])
        assert bool(found.kappa.reason) == (record["kappa"] is None)


def test_pooled_kappa():
    for record in records("agreement", "overall"):
        kappa = pair(record["file"], record["a"], record["b"]).kappa
        check(record, ["pooled_kappa", "percent_agreement"], [kappa.overall.value, 100 * kappa.observed])
        assert kappa.overall.low < kappa.overall.value < kappa.overall.high
        parts = [found for name, found in kappa.questions.items() if name != "birads"]
        mean = np.nanmean([part.kappa.value for part in parts])
        check(record, ["n", "mean_kappa"], [sum(part.n for part in parts), mean])


def test_weighted_kappa():
    for record in records("agreement", "weighted"):
        measure = pair(record["file"], record["a"], record["b"]).kappa.weighted[record["weights"]]
        check(record, ["kappa", *INTERVAL, "se"], measure[:4])


def test_fleiss_and_krippendorff():
    for record in records("agreement", "multi_reader"):
        title = "r1, all sessions" if record["session"] == "all" else f"S{record['session']}, all readers"
        (group,) = (group for group in study(record["file"]).groups if group.title == title)
        found = group.kappas[record["descriptor"]]
        keys = ["complete_cases", "fleiss_kappa", "krippendorff_alpha"]
        check(record, keys, [found.complete, found.fleiss.value, found.alpha.value])


def bayes(record):
    at = reading(record["file"], record["reader"], record["session"])
    return study(record["file"]).diagnoses[at].bayes[record["age"]]


def test_probabilities():
    for record in records("bayes", "probabilities"):
        rows = csv.DictReader((REFERENCE / record["file"]).read_text().splitlines())
        ours = dict(zip(study(record["file"]).answers.cases, bayes(record).values, strict=True))
        in_order = [ours[case] for case in dict.fromkeys(row["case"] for row in rows)]
        assert in_order == pytest.approx(record["probability"], abs=1e-6)


def test_aucs_of_the_classifier():
    for record in records("bayes", "auc"):
        check(record, ["auc", *INTERVAL, "se"], bayes(record).auc[:4])
    for record in records("bayes", "paired"):
        found = pair(record["file"], *(f"{record['reader']}:{record[side]}" for side in "ab"))
        test = found.contrasts[record["age"]].delong
        check(record, ["difference", "z", "p"], [test.difference.value, test.z, test.p])


def test_six_iccs():
    for record in records("bayes", "icc"):
        (group,) = (group for group in study(record["file"]).groups if group.reader == record["reader"])
        measure = group.icc[record["age"]].forms[record["form"]]
        check(record, ["icc"], measure[:1])
        check(record, INTERVAL, measure[1:3], 1e-4)


def test_roc_command(cli):
    documents = {file: cli.json("roc", REFERENCE / file) for file in ("scores.csv", "scores_small.csv")}
    for record in records("roc", "single"):
        found = documents[record["file"]]["scores"][record["score"]]
        check(record, ["auc", *INTERVAL, "se"], [found[key] for key in ("value", "low", "high", "se")])
    for record in records("roc", "paired"):
        tests = {(test["first"], test["second"]): test for test in documents[record["file"]]["comparisons"]}
        found = tests[record["a"], record["b"]]
        check(record, ["difference", "p"], [found["difference"], found["p"]])
        columns, malignant, *_ = read_scores(REFERENCE / record["file"])
        check(record, ["z"], [compare_aucs(columns[record["a"]], columns[record["b"]], malignant).z])


def test_binomial_intervals():
    for record in records("roc", "single") + records("roc", "paper"):
        check(record, ["exact_low", "exact_high"], clopper_pearson(record["k"], record["n"]))
    for record in records("roc", "paper"):
        limits = clopper_pearson(record["auc"] * record["n"], record["n"])
        check(record, ["unrounded_low", "unrounded_high"], limits)
        check(record, ["printed_low", "printed_high"], limits, 0.001)


def test_cohort():
    for record in records("cohort", "groups"):
        answers = study(record["file"]).answers
        ages = answers.age[getattr(answers, record["label"].replace("all", "verified"))]
        check(record, ["n", "mean", "sd"], [len(ages), *mean_and_sd(ages)])
    for record in records("cohort", "tests"):
        if record["test"] == "welch":
            test = age_test(study(record["file"]).answers.truth)
            check(record, ["difference", *INTERVAL, "t", "df"], [*test.difference[:3], test.t, test.df])
            assert test.p == pytest.approx(record["p"], rel=1e-6, abs=0)
