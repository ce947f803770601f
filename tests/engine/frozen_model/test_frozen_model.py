import csv
import json
from contextlib import closing

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image
from scipy.special import expit, logit
from scipy.stats import binomtest
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import brier_score_loss, roc_auc_score

from sonocadx.engine.core.errors import InputError
from sonocadx.engine.core.jobs import finish
from sonocadx.engine.frozen_model.ensemble import run_settings
from sonocadx.engine.frozen_model.freeze import freeze
from sonocadx.engine.frozen_model.opinion import Scorer
from sonocadx.engine.project.demo import new_simulated_image
from sonocadx.engine.render.probability import chance
from sonocadx.engine.repeatability.bootstrap import Bootstrap
from sonocadx.engine.stats.calibration import calibrate
from sonocadx.engine.storage.hdf5 import read_tree, write_tree
from sonocadx.engine.storage.model_file import read_model, write_model
from sonocadx.engine.storage.project import Project
from sonocadx.engine.study.frozen import Recipe
from sonocadx.engine.study.runs import Protocol
from sonocadx.engine.tables.features import read_features
from sonocadx.engine.tables.writing import write_csv


def normal_table(path, seed, cases, share=0.5, columns="ab", prefix="MRN"):
    """Unit normals whose means are 1.5 apart in `a`: the log-likelihood ratio is 1.5 a."""
    random = np.random.default_rng(seed)
    rows = []
    for place in range(cases):
        malignant = place < share * cases
        values = {"a": random.normal(1.5 * malignant - 0.75), "b": random.normal()}
        label = "malignant" if malignant else "benign"
        rows.append([f"{prefix}{place}", label, f"Patient{place}", *(values[name] for name in columns)])
    write_csv(path, ["case", "label", "patient", *columns], rows)
    return path


@pytest.fixture
def model_file(tmp_path):
    path = tmp_path / "m.sonomodel"
    write_model(path, finish(freeze(normal_table(tmp_path / "train.csv", 0, 200), Recipe("lda", 60))))
    return path


def test_an_opinion_is_that_of_scikit_learn_on_the_same_draws(reference):
    recipe, table = Recipe("lda", 50, seed=4), read_features(reference / "features_small.csv")
    model = finish(freeze(reference / "features_small.csv", recipe))
    cases = len(table.cases)
    counts = Bootstrap(table, run_settings(recipe, cases)).draw(Protocol(cases, 50), slice(0, 50))
    new, case_of = table.values[:2] + 0.1, np.repeat(np.arange(cases), np.diff(table.starts))
    expected = {"new": [], "seen": []}
    for drawn in counts:
        rows = np.repeat(np.arange(len(case_of)), drawn[case_of])
        labels = table.malignant[case_of[rows]]
        fit = LinearDiscriminantAnalysis().fit(table.values[rows], labels)
        means = fit.means_
        residuals = table.values[rows] - means[labels.astype(int)]
        slopes = np.linalg.solve(residuals.T @ residuals / (len(rows) - 2), means[1] - means[0])
        assert slopes == pytest.approx(fit.coef_[0], rel=0.02)
        expected["new"].append(np.mean((new - means.mean(axis=0)) @ slopes))
        if not drawn[5]:
            expected["seen"].append(np.mean((table.views_of(5) - means.mean(axis=0)) @ slopes))
    for name, views in (("new", new), ("seen", table.views_of(5))):
        opinion, scores = Scorer(model, 0.1).opinion(views), np.array(expected[name])
        assert opinion.members == pytest.approx(expit(scores + logit(0.1)))
        assert opinion[:3] == pytest.approx(expit(np.percentile(scores, [50, 2.5, 97.5]) + logit(0.1)))
        assert opinion.above == np.mean(scores >= model.thresholds.at_sensitivity)
        assert opinion.seen == ["case 6"] * (name == "seen")
    assert 5 not in [one.place for one in opinion.neighbours]


@pytest.mark.parametrize("classifier", ["lda", "bnn"])
def test_probabilities_hold_at_the_stated_prevalence(tmp_path, classifier):
    model = finish(freeze(normal_table(tmp_path / "t.csv", 1, 1000, share=0.25), Recipe(classifier, 50)))
    # Averaged, since a network is noisy at any one point. The training prevalence would be off by 1.1.
    points = np.random.default_rng(0).normal(size=(60, 1, 2))
    for prevalence in (0.05, 0.5):
        scorer = Scorer(model, prevalence)
        found = logit([scorer.opinion(point).probability for point in points])
        assert np.mean(found - 1.5 * points[:, 0, 0]) == pytest.approx(logit(prevalence), abs=0.2)
    fresh = np.random.default_rng(1).normal(size=(300, 1, 2))
    cancers, benign = (
        np.array([scorer.opinion(point).log_ratio for point in fresh + np.array([shift, 0])])
        for shift in (0.75, -0.75)
    )
    assert np.mean(cancers >= model.thresholds.at_sensitivity) == pytest.approx(0.9, abs=0.05)
    assert np.mean(benign < model.thresholds.at_specificity) == pytest.approx(0.9, abs=0.05)


def test_thresholds_are_the_repeatability_studys(reference, cli, tmp_path):
    table = reference / "features_small.csv"
    model = cli.json(
        "freeze", table, "--out", tmp_path / "m.sonomodel", "--classifier", "lda", "--members", 51
    )["model"]
    run = cli.json("repeatability", table, "--classifiers", "lda", "--protocol", f"{model['lesions']}:51")
    for name, threshold in model["thresholds"].items():
        expected = run["protocols"][0]["classifiers"]["lda"][name]["threshold"]["value"]
        assert logit(threshold) - logit(model["prevalence"]) == pytest.approx(expected, abs=1e-5)


def test_range_neighbours_and_rounding(model_file):
    model = read_model(model_file)
    scorer, values = Scorer(model), model.table.values
    far = scorer.opinion(np.array([[0.0, 0.0], [9.0, 0.0]]))
    assert far.outside == [("a", 9, values[:, 0].min(), values[:, 0].max())]
    near = scorer.opinion(values[7:8] + 0.001)
    distances = np.linalg.norm((values - values[7] - 0.001) / values.std(axis=0), axis=1)
    assert [one.place for one in near.neighbours] == np.argsort(distances)[:4].tolist()
    assert (near.seen, near.outside) == ([], [])
    assert scorer.opinion(values[7:8].round(8)).seen == ["case 8"]


def test_features_that_many_lesions_share_identify_none(tmp_path):
    rows = [[f"c{n}", "malignant" if n % 4 + n % 3 > 2 else "benign", n % 4, n % 5] for n in range(80)]
    write_csv(tmp_path / "t.csv", ["case", "label", "a", "b"], rows)
    model = finish(freeze(tmp_path / "t.csv", Recipe("lda", 50)))
    assert Scorer(model).opinion(np.array([[1.0, 2.0]])).seen == []


def test_the_file_keeps_the_model_and_no_identifier(model_file, tmp_path):
    model = finish(freeze(tmp_path / "train.csv", Recipe("lda", 60), n_jobs=1))
    read = read_model(model_file)
    assert (read.digest, read.recipe, read.provenance.inputs_hash) == (
        model.digest,
        model.recipe,
        model.provenance.inputs_hash,
    )
    stored = repr(read_tree(model_file))
    assert "MRN" not in stored
    assert "Patient" not in stored


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda tree: tree.update(model_format=2), "a newer sonocadx"),
        (lambda tree: tree.update(kind="answers"), "holds something else"),
        (lambda tree: tree.pop("drawn"), "it lacks 'drawn'"),
        (lambda tree: tree.update(weights=tree["weights"][:, 1:]), "'weights' has the wrong type or size"),
        (lambda tree: tree.update(weights=tree["weights"] * np.nan), "not a usable number"),
        (lambda tree: tree.update(starts=tree["starts"][::-1]), "a lesion has no view"),
        (lambda tree: tree.update(recipe=json.dumps({"classifier": "bnn"})), "'weights' has the wrong"),
        (lambda tree: tree.update(recipe="[" * 50_000), "not a sound model file"),
        (lambda tree: tree.update(provenance="{}"), "not a sound model file"),
    ],
)
def test_a_file_that_was_tampered_with_is_refused(model_file, cli, change, cause):
    tree = read_tree(model_file)
    change(tree)
    write_tree(model_file, tree)
    assert cause in cli.refusal("score", model_file)


def test_any_flipped_byte_is_noticed(model_file):
    content = model_file.read_bytes()

    @given(st.integers(0, len(content) - 1))
    def flip(place):
        model_file.write_bytes(content[:place] + bytes([content[place] ^ 1]) + content[place + 1 :])
        with pytest.raises(InputError, match="damaged"):
            read_model(model_file)

    flip()


def test_validation_matches_scikit_learn_and_scipy(model_file, cli, tmp_path):
    # The training set's names, for other lesions, and the columns in another order.
    found = cli.json(
        "validate", model_file, normal_table(tmp_path / "new.csv", 1, 300, 0.3, "ba"), "--prevalence", 0.3
    )
    p = np.array([one["probability"]["value"] for one in found["cases"]])
    y = np.array([one["label"] == "malignant" for one in found["cases"]])
    assert found["in_training_set"] == 0
    assert found["auc"]["value"] == pytest.approx(roc_auc_score(y, p))
    assert found["auc"]["low"] < 0.856 < found["auc"]["high"]
    calibration = found["calibration"]
    assert calibration["brier"]["value"] == pytest.approx(brier_score_loss(y, p))
    slope = LogisticRegression(C=1e12, tol=1e-10).fit(logit(p)[:, None], y).coef_[0, 0]
    assert calibration["slope"]["value"] == pytest.approx(slope, rel=1e-5)
    assert expit(logit(p) + calibration["intercept"]["value"]).sum() == pytest.approx(y.sum())
    assert [one["cases"] for one in calibration["groups"]] == [30] * 10
    for point in (found["at_sensitivity"], found["at_specificity"]):
        for name, right in (
            ("sensitivity", p[y] >= point["threshold"]),
            ("specificity", p[~y] < point["threshold"]),
        ):
            exact = binomtest(int(right.sum()), len(right)).proportion_ci()
            assert list(point[name].values()) == pytest.approx([right.mean(), *exact])


def test_calibration_matches_r():
    scores, malignant = np.array([-3, -2, -1.5, -1, 0, 0.5, 1, 2.5]), np.array([0, 0, 1, 0, 0, 1, 1, 1], bool)
    found = calibrate(scores, malignant)
    # glm(y ~ s, binomial) and glm(y ~ offset(s), binomial)
    assert (found.slope.value, found.slope.se) == pytest.approx((1.16227, 0.787157), rel=1e-4)
    assert (found.intercept.value, found.intercept.se) == pytest.approx((0.477728, 0.885146), rel=1e-4)
    assert "do not overlap" in calibrate(scores, scores > 0).slope.reason
    assert "one class" in calibrate(scores, scores > 9).intercept.reason


@given(st.integers(0, 999), st.sampled_from([0.01, 1, 30, 1e4]), st.sampled_from([0, -40, 900]))
def test_calibration_gives_a_value_or_a_reason(seed, spread, shift):
    random = np.random.default_rng(seed)
    found = calibrate(random.normal(shift, spread, 12), random.random(12) < 0.5)
    assert all(np.isfinite(one.value) != bool(one.reason) for one in found[:3])


def test_validation_says_what_it_cannot_do(model_file, cli, tmp_path):
    assert "This is not an external validation: 200 of" in cli.text(
        "validate", model_file, tmp_path / "train.csv"
    )
    benign = cli.json("validate", model_file, normal_table(tmp_path / "benign.csv", 2, 9, 0))
    assert benign["auc"] == {
        "value": None,
        "low": None,
        "high": None,
        "reason": "no malignant case has a score",
    }
    assert benign["at_sensitivity"]["specificity"]["value"] > 0
    assert "this table lacks: b." in cli.refusal(
        "validate", model_file, normal_table(tmp_path / "a.csv", 2, 9, columns="a")
    )
    assert "0.001 to 0.999, not 30" in cli.refusal(
        "validate", model_file, tmp_path / "train.csv", "--prevalence", 30
    )
    assert "not a model file" in cli.refusal("validate", tmp_path / "train.csv", tmp_path / "train.csv")
    assert "must end in .sonomodel" in cli.refusal(
        "freeze", tmp_path / "train.csv", "--out", tmp_path / "train.csv"
    )


def test_images_are_scored_and_training_images_are_recognised(small_demo, cli, tmp_path, monkeypatch):
    model = tmp_path / "demo.sonomodel"
    cli.text("freeze", small_demo, "--out", model, "--members", 60, "--set", "extended", "--select", 3)
    with closing(Project(small_demo)) as project:
        name, views = next(item for item in project.study.views_of.items() if len(item[1]) == 2)
        rows = []
        for view in views:
            Image.fromarray(project.scan(view).pixels).save(tmp_path / f"{view.id}.png")
            spacing = project.scan(view).panes[0].spacing.depth_mm
            rows.append([f"{view.id}.png", view.centre.column, view.centre.row, spacing, "again"])
    Image.fromarray(new_simulated_image(1)[0].pixels).save(tmp_path / "new.png")
    with (tmp_path / "clicks.csv").open("w", newline="") as file:
        csv.writer(file).writerows(
            [["image", "x", "y", "spacing_mm", "case"], *rows, ["new.png", 220, 150, "", ""]]
        )
    again, new = cli.json("score", model, tmp_path / "clicks.csv")["lesions"]
    stored = next(one for one in cli.json("score", model, small_demo)["lesions"] if one["case"] == name)
    assert again["probability"] == pytest.approx(stored["probability"])
    assert (again["views"], again["in_training_set"]) == (2, True)
    assert again["members"] < 40
    assert name not in [one["case"] for one in again["similar"]]
    assert (new["case"], new["members"], new["in_training_set"]) == ("row 4", 60, False)
    assert "trained on simulated lesions" in new["warnings"][0]
    assert "no scale" in new["warnings"][-1]
    # Another click and another scale give other features, but the pixels are known.
    image, at = tmp_path / rows[0][0], f"{rows[0][1] + 9},{rows[0][2]}"
    (moved,) = cli.json("score", model, image, "--at", at, "--spacing", 0.2)["lesions"]
    assert moved["members"] == again["members"]
    assert "lies outside the tissue" in cli.refusal("score", model, image, "--at", "900,9")
    assert "--at X,Y" in cli.refusal("score", model, image)
    monkeypatch.setattr("sonocadx.engine.frozen_model.score_image.network_digest", lambda: "retrained")
    cli.text("score", model, image, "--at", at)
    assert "another version of the network" in cli.err


def test_a_table_of_the_projects_features_is_recognised_and_other_outlines_are_noted(
    small_demo, cli, tmp_path
):
    model, table = tmp_path / "demo.sonomodel", tmp_path / "features.csv"
    cli.text("freeze", small_demo, "--out", model, "--classifier", "lda", "--members", 50)
    cli.text("features", small_demo, "--out", table)
    own = cli.json("validate", model, small_demo)
    assert own["in_training_set"] == 30
    assert cli.json("validate", model, table)["auc"] == pytest.approx(own["auc"])
    assert not any("methods differ" in note for note in own["notes"])
    tree = read_tree(model)
    tree["provenance"] = json.dumps(json.loads(tree["provenance"]) | {"outlines": {"hand": 70}})
    write_tree(model, tree)
    assert any("in training: hand 70" in note for note in cli.json("validate", model, small_demo)["notes"])


def test_a_model_of_other_features_scores_no_image(model_file, small_demo, cli):
    assert "can score only such a table" in cli.refusal("score", model_file, small_demo)


def test_no_probability_reads_as_certain():
    assert list(map(chance, (0, 0.0149, 0.0996, 0.62, 0.996))) == [
        "< 0.1 %",
        "1.5 %",
        "10 %",
        "62 %",
        "> 99 %",
    ]
