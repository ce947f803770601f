import json

import numpy as np
import pytest
from scipy.special import expit, logit
from scipy.stats import binomtest
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import brier_score_loss, roc_auc_score
from support.normal_table import normal_table

from sonocadx.engine.core.jobs import finish
from sonocadx.engine.frozen_model.freeze import freeze
from sonocadx.engine.storage.hdf5 import read_tree, write_tree
from sonocadx.engine.storage.model_file import write_model
from sonocadx.engine.study.frozen import Recipe


@pytest.fixture
def model_file(tmp_path):
    path = tmp_path / "m.sonomodel"
    write_model(path, finish(freeze(normal_table(tmp_path / "train.csv", 0, 200), Recipe("lda", 60))))
    return path


def test_validation_matches_scikit_learn_and_scipy(model_file, cli, tmp_path):
    # The training set's names, for other lesions, and the columns in another order.
    found = cli.json(
        "validate", model_file, normal_table(tmp_path / "new.csv", 1, 300, 0.3, "ba"), "--prevalence", 0.3
    )
    p = np.array([case["probability"]["value"] for case in found["cases"]])
    y = np.array([case["label"] == "malignant" for case in found["cases"]])
    assert found["in_training_set"] == 0
    assert found["auc"]["value"] == pytest.approx(roc_auc_score(y, p))
    assert found["auc"]["low"] < 0.856 < found["auc"]["high"]
    calibration = found["calibration"]
    assert calibration["brier"]["value"] == pytest.approx(brier_score_loss(y, p))
    slope = LogisticRegression(C=1e12, tol=1e-10).fit(logit(p)[:, None], y).coef_[0, 0]
    assert calibration["slope"]["value"] == pytest.approx(slope, rel=1e-5)
    assert expit(logit(p) + calibration["intercept"]["value"]).sum() == pytest.approx(y.sum())
    assert [group["cases"] for group in calibration["groups"]] == [30] * 10
    for point in (found["at_sensitivity"], found["at_specificity"]):
        for name, right in (
            ("sensitivity", p[y] >= point["threshold"]),
            ("specificity", p[~y] < point["threshold"]),
        ):
            exact = binomtest(int(right.sum()), len(right)).proportion_ci()
            assert list(point[name].values()) == pytest.approx([right.mean(), *exact])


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
