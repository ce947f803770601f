import json
import shutil
from contextlib import closing
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from PIL import Image
from scipy.special import expit, logit
from scipy.stats import binomtest
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import brier_score_loss, roc_auc_score
from support.normal_table import normal_table

import sonocadx
from sonocadx.engine.core.jobs import finish
from sonocadx.engine.core.wording import repeat_verdict
from sonocadx.engine.frozen_model.catalogue import open_model
from sonocadx.engine.frozen_model.freeze import freeze
from sonocadx.engine.frozen_model.opinion import Examination
from sonocadx.engine.project.demo import new_simulated_image
from sonocadx.engine.storage.hdf5 import read_tree, write_tree
from sonocadx.engine.storage.model_file import write_model
from sonocadx.engine.storage.project import Project
from sonocadx.engine.study.frozen import Recipe
from sonocadx.engine.tables.features import read_features
from sonocadx.engine.validation.analysis import VALIDATION
from sonocadx.imaging.geometry import Spacing
from sonocadx.imaging.io.simulated_mark import write_dicom
from sonocadx.imaging.scan import Scan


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


def test_predictive_values_hold_at_the_stated_prevalence_and_the_intercept_is_worded_as_found(
    model_file, tmp_path
):
    table = normal_table(tmp_path / "new.csv", 1, 300, 0.3)
    result = sonocadx.validate(model_file, table, prevalence=0.05)
    point = result.json["at_sensitivity"]
    positive, malignant = result.cases.probability >= point["threshold"], result.cases.label == "malignant"
    assert (point["true_positives"], point["false_positives"]) == (
        (positive & malignant).sum(),
        (positive & ~malignant).sum(),
    )
    found, false = 0.05 * positive[malignant].mean(), 0.95 * positive[~malignant].mean()
    assert point["ppv"]["value"] == pytest.approx(found / (found + false))
    assert "more cancers than predicted" in str(result)
    too_high = str(sonocadx.validate(model_file, table, prevalence=0.8))
    assert "fewer cancers than predicted" in too_high
    assert "more cancers" not in too_high


def test_instability_is_that_of_the_members_on_the_outside_lesions(model_file, tmp_path):
    table = normal_table(tmp_path / "new.csv", 1, 60)
    found, model = sonocadx.validate(model_file, table).json, open_model(model_file)
    members = np.array([model.opinion([Examination(view)]).members for view in read_features(table).values])
    above = (members >= found["at_sensitivity"]["threshold"]).mean(axis=1)
    crossing = np.minimum(above, 1 - above)
    assert [case["crossing"] for case in found["cases"]] == pytest.approx(crossing)
    assert found["unstable_share"] == pytest.approx(np.mean(crossing.round(9) > 0.05))
    sigma = found["mean_sigma"]
    assert sigma["low"] < sigma["value"] == pytest.approx(members.std(axis=1, ddof=1).mean())


def test_copies_of_a_patients_lesion_do_not_narrow_the_intervals(model_file, cli, tmp_path):
    single = pd.read_csv(normal_table(tmp_path / "single.csv", 1, 40))
    copies = pd.concat(single.assign(case=single.case + suffix) for suffix in "abc")
    copies.to_csv(tmp_path / "copies.csv", index=False)
    once, thrice = (
        cli.json("validate", model_file, tmp_path / name) for name in ("single.csv", "copies.csv")
    )
    assert thrice["auc"]["se"] == pytest.approx(once["auc"]["se"], rel=0.03)
    assert thrice["at_sensitivity"]["specificity"] == pytest.approx(once["at_sensitivity"]["specificity"])
    assert thrice["calibration"]["brier"] == pytest.approx(once["calibration"]["brier"])


def test_a_subgroup_has_the_result_of_its_lesions_alone(model_file, cli, tmp_path):
    table = tmp_path / "sites.csv"
    pd.read_csv(normal_table(table, 1, 90)).assign(site=["North", "South", "South"] * 30).to_csv(
        table, index=False
    )
    north, south = cli.json("validate", model_file, table, "--by", "site")["subgroups"]
    assert (north["variable"], north["level"], north["lesions"], south["malignant"]) == (
        "site",
        "North",
        30,
        30,
    )
    alone = cli.json("validate", model_file, table, "--where", "site=North")
    for key in ("auc", "at_sensitivity", "calibration", "mean_sigma"):
        assert north[key] == alone[key]
    assert alone["left_out"] == [{"reason": "outside the filter site=North", "cases": 60}]


def test_no_path_is_stored_and_a_result_is_repeated_after_its_files_have_gone(small_demo, cli, tmp_path):
    folder = tmp_path / "Jane Doe"
    folder.mkdir()
    model, other = folder / "demo.sonomodel", shutil.copytree(small_demo, folder / "Other.sonocadx")
    cli.text("freeze", small_demo, "--out", model, "--classifier", "lda", "--members", 50)
    found = cli.json("validate", model, small_demo, "--on", other)
    with closing(Project(small_demo)) as project:
        result = VALIDATION.latest(project)
        assert "Jane" not in repr(project.read(f"analyses/{result.id}.h5"))
        (scores,) = result.outcome.scores
        assert scores.values == [case["probability"]["value"] for case in found["cases"]]
        assert scores.variables["age"] == [project.truth_of(case).age for case in scores.cases]
        verdict = finish(VALIDATION.repeat(project, result.id))
        assert verdict.same
        assert "from the stored scores" in verdict.sentence
        for path in (model, other):
            shutil.move(path, small_demo.parent)
        assert finish(VALIDATION.repeat(project, result.id)) == (True, repeat_verdict(True))


def test_flagged_views_are_kept_on_request_and_only_views_in_use_are_counted(small_demo, cli, tmp_path):
    model = tmp_path / "demo.sonomodel"
    cli.text("freeze", small_demo, "--out", model, "--classifier", "lda", "--members", 50)
    before = cli.json("validate", model, small_demo)
    with closing(Project(small_demo)) as project:
        views = project.study.views_of["simulated-001"]
        project.save_views([view._replace(calipers=True) for view in views])
        project.save_marks({view: replace(project.mark(view), flags=("made up",)) for view in views})
    without, kept = (cli.json("validate", model, small_demo, *flags) for flags in ([], ["--keep-flagged"]))
    assert without["left_out"] == [{"reason": "only views with colour flow or calipers", "cases": 1}]
    assert not any("made up" in note for note in without["notes"])
    assert f"Views flagged 'made up', kept: {len(views)}." in kept["notes"]
    assert (kept["auc"], kept["inputs_hash"]) == (before["auc"], before["inputs_hash"])
    assert without["inputs_hash"] != before["inputs_hash"]


def test_a_cropped_and_resized_training_image_counts_as_a_training_lesion(small_demo, cli, tmp_path):
    model, folder, other = tmp_path / "demo.sonomodel", tmp_path / "scans", tmp_path / "Other.sonocadx"
    cli.text("freeze", small_demo, "--out", model, "--classifier", "lda", "--members", 50)
    folder.mkdir()
    with closing(Project(small_demo)) as project:
        pixels = project.scan(project.study.views_of["simulated-004"][0]).pixels
    copy = np.asarray(Image.fromarray(pixels[10:-15, 20:-10]).resize((400, 350)))
    for name, scan in (("copy", Scan.whole(copy, Spacing(0.1, 0.1))), ("fresh", new_simulated_image(1)[0])):
        write_dicom(folder / f"{name}.dcm", scan, f"SIM-{name}", name, 1)
        mask = np.zeros(scan.shape, np.uint8)
        mask[120:160, 180:240] = 255
        Image.fromarray(mask).save(folder / f"{name}_mask.png")
    sheet = tmp_path / "sheet.csv"
    sheet.write_text("case,label\ncopy,benign\nfresh,malignant\n")
    cli.text("import", other, folder, "--table", sheet)
    found = cli.json("validate", model, other)
    assert [(copy["case"], copy["training_case"]) for copy in found["near_copies"]] == [
        ("copy", "simulated-004")
    ]
    assert [case["in_training_set"] for case in found["cases"]] == [True, False]


def test_a_model_of_one_site_is_validated_on_the_other(cli, tmp_path):
    table, model = tmp_path / "sites.csv", tmp_path / "north.sonomodel"
    pd.read_csv(normal_table(table, 1, 90)).assign(site=["North", "South", "South"] * 30).to_csv(
        table, index=False
    )
    made = cli.json("freeze", table, "--out", model, "--classifier=lda", "--members=50", "--where=site=North")
    found = cli.json("validate", model, table, "--where=site=South")
    assert (made["model"]["lesions"], found["lesions"], found["in_training_set"]) == (30, 60, 0)
