from contextlib import closing
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image
from scipy.stats import rankdata

from sonocadx.engine.core.jobs import finish
from sonocadx.engine.results.analysis import Options
from sonocadx.engine.stats.components import pool, split_variance
from sonocadx.engine.stats.rank_correlation import rank_correlation
from sonocadx.engine.storage.project import Project
from sonocadx.engine.variability import clicks
from sonocadx.engine.variability.analysis import VARIABILITY
from sonocadx.engine.variability.run import Settings
from sonocadx.imaging.features.sets import measure_set
from sonocadx.imaging.geometry import Point, Spacing
from sonocadx.imaging.scan import Scan
from sonocadx.imaging.segmentation.horsch import Segmentation


def test_a_simulation_recovers_known_components():
    random, lesions = np.random.default_rng(0), []
    for _ in range(1500):
        per_view = random.integers(2, 5, random.integers(1, 5))
        views = np.repeat(np.arange(len(per_view)), per_view)

        def effect(variance, *shape):
            return random.normal(0, np.sqrt(variance), shape)

        count = len(views)
        outputs = (
            effect(3, 8, 1, 1)
            + effect(1.5, 8, 2, 1)
            + effect(1, count)
            + effect(3, count)[views]
            + effect(1, 8, 1, count)[:, :, views]  # Training set × view.
            + effect(0.5, 8, 2, count)  # Start × click.
        )
        lesions.append(split_variance(outputs, views))
    pooled = pool(np.array(lesions))
    assert [part.variance.value for part in pooled] == pytest.approx([4, 2, 1, 3], rel=0.06)
    assert [part.share.value for part in pooled] == pytest.approx([0.4, 0.2, 0.1, 0.3], abs=0.02)
    assert all(part.variance.low < part.variance.value < part.variance.high for part in pooled)


@given(st.integers(0, 999), st.integers(2, 6), st.integers(2, 4), st.integers(2, 4), st.integers(2, 4))
def test_a_balanced_design_matches_the_expected_mean_squares(seed, t, s, v, c):
    y = np.random.default_rng(seed).normal(size=(t, s, v, c))

    def mean_square(own, nesting=()):
        effect = y.mean(axis=tuple(set(range(4)) - {*own, *nesting}), keepdims=True)
        for axis in own:
            effect = effect - effect.mean(axis=axis, keepdims=True)
        freedom = np.prod([y.shape[a] - 1 for a in own]) * np.prod([y.shape[a] for a in nesting])
        return (effect**2).mean() * y.size / freedom

    ms = {
        "t": mean_square([0]),
        "s": mean_square([1], [0]),
        "v": mean_square([2]),
        "c": mean_square([3], [2]),
        "tv": mean_square([0, 2]),
        "tc": mean_square([0, 3], [2]),
        "sv": mean_square([1, 2], [0]),
        "sc": mean_square([1, 3], [0, 2]),
    }
    training = (
        (ms["t"] - ms["s"] - ms["tv"] + ms["sv"]) / (s * v * c)
        + (ms["tv"] - ms["tc"] - ms["sv"] + ms["sc"]) / (s * c)
        + (ms["tc"] - ms["sc"]) / s
    )
    start = (ms["s"] - ms["sv"]) / (v * c) + (ms["sv"] - ms["sc"]) / c + ms["sc"]
    click, view = (ms["c"] - ms["tc"]) / (t * s), (ms["v"] - ms["c"] - ms["tv"] + ms["tc"]) / (t * s * c)
    found = split_variance(y.reshape(t, s, -1), np.repeat(np.arange(v), c))
    assert found == pytest.approx((training, start, click, view), abs=1e-10)


def test_what_the_design_does_not_show_is_undefined():
    one_view = split_variance(np.random.default_rng(0).normal(size=(5, 1, 3)), np.zeros(3, int))
    assert one_view.random_start == 0
    assert np.isnan(one_view.view)
    pooled = pool(np.array([[3, 0, -1, np.nan], [1, 0, 2, np.nan]]))
    assert [part.variance.value for part in pooled[:3]] == [2, 0, 0.5]
    assert [part.share.value for part in pooled[:3]] == [0.8, 0, 0.2]
    assert np.isnan(pooled[3].share.value)


def test_rank_correlation():
    x, y = np.array([1, 2, 2, 4, 7, 9, np.nan, 3.0]), np.array([2, 1, 4, 4, 9, 5, 3, np.nan])
    found = rank_correlation(x, y)
    assert found.n == 6
    assert found.rho.value == pytest.approx(np.corrcoef(rankdata(x[:6]), rankdata(y[:6]))[0, 1])
    assert found.rho.low < found.rho.value < found.rho.high
    assert "the same for every lesion" in rank_correlation(x, np.ones(8)).rho.reason
    assert rank_correlation(x, x).rho[:3] == pytest.approx((1, 1, 1))


def test_jittered_clicks_lie_at_the_distance_in_millimetres_and_in_the_tissue():
    scan, centre = Scan.whole(np.zeros((200, 200), np.uint8), Spacing(0.05, 0.2)), Point(100, 100)
    moved = (np.array([click.point for click in clicks.jittered(scan, centre, 2, 400, "a")]) - centre) * (
        0.05,
        0.2,
    )
    assert np.hypot(*moved.T) == pytest.approx(2, abs=0.002)
    assert np.abs(moved.mean(axis=0)).max() < 0.2
    in_corner = clicks.jittered(scan, Point(0, 0), 2, 5, "a")
    assert len(in_corner) == 5
    assert all(min(click.point) >= -0.5 for click in in_corner)


@pytest.fixture
def discs(monkeypatch):
    """Discs are a quick stand-in for the outline, and follow the click."""

    def disc(method, scan, centre, compare):
        rows, columns = np.ogrid[: scan.shape[0], : scan.shape[1]]
        return Segmentation(np.hypot(rows - centre.row, columns - centre.column) < 30, ())

    monkeypatch.setattr(clicks, "outline_by", disc)


def set_clicks(monkeypatch, by_view):
    monkeypatch.setattr("sonocadx.engine.variability.run.readers_clicks", lambda _: by_view)


def test_the_demos_readers_have_clicked(small_demo, cli, tmp_path, monkeypatch):
    picture = tmp_path / "outlines.png"
    with closing(Project(small_demo)) as project:
        read, views = clicks.readers_clicks(project), project.study.view_by_id
    assert len(read) == 26  # The first view of each lesion but the teaching cases.
    assert [click.by for click in read[min(read)][:2]] == ["Simulated A S1", "Simulated A S2"]
    assert np.median(
        [np.subtract(click.point, views[id_].centre) for id_ in read for click in read[id_]]
    ) == (pytest.approx(0, abs=3))
    # Real outlines are slow, so only a few clicks are kept.
    set_clicks(monkeypatch, {id_: read[id_][:2] for id_ in sorted(read)[:4]})
    name = views[min(read)].lesion
    flags = "--training-sets", 50, "--starts", 2, "--overlay", name, picture
    found = cli.json("variability", small_demo, *flags)
    assert (found["clicks"], found["simulated"], len(found["lesions"])) == ("readers", True, 4)
    assert "used for training only: 26." in found["notes"][0]
    assert 0.7 < found["dice"] < 1
    assert found["overall"]["random_start"]["variance"]["value"] > 0
    assert Image.open(picture).height == 750


def test_identical_clicks_add_nothing_and_sigma_is_the_repeatability_studys(
    small_demo, cli, discs, monkeypatch
):
    with closing(Project(small_demo)) as project:
        views = [project.study.view_by_id[id_] for id_ in clicks.readers_clicks(project)]
    points = {view.id: (view.centre, view.centre, Point(-50, -50)) for view in views}
    set_clicks(
        monkeypatch, {id_: [clicks.Click("A", point) for point in three] for id_, three in points.items()}
    )
    found = cli.json("variability", small_demo, "--classifier", "lda", "--training-sets", 60, "--seed", 3)
    for name in ("click", "random_start"):
        assert found["overall"][name]["variance"]["value"] == pytest.approx(0, abs=1e-12)
    assert found["dice"] == 1
    assert f"Clicks outside the tissue, left out: {len(found['lesions'])}." in found["notes"]
    run = cli.json("repeatability", small_demo, "--classifiers", "lda", "--protocol", "30:60", "--seed", 3)
    cases = {case["case"]: case for case in run["protocols"][0]["classifiers"]["lda"]["cases"]}
    for lesion in found["lesions"]:
        expected = cases[lesion["case"]]
        assert lesion["training_sets"] == expected["tests"]
        assert (lesion["mean"], lesion["sigma"]) == pytest.approx(
            (expected["mean"], expected["sigma"]), rel=1e-5
        )
        views = {click["view"] for click in lesion["clicks"]}
        assert (lesion["variance"]["view"] is None) == (len(views) == 1)
    sigma, difficulty = (
        rankdata([lesion[key] for lesion in found["lesions"]]) for key in ("sigma", "difficulty")
    )
    assert found["correlations"]["difficulty"]["rho"]["value"] == pytest.approx(
        np.corrcoef(sigma, difficulty)[0, 1]
    )


def test_without_readers_the_clicks_are_jittered_alike_on_any_cores(small_demo, discs, monkeypatch):
    set_clicks(monkeypatch, {})
    settings = Settings(clicks=2, training_sets=50, classifier="lda")
    with closing(Project(small_demo)) as project:
        near = finish(VARIABILITY.run(project, settings, Options(n_jobs=1))).outcome
        assert VARIABILITY.latest(project).outcome.summary == near.summary
        (small_demo / "features" / "clicks.h5").unlink()
        same = finish(VARIABILITY.run(project, replace(settings, jitter_mm=1.0), Options(n_jobs=3))).outcome
        far = finish(VARIABILITY.run(project, replace(settings, jitter_mm=4.0))).outcome
    assert "the clicks were jittered" in near.notes[0]
    assert near.document == same.document
    click = [outcome.document["overall"]["click"]["variance"]["value"] for outcome in (near, far)]
    assert 0 < click[0] < click[1]


def test_the_same_clicks_are_outlined_only_once(small_demo, discs, monkeypatch):
    set_clicks(monkeypatch, {})
    settings = Settings(clicks=2, training_sets=50, classifier="lda")
    with closing(Project(small_demo)) as project:
        first = finish(VARIABILITY.run(project, settings)).outcome
        measured = []
        monkeypatch.setattr(clicks, "measure_set", lambda *given: measured.append(1) or measure_set(*given))
        assert (finish(VARIABILITY.run(project, settings)).outcome.document, measured) == (first.document, [])
        finish(VARIABILITY.run(project, replace(settings, seed=1)))
        assert len(measured) == 2 * len(project.study.views)


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        (["--jitter", "nan"], "The jitter must be from"),
        (["--clicks", "1"], "from 2 to 50 clicks"),
        (["--training-sets", "3"], "from 50 to 5,000 training sets"),
        (["--overlay", "nobody", "a.png"], "there is no lesion 'nobody'"),
        (["--overlay", "simulated-001", "a.h5"], "a .png file"),
    ],
)
def test_bad_settings_are_refused(small_demo, cli, flags, cause):
    assert cause in cli.refusal("variability", small_demo, *flags)
