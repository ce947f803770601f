import json

import numpy as np
import pytest
from scipy.special import logit
from sklearn.linear_model import LogisticRegression
from support.normal_table import normal_table

import sonocadx
from sonocadx.engine.frozen_model.category import category_of
from sonocadx.engine.storage.hdf5 import read_tree, write_tree


@pytest.fixture
def model(tmp_path):
    path = tmp_path / "m.sonomodel"
    sonocadx.freeze(normal_table(tmp_path / "train.csv", 0, 200), path, classifier="lda", members=60)
    return path


def test_recalibration_is_logistic_regression_on_the_sites_lesions(model, cli, tmp_path):
    site, out = normal_table(tmp_path / "site.csv", 1, 300, 0.2), tmp_path / "site.sonomodel"
    before = sonocadx.validate(model, site).cases
    malignant, log_odds = before.label == "malignant", logit(before.probability.to_numpy())[:, None]
    expected = LogisticRegression(C=1e12, tol=1e-10).fit(log_odds, malignant).predict_proba(log_odds)[:, 1]

    made = cli.json("recalibrate", model, site, "--out", out, "--sensitivity", 0.95)["model"]
    assert (made["prevalence"], made["recalibration"]["lesions"]) == (0.2, 300)
    model.unlink()  # The new file stands alone.
    after = sonocadx.validate(out, site)
    assert after.cases.probability.to_numpy() == pytest.approx(expected, rel=1e-4)
    assert after.json["at_sensitivity"]["true_positives"] == 57
    assert after.json["at_specificity"]["true_negatives"] == 216
    assert "recalibrated on 300 of them" in after.finding
    assert "in-sample" not in sonocadx.validate(out, normal_table(tmp_path / "new.csv", 2, 40)).finding

    again = sonocadx.recalibrate(out, site, tmp_path / "again.sonomodel")
    assert again["model"]["id"] == made["id"]


def test_few_lesions_correct_the_level_alone_or_are_refused(model, cli, tmp_path):
    out = tmp_path / "site.sonomodel"
    few = normal_table(tmp_path / "few.csv", 1, 30, 0.2)
    assert "there are 6 and 24" in cli.refusal("recalibrate", model, few, "--out", out)
    mirrored = tmp_path / "mirrored.csv"
    text = normal_table(mirrored, 1, 100).read_text("utf-8")
    mirrored.write_text(
        text.replace("benign", "?").replace("malignant", "benign").replace("?", "malignant"), "utf-8"
    )
    assert "does not tell these lesions apart" in cli.refusal("recalibrate", model, mirrored, "--out", out)
    assert not out.exists()

    site = normal_table(tmp_path / "site.csv", 1, 80, 0.25)
    made = sonocadx.recalibrate(model, site, out)["model"]
    assert made["recalibration"]["slope"] == 1
    assert "threshold rests on too few lesions" in made["warnings"][0]
    assert sonocadx.validate(out, site).cases.probability.sum() == pytest.approx(20)

    tree = read_tree(out)
    stored = json.loads(tree["recalibration"][0])
    for change, cause in (({"slope": -1}, "impossible"), ({"base": "other"}, "another version of the model")):
        write_tree(out, tree | {"recalibration": [json.dumps(stored | change)]})
        assert cause in cli.refusal("score", out)


def test_categories_follow_the_ranges_of_the_atlas():
    limits = np.array([0.02, 0.10, 0.50])
    assert [category_of(limit) for limit in limits] == ["3", "4a", "4b"]
    assert [category_of(limit) for limit in limits + 1e-9] == ["4a", "4b", "4c"]
    assert [category_of(probability) for probability in (0, 0.9499, 0.95, 1)] == ["3", "4c", "5", "5"]
