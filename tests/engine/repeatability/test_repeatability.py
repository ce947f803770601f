import json
from contextlib import closing

import numpy as np
import pytest
from support.shapes import write

from sonocadx.engine.core.jobs import finish
from sonocadx.engine.repeatability.bootstrap import Bootstrap
from sonocadx.engine.repeatability.json import repeatability_document
from sonocadx.engine.repeatability.results import summarise
from sonocadx.engine.repeatability.run import study_repeatability
from sonocadx.engine.storage.project import Project
from sonocadx.engine.study.runs import Protocol, Settings
from sonocadx.engine.tables.features import read_features


@pytest.fixture(scope="module")
def expected(reference):
    return json.loads((reference / "bootstrap.json").read_text())


def table_of(path, rows, header="case,label,a,b"):
    return write(path / "features.csv", "\n".join([header, *(",".join(map(str, row)) for row in rows)]))


def cases(benign, malignant):
    labels = ["benign"] * benign + ["malignant"] * malignant
    return [[f"c{n}", label, np.sin(n) + (n >= benign), np.cos(3 * n)] for n, label in enumerate(labels)]


@pytest.mark.parametrize("place", range(2))
def test_supplied_resamples_give_the_reference_values(cli, reference, expected, place):
    known = expected["explicit"][place]
    features, resamples = reference / known["features"], reference / known["resamples"]
    (protocol,) = cli.json("repeatability", features, "--resamples", resamples, "--classifiers", "lda")[
        "protocols"
    ]
    lda = protocol["classifiers"]["lda"]
    limits = np.percentile(known["auc_632plus"], [2.5, 97.5])
    assert protocol["iterations"] == len(known["auc_oob"])
    assert list(lda["auc"].values()) == pytest.approx([known["mean_auc_632plus"], *limits], abs=1e-8)
    for ours, theirs in (
        ("test_auc", "mean_auc_oob"),
        ("mean_sigma", "mean_sigma"),
        ("output_range", "range"),
    ):
        assert lda[ours] == pytest.approx(known[theirs], abs=1e-8)
    for ours, theirs in (("mean", "case_mean"), ("sigma", "case_sd"), ("tests", "case_times_oob")):
        assert [case[ours] for case in lda["cases"]] == pytest.approx(known[theirs], abs=1e-8)


@pytest.mark.parametrize("seed", [0, 20261225])
@pytest.mark.parametrize("file", ["features_large.csv", "features_null.csv"])
def test_lda_lies_in_the_reference_bands(cli, reference, expected, file, seed):
    bands = [
        band for band in expected["lda_bands"] if band["file"] == file and "inbag" not in band["quantity"]
    ]
    flags = dict.fromkeys(f"--protocol={band['n']}:{band['iterations']}" for band in bands)
    result = cli.json("repeatability", reference / file, "--classifiers=lda", f"--seed={seed}", *flags)
    by_n = {protocol["n"]: protocol["classifiers"]["lda"] for protocol in result["protocols"]}
    assert bands
    for band in bands:
        lda = by_n[band["n"]]
        ours = {
            "auc_oob": lda["test_auc"],
            "auc_632plus": lda["auc"]["value"],
            "auc_632plus_p025": lda["auc"]["low"],
            "auc_632plus_p975": lda["auc"]["high"],
            "range": lda["output_range"],
            "sigma_over_range": lda["mean_sigma"] / lda["output_range"],
        } | lda
        assert band["low"] <= ours[band["quantity"]] <= band["high"], band


@pytest.mark.parametrize("place", range(3))
def test_the_network_lies_in_its_band(cli, reference, expected, place):
    band = expected["net_bands"][place]
    path = reference / band["file"]
    protocol = f"{len(read_features(path).cases)}:{band['iterations']}"
    (result,) = cli.json("repeatability", path, "--classifiers=bnn", "--protocol", protocol)["protocols"]
    net = result["classifiers"]["bnn"]
    ours = {"auc_oob": net["test_auc"], "sigma_over_range": net["mean_sigma"] / net["output_range"]}
    assert band["low"] <= ours[band["quantity"]] <= band["high"]


def test_thresholds_and_crossings_match_a_plain_loop(reference):
    settings = Settings(("lda",), (Protocol(120, 101),), sensitivity=0.8)
    results = finish(study_repeatability(settings, features=reference / "features_small.csv"))
    (part,), lda = results.run.iterations, results.protocols[0].classifiers["lda"]
    ends = np.cumsum(part.test_sizes)[:-1]
    sets = list(zip(np.split(part.trials["lda"].outputs, ends), np.split(part.tested, ends), strict=True))
    cancers = [outputs[results.run.table.malignant[tested]] for outputs, tested in sets]
    benign = [outputs[~results.run.table.malignant[tested]] for outputs, tested in sets]
    threshold = np.median([max(t for t in scores if np.mean(scores >= t) >= 0.8) for scores in cancers])
    assert lda.at_sensitivity.threshold.value == lda.decision_threshold == threshold
    for ours, shares in (
        (lda.at_sensitivity.held.sensitivity, [np.mean(scores >= threshold) for scores in cancers]),
        (lda.at_sensitivity.held.specificity, [np.mean(scores < threshold) for scores in benign]),
    ):
        assert ours == pytest.approx(np.percentile(shares, [50, 2.5, 97.5]))
    specific = np.median([min(t for t in scores if np.mean(scores <= t) >= 0.9) for scores in benign])
    assert lda.at_specificity.threshold.value == pytest.approx(specific)
    case = int(np.argmax(lda.crossing))
    above = np.mean([outputs[tested == case][0] >= threshold for outputs, tested in sets if case in tested])
    assert lda.crossing[case] == pytest.approx(min(above, 1 - above))


def test_results_depend_on_the_seed_and_on_nothing_else(cli, reference):
    def run(*flags):
        return cli.json("repeatability", reference / "features_small.csv", "--protocol=60:300", *flags)

    single = run("--jobs=1")
    assert single == run("--jobs=3")
    assert single["protocols"] != run("--seed=1")["protocols"]
    for name, result in single["protocols"][0]["classifiers"].items():
        assert run("--classifiers", name)["protocols"][0]["classifiers"][name] == result


def test_the_default_is_the_papers_four_protocols(cli, reference):
    protocols = cli.json("repeatability", reference / "features_small.csv")["protocols"]
    assert [(protocol["n"], protocol["iterations"]) for protocol in protocols] == [
        (120, 1000),
        (120, 500),
        (60, 1000),
        (24, 2500),
    ]
    lda, net = protocols[0]["classifiers"].values()
    assert protocols[0]["difference"]["value"] == pytest.approx(lda["auc"]["value"] - net["auc"]["value"])
    assert {protocol["classifiers"]["lda"]["output_range"] for protocol in protocols} == {lda["output_range"]}


def test_draws_keep_the_prevalence_or_take_the_one_asked_for(reference):
    table, protocol = read_features(reference / "features_small.csv"), Protocol(60, 20)
    for prevalence, cancers in ((None, 20), (0.5, 30)):
        settings = Settings(("lda",), (protocol,), training_prevalence=prevalence)
        counts = Bootstrap(table, settings).draw(protocol, slice(0, 20))
        assert set(np.sum(counts[:, table.malignant] >= 0, axis=1)) == {20}
        assert set(counts[:, table.malignant].clip(0).sum(axis=1)) == {cancers}
        assert set(counts.clip(0).sum(axis=1)) == {60}


def test_a_patients_lesions_stay_on_one_side(tmp_path):
    rows = [[*row, f"p{n // 2}"] for n, row in enumerate(cases(21, 19))]
    table, protocol = read_features(table_of(tmp_path, rows, "case,label,a,b,patient")), Protocol(30, 50)
    counts = Bootstrap(table, Settings(("lda",), (protocol,), by_patient=True)).draw(protocol, slice(0, 50))
    np.testing.assert_array_equal(counts[:, ::2], counts[:, 1::2])
    assert set(np.sum(counts >= 0, axis=1)) == {30}


@pytest.mark.parametrize(
    ("rows", "flags", "message"),
    [
        (cases(20, 0), [], "only one class: all cases are benign"),
        (cases(20, 3), [], "Too few cases: 3 malignant and 20 benign"),
        ([[*row[:3], 7] for row in cases(9, 9)], [], "'b' is constant (7 in every view)"),
        ([[*row[:3], 2 * row[2] + 1] for row in cases(9, 9)], [], "'b' follows exactly"),
        (cases(9, 9), ["--protocol=19:10"], "needs more cases than the 18"),
        (cases(9, 9), ["--protocol=6:10"], "3 malignant cases, too few"),
        (cases(9, 9), ["--protocol=18"], "not cases:iterations"),
        (cases(9, 9), ["--protocol=18:1"], "from 2 to"),
        (cases(20, 20), ["--protocol=40:1000000", "--protocol=30:10"], "past the limit"),
        (cases(9, 9), ["--classifiers=knn"], "no classifier 'knn'"),
        (cases(9, 9), ["--sensitivity=90"], "fraction from 0.01 to 1"),
        (cases(9, 9), ["--jobs=0"], "--jobs"),
    ],
)
def test_what_cannot_be_run_is_explained(cli, tmp_path, rows, flags, message):
    assert message in cli.refusal("repeatability", table_of(tmp_path, rows), *flags)


def test_a_small_study_says_what_it_left_out(cli, tmp_path):
    result = cli.json("repeatability", table_of(tmp_path, [*cases(12, 5), ["x", "unknown", 1, 2]]))
    assert [protocol["n"] for protocol in result["protocols"]] == [17, 17]
    assert result["left_out"] == [{"reason": "unknown pathology", "cases": 1}]
    assert "n = 8, I = 1000 was left out" in cli.err
    assert "with no AUC, as a class was missing" in cli.err


def test_a_case_that_was_never_tested_is_null_not_zero(cli, tmp_path):
    flags = table_of(tmp_path, cases(15, 15)), "--protocol=30:2"
    found = cli.json("repeatability", *flags)["protocols"][0]["classifiers"]["lda"]["cases"]
    assert {(case["mean"], case["sigma"]) for case in found if case["tests"] == 0} == {(None, None)}
    assert {case["sigma"] for case in found if case["tests"] == 1} == {None}
    assert "nan" not in cli.text("repeatability", *flags).replace("malignant", "")


def test_a_stored_run_reopens_as_it_was(cli, small_demo):
    printed = cli.json("repeatability", small_demo, "--protocol=30:40", "--seed=5", "--threshold=bnn=0.4")
    with closing(Project(small_demo)) as project:
        (id_,) = project.run_ids()
        run = project.load_run(id_)
    assert json.loads(json.dumps(repeatability_document(summarise(run)))) == printed
    assert printed["simulated"]
    assert run.settings == Settings(protocols=(Protocol(30, 40),), seed=5, thresholds={"bnn": 0.4})
    assert run.info.inputs_hash == run.table.digest()


def test_exported_features_give_the_projects_result(cli, small_demo, tmp_path):
    cli.text("features", small_demo, "--out", tmp_path / "f.csv")
    from_project, from_table = (
        cli.json("repeatability", source, "--protocol=30:20") for source in (small_demo, tmp_path / "f.csv")
    )
    assert from_table["protocols"] == from_project["protocols"]
    assert from_table["simulated"]


def test_a_cancelled_run_shows_results_but_stores_none(small_demo):
    with closing(Project(small_demo)) as project:
        with closing(study_repeatability(Settings(), project, live=True)) as job:
            partial = next(progress.partial for progress in job if progress.partial)
        assert not partial.complete
        assert project.run_ids() == []


def test_a_project_in_use_is_analysed_but_not_changed(cli, small_demo):
    with closing(Project(small_demo)) as project:
        cli.text("repeatability", small_demo, "--protocol=30:10")
        assert "not stored, because it is in use by" in cli.err
        assert project.run_ids() == []
