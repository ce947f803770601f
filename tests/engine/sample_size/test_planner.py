import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.optimize import curve_fit

from sonocadx.engine.core.jobs import finish
from sonocadx.engine.render.chart import Kind
from sonocadx.engine.sample_size import run as planner
from sonocadx.engine.sample_size.analysis import SAMPLE_SIZE
from sonocadx.engine.sample_size.settings import Settings, parse_prevalences
from sonocadx.engine.stats.size_law import SizeLaw, fit_size_law

CASES, PREVALENCE, GAP = 1600, 0.25, 1.5


def known_sigma(n, prevalence=PREVALENCE):
    """Give the σ of LDA on one feature that is N(∓GAP / 2, 1), by the delta method: its output is GAP × x."""
    x, means = simulated()[0], 1 / (n * prevalence * (1 - prevalence))
    malignant, benign = (x - GAP / 2) ** 2 * (1 - prevalence), (x + GAP / 2) ** 2 * prevalence
    return np.sqrt((malignant + benign) * means + 2 * (GAP * x) ** 2 / n).mean()


def known_range():
    return GAP * np.ptp(np.percentile(simulated()[0], [2.5, 97.5]))


def simulated():
    malignant = np.arange(CASES) < PREVALENCE * CASES
    x = np.random.default_rng(0).normal(size=CASES)
    for group in (malignant, ~malignant):
        x[group] = (x[group] - x[group].mean()) / x[group].std()
    return x + GAP * (malignant - 0.5), malignant


@pytest.fixture(scope="module")
def table(tmp_path_factory):
    rows = [
        f"simulated-{case},{'malignant' if malignant else 'benign'},{x}"
        for case, (x, malignant) in enumerate(zip(*simulated(), strict=True))
    ]
    (path := tmp_path_factory.mktemp("plan") / "normal.csv").write_text("\n".join(["case,label,x", *rows]))
    return path


def plan(cli, table, *flags):
    return cli.json("plan", table, "--classifiers=lda", *flags)["classifiers"]["lda"]


@pytest.mark.parametrize(("truth", "extrapolated"), [(600, False), (5000, True)])
def test_a_known_law_is_recovered(cli, table, truth, extrapolated):
    found = plan(cli, table, f"--target={known_sigma(truth) / known_range()}", "--subsets=12")
    for step in found["steps"]:
        assert step["mean_sigma"] == pytest.approx(known_sigma(step["n"]), rel=0.08)
    answer = found["answer"]
    assert answer["law"]["coefficient"] == pytest.approx(known_sigma(1) / known_range(), rel=0.05)
    assert answer["lesions"]["value"] == pytest.approx(truth, rel=0.15)
    assert answer["lesions"]["low"] < truth < answer["lesions"]["high"]
    assert answer["extrapolated"] is extrapolated


def test_the_sensitivity_interval_is_that_of_a_plain_loop(cli, table):
    (x, malignant), random, tested = simulated(), np.random.default_rng(1), []
    for _ in range(1500):
        cancers, others = (random.choice(x[side], side.sum()) for side in (malignant, ~malignant))
        pooled = (cancers.var() * len(cancers) + others.var() * len(others)) / (CASES - 2)
        centred = np.setdiff1d(x[malignant], cancers) - (cancers.mean() + others.mean()) / 2
        tested.append(centred * (cancers.mean() - others.mean()) / pooled)
    threshold = np.median([np.percentile(outputs, 10) for outputs in tested])
    width = np.ptp(np.percentile([(outputs >= threshold).mean() for outputs in tested], [2.5, 97.5]))
    (step,) = plan(cli, table, "--measure=sensitivity", "--sizes=1600", "--iterations=1500")["steps"]
    assert step["sensitivity_width"] == pytest.approx(width, rel=0.1)


def test_the_prevalence_sweep_follows_the_law(cli, table):
    found = plan(cli, table, "--prevalences=5%,0.5,90 %", "--iterations=1000", "--target=0.015")
    for step in found["steps"]:
        assert step["mean_sigma"] == pytest.approx(known_sigma(CASES, step["prevalence"]), rel=0.08)
    assert found["answer"] == {"best": 0.5, "meeting": [0.5]}


def test_each_subset_has_its_size_and_the_prevalence(table, monkeypatch):
    def study(part, *rest):
        studied.append((len(part.cases), part.malignant.sum()))
        return analyse_table(part, *rest)

    studied, analyse_table = [], planner.analyse_table
    monkeypatch.setattr(planner, "analyse_table", study)
    finish(SAMPLE_SIZE.run(table, Settings(sizes=(40, 400), classifiers=("lda",), iterations=40, subsets=2)))
    assert studied == [(1600, 400), (40, 10), (40, 10), (400, 100), (400, 100)]


def test_the_largest_size_is_the_repeatability_study_itself(cli, table):
    step = plan(cli, table, "--sizes=1600", "--seed=3")["steps"][-1]
    printed = cli.json("repeatability", table, "--classifiers=lda", "--protocol=1600:300", "--seed=3")
    study = printed["protocols"][0]["classifiers"]["lda"]
    assert (step["auc"], step["sigma"]) == (study["auc"], study["mean_sigma"] / study["output_range"])


@pytest.mark.parametrize(("target", "marked"), [(0.008, True), (0.02, False)])
def test_extrapolation_is_marked_everywhere(table, target, marked):
    outcome = finish(
        SAMPLE_SIZE.run(table, Settings(classifiers=("lda",), target=target, iterations=60))
    ).outcome
    assert outcome.simulated
    assert ("extrapolated" in outcome.summary) is marked
    assert ("extrapolated" in outcome.tables[0].rows[0]) is marked
    series = outcome.charts[0].panels[0].series
    assert any(curve.label == "Extrapolated" for curve in series) is marked
    assert any(curve.kind is Kind.DASHED for curve in series) is marked
    assert all(max(curve.x) <= CASES for curve in series if curve.kind in (Kind.LINE, Kind.POINTS))


@pytest.mark.parametrize(
    ("flags", "lesions", "reason"),
    [
        (["--target=0.001"], None, "too far to extrapolate"),
        (["--target=0.5"], 200, "fewer may do"),
        (["--target=0.001", "--sizes=800"], None, "three sizes"),
    ],
)
def test_an_answer_that_cannot_be_given_says_why(cli, table, flags, lesions, reason):
    answer = plan(cli, table, "--iterations=40", *flags)["answer"]
    assert answer["lesions"]["value"] == lesions
    assert reason in answer["reason"]


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--sizes=2000"], "more than the 1600 cases"),
        (["--sizes=10"], "too few"),
        (["--sizes=1,000"], "not whole numbers"),
        (["--sizes=100", "--sweep=prevalence"], "not both"),
        (["--prevalences=30"], "a fraction from 0.01"),
        (["--prevalences=nan"], "a fraction from 0.01"),
        (["--target=5"], "between 0 and 1"),
        (["--iterations=10"], "at least 40"),
        (["--subsets=1"], "from 2 to"),
        (["--classifiers=knn"], "no classifier 'knn'"),
    ],
)
def test_what_cannot_be_planned_is_explained(cli, table, flags, message):
    assert message in cli.refusal("plan", table, *flags)


def test_prevalences_as_people_type_them():
    assert parse_prevalences("0.2; 35 %,50%") == (0.2, 0.35, 0.5)


@given(st.floats(0.1, 10), st.floats(-100, 15), st.floats(20, 1e5))
def test_an_exact_law_is_solved_exactly(coefficient, offset, n):
    sizes = np.array([20.0, 20, 50, 200])
    law = fit_size_law(sizes, coefficient / np.sqrt(sizes - offset))
    assert law.size_for(coefficient / np.sqrt(n - offset)) == pytest.approx([n] * 3, rel=1e-5)


def test_an_error_that_all_studies_share_scales_the_size():
    law = SizeLaw(centre=40, level=20, slope=1, level_error=0, slope_error=0, shared_error=np.log(3))
    assert law.offset == 20
    assert law.size_for(120**-0.5) == pytest.approx([20 + 120, 20 + 120 / 3, 20 + 120 * 3])


def test_the_fit_is_weighted_least_squares_and_noise_does_not_fall():
    sizes = np.repeat([50.0, 100, 200, 400], 5)
    noise = np.exp(np.random.default_rng(5).normal(size=20) / np.sqrt(sizes))
    values = noise / np.sqrt(sizes - 20)
    (_, slope), covariance = curve_fit(
        lambda n, a, b: -np.log(a + b * n) / 2, sizes, np.log(values), sigma=sizes**-0.5
    )
    law = fit_size_law(sizes, values)
    assert law.slope == pytest.approx(slope, rel=1e-4)
    assert law.slope_error == pytest.approx(2.1009 * np.sqrt(covariance[1, 1]), rel=1e-3)  # t, 18 degrees.
    assert law.falls
    assert not fit_size_law(sizes, noise).falls
