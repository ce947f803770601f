from contextlib import closing

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score

import sonocadx
from sonocadx.engine.storage.project import Project
from sonocadx.engine.tables.features import read_features

QUICK = "--classifiers=lda", "--protocol=30:20"


def made_up(cases=60, features=2, seed=0):
    random = np.random.default_rng(seed)
    malignant = np.arange(cases) >= cases // 2
    frame = pd.DataFrame(random.normal(size=(cases, features)) + 0.6 * malignant[:, None]).add_prefix("f")
    frame.insert(0, "label", np.where(malignant, "malignant", "benign"))
    frame.insert(0, "case", [f"c{case}" for case in range(cases)])
    return frame


def saved(frame, folder, name="t.csv"):
    frame.to_csv(folder / name, index=False)
    return folder / name


@pytest.mark.parametrize(
    ("heading", "cell"),
    [
        ("No.", "{}"),
        ("lesion_uid", "7{}"),
        ("run", "{}"),
        ("fold", "{}"),
        ("Site", "{}"),
        ("Image", "img/c{}.nrrd"),
        ("software version", "3.{}"),
    ],
)
def test_bookkeeping_that_tells_the_label_is_no_feature(cli, tmp_path, heading, cell):
    plain = made_up()
    expected = cli.json("repeatability", saved(plain, tmp_path), *QUICK)
    numbered = plain.assign(**{heading: [cell.format(row) for row in range(len(plain))]})
    found = cli.json("repeatability", saved(numbered, tmp_path), *QUICK)
    assert found["protocols"] == expected["protocols"]
    assert heading in " ".join(found["notes"])


def test_retrainings_are_never_taken_for_views(cli, tmp_path):
    runs = pd.concat([made_up(seed=run).assign(run=run) for run in range(3)])
    refusal = cli.refusal("repeatability", saved(runs, tmp_path))
    assert "row 62: case 'c0' comes again under another 'run'" in refusal
    assert "sonocadx instability" in refusal


def test_with_more_columns_than_cases_lda_shrinks_says_so_and_ridge_joins_it(cli, tmp_path):
    frame = made_up(40, 4096)
    frame.iloc[:, 202:] = np.random.default_rng(1).normal(size=(40, 3896))
    found = cli.json("repeatability", saved(frame.round(3), tmp_path), "--protocol=40:10")
    classifiers = found["protocols"][0]["classifiers"]
    assert list(classifiers) == ["lda", "ridge"]
    assert min(classifier["test_auc"] for classifier in classifiers.values()) > 0.8
    assert "LDA shrank its covariance" in " ".join(found["notes"])
    assert "Choose ridge" in cli.refusal("repeatability", tmp_path / "t.csv", "--classifiers=bnn")
    assert "from 1 to 4096" in cli.refusal("repeatability", saved(made_up(12, 4097).round(1), tmp_path))


def test_wide_noise_gives_chance_even_when_features_are_selected(cli, tmp_path):
    frame = made_up(80, 300)
    frame.iloc[:, 2:] = np.random.default_rng(1).normal(size=(80, 300))
    for flags in (["--classifiers=lda,ridge"], ["--classifiers=lda,ridge,bnn", "--select=5"]):
        (protocol,) = cli.json("repeatability", saved(frame, tmp_path), "--protocol=80:30", *flags)[
            "protocols"
        ]
        # Over tables of noise like this one, the test AUC has an SD of about 0.1.
        assert all(0.25 < found["test_auc"] < 0.75 for found in protocol["classifiers"].values())


def radiomics(images):
    random = np.random.default_rng(0)
    low, high = random.normal(size=(2, len(images)))
    return pd.DataFrame(
        {
            "Image": [rf"C:\scans\{image}.nii.gz" for image in images],
            "Mask": [rf"C:\masks\{image}.nii.gz" for image in images],
            "Label": 1,
            "diagnostics_Versions_PyRadiomics": "v3.1.0",
            "diagnostics_Mask-original_VoxelNum": random.integers(99, 999, len(images)),
            "original_shape_Flatness": 0.0,
            "original_firstorder_Minimum": low,
            "original_firstorder_Maximum": high,
            "original_firstorder_Range": high - low,
            "original_glcm_Id": random.random(len(images)),
            "original_glcm_MCC": ["nan", *random.random(len(images) - 1)],
        }
    )


def test_pyradiomics_output_is_joined_by_its_images_as_it_comes(cli, small_demo, tmp_path):
    lesions = sonocadx.open_project(small_demo).lesions()["case"]
    frame = radiomics([f"{lesion}_{view}" for lesion in lesions for view in (1, 2)])
    found = cli.json("repeatability", small_demo, "--features", saved(frame, tmp_path), *QUICK)
    assert [name.split("_")[-1] for name in found["features"]] == ["Minimum", "Maximum", "Range", "Id"]
    assert [case["case"] for case in found["protocols"][0]["classifiers"]["lda"]["cases"]] == list(lesions)
    assert all(words in " ".join(found["notes"]) for words in ("value of the mask", "shrank", "Flatness"))
    assert "no column holds the pathology" in cli.refusal("repeatability", tmp_path / "t.csv")
    labelled = read_features(saved(frame.assign(Pathology=["benign", "malignant"] * len(lesions)), tmp_path))
    assert labelled.malignant.tolist() == [False, True] * len(lesions)


def test_own_features_in_any_order_give_the_projects_result_and_go_stale_with_it(cli, small_demo, tmp_path):
    study = sonocadx.open_project(small_demo)
    frame = (
        study.features()
        .drop(columns=["label", "patient"])
        .sort_values("case", ascending=False, kind="stable")
    )
    ours = cli.json("repeatability", small_demo, *QUICK)
    theirs = cli.json("repeatability", small_demo, "--features", saved(frame, tmp_path), *QUICK)
    assert theirs["protocols"] == ours["protocols"]
    with closing(Project(small_demo)) as project:
        assert project.load_run(project.run_ids()[0]).settings.features == "t.csv"
    (tmp_path / "t.csv").unlink()
    assert study.repeat()
    assert not study.results()["stale"][0]
    cli.text("cases", small_demo, "--exclude", frame["case"].iloc[0], "--reason", "blurred")
    assert "went out" in study.results()["reason"][0]


def test_a_join_says_what_did_not_match_and_refuses_another_pathology(cli, small_demo, tmp_path):
    frame = sonocadx.open_project(small_demo).features()
    first = frame["case"][0]
    strange = frame.replace({"case": {first: "Smith"}})
    found = cli.json("repeatability", small_demo, "--features", saved(strange, tmp_path), "--protocol=29:5")
    assert found["left_out"] == [{"reason": "not in the table", "cases": 1}]
    assert "matched no lesion" in cli.err
    assert "Smith" not in cli.err
    frame["label"] = frame["label"].map({"benign": "malignant", "malignant": "benign"})
    assert f"row 2: case '{first}' is" in cli.refusal(
        "repeatability", small_demo, "--features", saved(frame, tmp_path)
    )
    assert "none of its cases" in cli.refusal(
        "repeatability", small_demo, "--features", saved(made_up(), tmp_path)
    )


def test_any_estimators_run_is_stored_and_gives_each_output(small_demo):
    study = sonocadx.open_project(small_demo)
    frame = study.features()
    result = study.repeatability({"Mine": LogisticRegression()}, [(30, 6)], n_jobs=1)
    loose = sonocadx.repeatability(
        {"Mine": LogisticRegression()},
        frame.iloc[:, 3:],
        frame["label"],
        frame["case"],
        iterations=6,
        n_jobs=1,
        project=study,
    )
    assert list(study.results()["id"]) == [loose.id, result.id]
    pd.testing.assert_frame_equal(study.result(loose.id).outputs, result.outputs)
    truth = frame.groupby("case")["label"].first() == "malignant"
    third = result.outputs.query("iteration == 3")
    assert roc_auc_score(truth[third["case"]], third["output"]) == pytest.approx(
        result.iterations["test_auc"][2]
    )
    with pytest.raises(sonocadx.InputError, match="came from Python"):
        study.repeat()


def test_patients_with_several_lesions_are_warned_of_unless_drawn_whole(cli, tmp_path):
    table = saved(made_up().assign(patient=[f"p{case // 2}" for case in range(60)]), tmp_path)
    assert "--by-patient" in " ".join(cli.json("repeatability", table, *QUICK)["notes"])
    assert "patient" not in " ".join(cli.json("repeatability", table, *QUICK, "--by-patient")["notes"])


def test_subgroups_are_the_same_models_on_their_own_lesions(cli, tmp_path):
    frame = made_up(90).assign(site=["A", "B", "B"] * 30)
    flags = saved(frame, tmp_path), "--classifiers=lda", "--protocol=90:40"
    found = cli.json("repeatability", *flags, "--by=site")
    assert found["protocols"] == cli.json("repeatability", *flags)["protocols"]
    cases = frame.join(
        pd.DataFrame(found["protocols"][0]["classifiers"]["lda"]["cases"]).drop(columns="case")
    )
    for subgroup, (site, own) in zip(found["subgroups"], cases.groupby("site"), strict=True):
        lda, malignant = subgroup["protocols"][0]["classifiers"]["lda"], own["label"] == "malignant"
        assert (subgroup["level"], subgroup["lesions"], subgroup["malignant"]) == (
            site,
            len(own),
            malignant.sum(),
        )
        assert lda["auc"]["value"] == pytest.approx(roc_auc_score(malignant, own["mean"]))
        assert lda["mean_sigma"] == pytest.approx(own["sigma"].mean())
        assert lda["unstable_share"] == pytest.approx((own["crossing"].round(9) > 0.05).mean())
        assert lda["test_auc"] == pytest.approx(lda["auc"]["value"], abs=0.1)
    filtered = cli.json("repeatability", flags[0], *QUICK, "--where=site=B")
    alone = cli.json("repeatability", saved(frame.query("site == 'B'"), tmp_path, "b.csv"), *QUICK)
    assert filtered["protocols"] == alone["protocols"]
    assert filtered["left_out"] == [{"reason": "outside the filter site=B", "cases": 30}]


def test_ldas_instability_is_on_the_risk_scale(small_demo):
    study = sonocadx.open_project(small_demo)
    result = study.repeatability("lda", [(30, 40)], by="size")
    prevalence = (study.lesions()["label"] == "malignant").mean()
    odds = np.exp(result.outputs["output"]) * prevalence / (1 - prevalence)
    risks = (odds / (1 + odds)).groupby(result.outputs["case"])
    found = result.json["instability"]["lda"]
    assert found["mean_sigma"]["value"] == pytest.approx(risks.std().mean())
    assert found["mape"] == pytest.approx(risks.agg(lambda own: (own - own.median()).abs().mean()).mean())
    assert f"decision for {100 * found['unstable_share']:.0f} % of the lesions" in result.finding
    assert result.figures[:3] == ["ROC curve", "Whose decision changes", "Results by size"]
    assert study.result().json == result.json
