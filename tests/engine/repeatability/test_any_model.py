import numpy as np
import pandas as pd
import pytest
from sklearn.compose import make_column_transformer
from sklearn.ensemble import RandomForestClassifier
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.metrics import roc_auc_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler
from sklearn.svm import SVC

from sonocadx.engine.classifiers.estimators import LinearDiscriminant
from sonocadx.engine.core.errors import InputError
from sonocadx.engine.repeatability.run_estimator import repeatability


@pytest.fixture
def frame(reference):
    return pd.read_csv(reference / "features_small.csv", dtype={"case": str})


def parts(frame):
    return frame.drop(columns=["case", "label", "patient"], errors="ignore"), frame["label"], frame["case"]


def only(results, protocol=0):
    (classifier,) = results.protocols[protocol].classifiers.values()
    return classifier


def test_our_estimator_gives_what_the_command_gives(frame, cli, reference):
    results = repeatability(LinearDiscriminant(), *parts(frame), n=[120, 60], iterations=20, seed=4, n_jobs=1)
    flags = "--classifiers=lda", "--protocol=120:20", "--protocol=60:20", "--seed=4"
    printed = cli.json("repeatability", reference / "features_small.csv", *flags)
    for place, protocol in enumerate(printed["protocols"]):
        theirs, ours = protocol["classifiers"]["lda"], only(results, place)
        assert ours.auc._asdict() == pytest.approx(theirs["auc"])
        assert ours.mean_sigma == pytest.approx(theirs["mean_sigma"])


@pytest.mark.parametrize(
    ("name", "classifier", "score"),
    [
        ("logistic", LogisticRegression(), lambda model, views: model.predict_proba(views)[:, 1]),
        ("svm", SVC(), lambda model, views: model.decision_function(views)),
    ],
)
def test_stock_models_match_a_plain_loop(frame, cli, reference, tmp_path, name, classifier, score):
    draws = pd.read_csv(reference / "resamples_small.csv", dtype={"case": str})
    draws = draws[draws["iteration"].isin(draws["iteration"].unique()[:6])]
    draws.to_csv(tmp_path / "draws.csv", index=False)
    features, labels, cases = parts(frame)
    truth, outputs = (labels == "malignant").groupby(cases).first(), []
    for _, draw in draws.groupby("iteration"):
        counts = cases.map(draw.set_index("case")["count"]).fillna(0).astype(int)
        rows, tested = frame.index.repeat(counts), counts == 0
        model = make_pipeline(StandardScaler(), classifier).fit(features.loc[rows], labels[rows])
        outputs.append(pd.Series(score(model, features[tested])).groupby(cases[tested].to_numpy()).mean())
    flags = "--classifiers", name, "--resamples", tmp_path / "draws.csv", "--jobs=1"
    printed = cli.json("repeatability", reference / "features_small.csv", *flags)
    ours = printed["protocols"][0]["classifiers"][name]
    assert ours["test_auc"] == pytest.approx(
        np.mean([roc_auc_score(truth[run.index], run) for run in outputs])
    )
    assert ours["mean_sigma"] == pytest.approx(pd.concat(outputs, axis=1).std(axis=1).mean(), rel=1e-6)


def test_a_random_model_repeats_under_any_number_of_processes(frame):
    features, labels, cases = parts(frame)
    forest = RandomForestClassifier(3)
    first, second, other = (
        only(repeatability(forest, features.to_numpy(), labels == "malignant", cases, iterations=24, **how))
        for how in ({"n_jobs": 1}, {"n_jobs": 2}, {"n_jobs": 1, "seed": 1})
    )
    np.testing.assert_array_equal(first.sigma, second.sigma)
    assert first.mean_sigma != other.mean_sigma
    assert forest.random_state is None
    assert not hasattr(forest, "estimators_")


def test_a_pipeline_gets_its_columns_with_their_text_and_gaps(frame):
    features, labels, cases = parts(frame)
    shape = np.where((labels == "malignant") ^ (frame.index % 5 == 0), "irregular", "oval")
    given = pd.DataFrame({"shape": shape, "size": features.iloc[:, 0].where(frame.index % 7 > 0)})
    columns = make_column_transformer((OneHotEncoder(), ["shape"]), (SimpleImputer(), ["size"]))
    pipeline = make_pipeline(columns, LogisticRegression())
    named = repeatability(pipeline, given.set_index(cases), labels, cases, iterations=4, n_jobs=1)
    numbers = np.c_[shape == "irregular", shape == "oval", given["size"]]
    plain = make_pipeline(SimpleImputer(), LogisticRegression())
    coded = repeatability({"mine": plain}, numbers, labels, cases, iterations=4, n_jobs=1)
    ours, theirs = (
        named.protocols[0].classifiers["LogisticRegression"],
        coded.protocols[0].classifiers["mine"],
    )
    assert ours.mean == pytest.approx(theirs.mean, nan_ok=True)


def test_the_views_of_a_case_need_not_be_together(frame):
    later = frame["case"].duplicated()
    apart = pd.concat([frame[~later], frame[later]])
    first, second = (
        only(repeatability(LinearDiscriminant(), *parts(rows), iterations=5, n_jobs=1))
        for rows in (frame, apart)
    )
    np.testing.assert_array_equal(first.mean, second.mean)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"estimator": LinearRegression()}, "LinearRegression has neither predict_proba"),
        ({"estimator": SVC}, "is not a scikit-learn estimator"),
        ({"estimator": SVC(C=-1)}, "The estimator failed on a training set: .*'C' parameter"),
        ({"labels": [1, 2] * 10}, "labels, row 1: '2' is not benign or malignant"),
        ({"labels": [0, 1]}, "labels needs one value for each of the 20 rows"),
        ({"labels": [0] * 20}, "only one class"),
        ({"cases": ["a"] * 20}, "Row 1: case 'a' has 'malignant' here but 'benign'"),
        ({"cases": [np.nan] * 20}, "cases, row 0: the case is missing"),
        ({"features": np.arange(20)}, "a row of numbers for each view"),
        ({"features": [["a"]] * 20}, "dense array of numbers"),
        ({"features": pd.DataFrame({"Label": [0, 1] * 10})}, "'Label', which is no feature"),
        ({"n": 21}, "more cases than the 20"),
        ({"n": 0.5}, "n must be a whole number"),
        ({"n_jobs": 0}, "n_jobs must be 1 or more"),
    ],
)
def test_what_cannot_be_studied_is_explained(change, message):
    usual = {"estimator": SVC(), "features": np.arange(20.0)[:, None], "labels": [0, 1] * 10, "n_jobs": 1}
    with pytest.raises(InputError, match=message):
        repeatability(**usual | change, iterations=2)


def test_all_five_classifiers_are_in_every_table(cli, reference):
    flags = "--classifiers=lda,bnn,logistic,svm,forest", "--protocol=120:3", "--jobs=1", "--select=2"
    text = cli.text("repeatability", reference / "features_small.csv", *flags)
    for title in ("Area under", "Overall repeatability", "Thresholds at", "Results at a constant"):
        (table,) = (part for part in text.split("\n\n") if part.startswith(title))
        assert all(name in table for name in ("LDA", "Neural network", "Logistic", "SVM", "Random forest"))


def test_a_table_takes_no_choice_of_inputs(cli, reference):
    for flag in ("--set=extended", "--inputs=age"):
        assert "its own features" in cli.refusal("repeatability", reference / "features_small.csv", flag)
