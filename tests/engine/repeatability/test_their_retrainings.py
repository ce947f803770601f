import re

import numpy as np
import pandas as pd
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

import sonocadx


def predictions(seed=0, cases=20, runs=30):
    """Each case has two views, and about a third of the cases are in each run's training set."""
    random = np.random.default_rng(seed)
    risks = np.linspace(0.2, 0.8, cases)
    rows = [
        (
            f"c{case}",
            run,
            np.clip(risks[case] + random.normal(0, 0.15), 0, 1),
            case % 3 > 0 or case > 15,
            trained,
        )
        for run in range(runs)
        for case, trained in enumerate(random.random(cases) < 0.3)
        for _ in range(2)
    ]
    return pd.DataFrame(rows, columns=["case", "run", "score", "label", "in_training"])


def by_hand(frame, threshold, original=None):
    scores = frame[~frame["in_training"]].groupby(["case", "run"])["score"].mean().unstack()
    reference = scores.median(axis=1) if original is None else original
    crossed = (scores >= threshold).ne(reference >= threshold, axis=0).where(scores.notna()).astype(float)
    mape = scores.sub(reference, axis=0).abs().mean(axis=1)
    columns = {"mean": scores.mean(axis=1), "sigma": scores.std(axis=1), "mape": mape}
    return pd.DataFrame(columns | {"crossing": crossed.mean(axis=1), "runs": scores.count(axis=1)})


def check(found, expected):
    cases = pd.DataFrame(found["cases"]).set_index("case")
    pd.testing.assert_frame_equal(cases.loc[expected.index, expected.columns], expected)
    assert (
        found["mean_sigma"]["low"] < found["mean_sigma"]["value"] == pytest.approx(expected["sigma"].mean())
    )
    assert found["mape"] == pytest.approx(expected["mape"].mean())
    assert found["unstable_share"] == pytest.approx((expected["crossing"].round(9) > 0.05).mean())


@settings(max_examples=6, derandomize=True, deadline=None, suppress_health_check=list(HealthCheck))
@given(st.integers(0, 99), st.booleans(), st.booleans())
def test_the_measures_are_those_of_a_plain_computation(cli, tmp_path, seed, labelled, with_original):
    frame, original = predictions(seed), None
    given = frame
    if with_original:
        original = pd.Series(np.linspace(0.1, 0.9, 20), frame["case"].unique()).sort_index()
        reference = frame.drop_duplicates("case").assign(run="Original", in_training=True)
        given = pd.concat([frame, reference.assign(score=reference["case"].map(original))])
    given = given.sample(frac=1, random_state=0)
    (given if labelled else given.drop(columns="label")).to_csv(tmp_path / "p.csv", index=False)
    check(cli.json("instability", tmp_path / "p.csv", "--threshold=0.4"), by_hand(frame, 0.4, original))


def test_the_usual_threshold_gives_the_sensitivity_or_is_a_half_without_labels():
    frame = predictions()
    cancers = frame[frame["label"] & ~frame["in_training"]].groupby(["run", "case"])["score"].mean()
    needed = [
        max(score for score in run if (run >= score).mean() >= 0.9) for _, run in cancers.groupby("run")
    ]
    assert sonocadx.instability(frame).json["threshold"] == pytest.approx(np.median(needed))
    unlabelled = sonocadx.instability(frame.drop(columns="label"))
    assert (unlabelled.summary["threshold"][0], len(unlabelled.cases)) == (0.5, 20)


def test_scores_in_per_cent_and_a_split_column_read_as_the_plain_table():
    frame = predictions().round(2)
    typed = frame.assign(
        score=frame["score"].map("{:.0%}".format), split=np.where(frame["in_training"], "Train", "Test")
    )
    check(
        sonocadx.instability(typed.drop(columns="in_training"), threshold=0.4001).json, by_hand(frame, 0.4001)
    )


@pytest.mark.parametrize("heading", ["is_test", "OOB", "held out"])
def test_a_column_may_mark_the_cases_that_a_run_was_not_trained_on(heading):
    frame = predictions()
    typed = frame.assign(**{heading: ~frame["in_training"]}, model="ours").drop(columns="in_training")
    found = sonocadx.instability(typed, threshold=0.4).json
    check(found, by_hand(frame, 0.4))
    assert any("taken for its views, and averaged" in note for note in found["notes"])


@pytest.mark.parametrize(
    ("text", "flags", "message"),
    [
        ("case,run,score\na,1,0.2\nb,1,0.4", [], "two or more runs"),
        ("case,run,score\na,1,0.2\na,2,high", [], "row 3: 'high' under 'score' is not a number"),
        (
            "case,run,score,in_training\na,1,0.2,no\na,2,0.3,perhaps",
            [],
            "row 3: 'perhaps' under 'in_training'",
        ),
        ("case,run,score,in_training\na,1,0.2,1\na,2,0.3,1", [], "every case was in the training set"),
        ("case,run,score,label\na,1,0.2,0\na,2,0.3,1", [], "row 3: case 'a' has 'malignant' here"),
        ("case,run,score\na,1,0.2\na,2,0.3", ["--threshold=20"], "threshold must be too"),
        ("case,run,score\na,1,2\na,2,3", [], "Give a --threshold"),
        (
            "case,run,Model,score\na,1,vgg,0.2\na,2,vgg,0.3\na,1,vit,0.7\na,2,vit,0.8",
            [],
            "row 4: case 'a' comes again in run '1' under another 'Model'",
        ),
        ("case,score\na,0.2", [], "case, run, score"),
    ],
)
def test_what_cannot_be_read_is_explained(cli, tmp_path, text, flags, message):
    (tmp_path / "p.csv").write_text(text)
    assert message in cli.refusal("instability", tmp_path / "p.csv", *flags)


def test_the_written_draws_are_those_of_our_own_run(cli, reference, tmp_path):
    table, out = reference / "features_small.csv", tmp_path / "draws.csv"
    assert cli.json("resamples", table, "--out", out, "--iterations=12", "--seed=3")["cases"] == 120
    assert set(pd.read_csv(out).groupby("iteration")["count"].sum()) == {120}
    ours = cli.json("repeatability", table, "--classifiers=lda", "--protocol=120:12", "--seed=3")
    assert (
        cli.json("repeatability", table, "--classifiers=lda", "--resamples", out)["protocols"]
        == ours["protocols"]
    )


def test_the_round_trip_of_the_guide_gives_what_a_run_of_that_model_gives(pytestconfig, small_demo):
    guide = (pytestconfig.rootpath / "docs/guides/your-own-model.md").read_text("utf-8")
    (code,) = (block for block in re.findall(r"```python\n(.*?)```", guide, re.S) if "instability" in block)
    names = {}
    exec(code.replace("Study.sonocadx", small_demo.as_posix()).replace("200", "12"), names)
    study, theirs = names["study"], names["result"]
    assert study.result().json == theirs.json
    assert "predictions in" in study.results()["about"][0]
    ours = study.repeatability(names["model"], [(30, 12)], n_jobs=1)
    (expected,) = ours.json["instability"].values()
    for key in ("threshold", "mape", "unstable_share"):
        assert theirs.json[key] == pytest.approx(expected[key], abs=1e-6)
    assert theirs.figures == ours.figures
