import csv
import json
from contextlib import closing

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image
from scipy.special import expit, logit
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from support.normal_table import normal_table

from sonocadx.engine.core.errors import InputError
from sonocadx.engine.core.jobs import finish
from sonocadx.engine.frozen_model.catalogue import open_model
from sonocadx.engine.frozen_model.ensemble import run_settings
from sonocadx.engine.frozen_model.freeze import freeze
from sonocadx.engine.frozen_model.opinion import Examination
from sonocadx.engine.frozen_model.saved import SavedModel
from sonocadx.engine.project.demo import new_simulated_image
from sonocadx.engine.render.probability import chance
from sonocadx.engine.repeatability.bootstrap import Bootstrap
from sonocadx.engine.storage.hdf5 import read_tree, write_tree
from sonocadx.engine.storage.model_file import write_model
from sonocadx.engine.storage.project import Project
from sonocadx.engine.study.frozen import Recipe
from sonocadx.engine.study.runs import Protocol
from sonocadx.engine.tables.features import read_features
from sonocadx.engine.tables.writing import write_csv


def opinion_of(model, views, prevalence=None):
    return model.opinion([Examination(view) for view in views], prevalence=prevalence)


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
        opinion, scores = opinion_of(SavedModel(model), views, 0.1), np.array(expected[name])
        assert opinion.members == pytest.approx(expit(scores + logit(0.1)))
        assert [opinion.probability, opinion.low, opinion.high] == pytest.approx(
            expit(np.percentile(scores, [50, 2.5, 97.5]) + logit(0.1))
        )
        assert opinion.above == np.mean(scores >= model.thresholds.at_sensitivity)
        assert opinion.scores.seen == {"seen": ["case 6"], "new": []}[name]
    assert 5 not in [neighbour.place for neighbour in opinion.scores.neighbours]


@pytest.mark.parametrize("classifier", ["lda", "bnn"])
def test_probabilities_hold_at_the_stated_prevalence(tmp_path, classifier):
    model = finish(freeze(normal_table(tmp_path / "t.csv", 1, 1000, share=0.25), Recipe(classifier, 50)))
    saved = SavedModel(model)
    # Averaged, since a network is noisy at any one point. The training prevalence would be off by 1.1.
    points = np.random.default_rng(0).normal(size=(60, 1, 2))
    for prevalence in (0.05, 0.5):
        found = logit([opinion_of(saved, point, prevalence).probability for point in points])
        assert np.mean(found - 1.5 * points[:, 0, 0]) == pytest.approx(logit(prevalence), abs=0.2)
    fresh = np.random.default_rng(1).normal(size=(300, 1, 2))
    cancers, benign = (
        np.array([opinion_of(saved, point).scores.value for point in fresh + np.array([shift, 0])])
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
    model = open_model(model_file)
    values = model.frozen.table.values
    far = opinion_of(model, [[0.0, 0.0], [9.0, 0.0]]).scores
    assert far.outside == [("a", 9, values[:, 0].min(), values[:, 0].max())]
    near = opinion_of(model, values[7:8] + 0.001).scores
    distances = np.linalg.norm((values - values[7] - 0.001) / values.std(axis=0), axis=1)
    assert [neighbour.place for neighbour in near.neighbours] == np.argsort(distances)[:4].tolist()
    assert (near.seen, near.outside) == ([], [])
    assert opinion_of(model, values[7:8].round(8)).scores.seen == ["case 8"]


def test_features_that_many_lesions_share_identify_none(tmp_path):
    rows = [[f"c{n}", "malignant" if n % 4 + n % 3 > 2 else "benign", n % 4, n % 5] for n in range(80)]
    write_csv(tmp_path / "t.csv", ["case", "label", "a", "b"], rows)
    model = finish(freeze(tmp_path / "t.csv", Recipe("lda", 50)))
    assert opinion_of(SavedModel(model), [[1.0, 2.0]]).scores.seen == []


def test_the_file_keeps_the_model_and_no_identifier(model_file, tmp_path):
    model = finish(freeze(tmp_path / "train.csv", Recipe("lda", 60), n_jobs=1))
    read = open_model(model_file).frozen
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
            open_model(model_file)

    flip()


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
    stored = next(
        lesion for lesion in cli.json("score", model, small_demo)["lesions"] if lesion["case"] == name
    )
    assert again["probability"] == pytest.approx(stored["probability"])
    assert (again["views"], again["in_training_set"]) == (2, True)
    assert again["members"] < 40
    assert name not in [similar["case"] for similar in again["similar"]]
    assert (new["case"], new["members"], new["in_training_set"]) == ("row 4", 60, False)
    assert "trained on simulated lesions" in new["warnings"][0]
    assert "no scale" in new["warnings"][-1]
    assert (new["probability"]["value"], new["category"]["value"], new["above"]) == (None, None, None)
    # Another click and another scale give other features, but the pixels are known.
    image, at = tmp_path / rows[0][0], f"{rows[0][1] + 9},{rows[0][2]}"
    (moved,) = cli.json("score", model, image, "--at", at, "--spacing", 0.2)["lesions"]
    assert moved["members"] == again["members"]
    assert "lies outside the tissue" in cli.refusal("score", model, image, "--at", "900,9")
    assert "--at X,Y" in cli.refusal("score", model, image)
    monkeypatch.setattr("sonocadx.engine.frozen_model.comparability.network_digest", lambda: "retrained")
    cli.text("score", model, image, "--at", at)
    assert "another version of the network" in cli.err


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
