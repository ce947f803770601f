import numpy as np
import pandas as pd
import pytest
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.metrics import roc_auc_score

import sonocadx

FEATURES = ["f0", "f1"]


@pytest.fixture
def frame():
    random = np.random.default_rng(0)
    malignant, site = np.arange(150) % 2 > 0, np.repeat(["A", "B", "C"], 50)
    values = random.normal(size=(150, 2)) + malignant[:, None] + 2 * (site == "C")[:, None]
    cases = {"case": [f"c{case}" for case in range(150)], "label": malignant, "site": site}
    return pd.DataFrame(cases | dict(zip(FEATURES, values.T, strict=True)))


def test_each_site_is_tested_by_a_model_and_a_threshold_of_the_others(cli, frame, tmp_path):
    frame.to_csv(tmp_path / "all.csv", index=False)
    found = cli.json("sites", tmp_path / "all.csv", "--iterations=30")
    scores = pd.DataFrame(found["cases"])["score"]
    for subgroup, (site, own) in zip(found["subgroups"], frame.groupby("site"), strict=True):
        others = frame[frame["site"] != site]
        peer = LinearDiscriminantAnalysis().fit(others[FEATURES], others["label"])
        assert subgroup["auc"]["value"] == pytest.approx(
            roc_auc_score(own["label"], peer.decision_function(own[FEATURES]))
        )
        others.to_csv(tmp_path / "others.csv", index=False)
        home = cli.json("repeatability", tmp_path / "others.csv", "--classifiers=lda", "--protocol=100:30")
        assert subgroup["threshold"] == pytest.approx(home["instability"]["lda"]["threshold"])
        positive = scores[own.index] >= subgroup["threshold"]
        assert subgroup["sensitivity"]["value"] == pytest.approx(positive[own["label"]].mean())
    assert found["subgroups"][2]["specificity"]["value"] < 0.1  # Site C's features are shifted.


def test_a_patient_who_was_seen_at_the_site_is_not_trained_on(frame):
    frame["patient"] = [f"p{case}" for case in range(149)] + ["p1"]
    result = sonocadx.sites(frame, iterations=5, classifier="ridge")
    assert [subgroup["trained_on"] for subgroup in result.json["subgroups"]] == [99, 100, 99]
    assert "patients were seen there: 1" in " ".join(result.notes)


def test_one_site_cannot_be_left_out(frame):
    with pytest.raises(sonocadx.InputError, match="fewer than two values of 'site'"):
        sonocadx.sites(frame.assign(site="A"))
