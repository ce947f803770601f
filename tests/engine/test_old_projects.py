"""A project of each released format opens whole. The files in tests/projects are never made again."""

import shutil
from contextlib import closing
from pathlib import Path

import pytest

from sonocadx.engine.reports.results import summarise
from sonocadx.engine.storage.observer_files import read_protocol, read_sessions
from sonocadx.engine.storage.project import FORMAT_VERSION, Project
from sonocadx.engine.workflows.blinded import Sitting

PROJECTS = Path(__file__).parents[1] / "projects"


@pytest.fixture
def first(tmp_path):
    with closing(
        Project(shutil.copytree(PROJECTS / "format-1.sonocadx", tmp_path / "S.sonocadx"))
    ) as project:
        yield project


def test_every_format_has_a_project():
    assert {path.stem for path in PROJECTS.iterdir()} == {f"format-{n + 1}" for n in range(FORMAT_VERSION)}


def test_format_1_images_truth_and_marks(first):
    masked, drawn, loop = first.study.views
    assert first.truth["simulated-2"] == ("malignant", 51, "carcinoma", "")
    assert first.scan(masked).panes[0].spacing == pytest.approx((0.2, 0.2))
    assert (first.scan(masked).pixels[first.reference(masked)] == 40).all()
    assert (loop.frames, first.frame(loop, 1).pixels[0, 0]) == (2, 155)
    assert [first.mark(view) and first.mark(view).method for view in first.study.views] == [
        "horsch",
        "hand",
        None,
    ]
    assert (first.mark(drawn).size[:2], first.mark(drawn).stamp.author) == (pytest.approx((6, 4)), "Ann")


def test_format_1_run(first):
    results = summarise(first.load_run(*first.run_ids()))
    assert (results.run.settings.seed, results.run.info.inputs_hash) == (3, results.run.table.digest())
    aucs = [one.auc.value for one in results.protocols[0].classifiers.values()]
    assert aucs == pytest.approx([0.9590258898521768, 0.9419662058600928])


def test_format_1_observer_study(first):
    assert [(one.design.gap_days, one.reason) for one in read_protocol(first).versions] == [
        (28, ""),
        (14, "Shorter"),
    ]
    sessions = {one.name: one for one in read_sessions(first)}
    assert {name: (len(one.answers), bool(one.finished)) for name, one in sessions.items()} == {
        "teaching": (1, True),
        "1": (2, True),
        "2": (1, False),
    }
    response = sessions["2"].answers[0].response
    assert [response.choices[name] for name in ("margin", "posterior", "likelihood")] == [
        {"angular", "indistinct"},
        set(),
        {"12.5"},
    ]
    assert (response.comment, response.clicks, sessions["2"].override.reason) == (
        "Schön",
        {0: (26, 30)},
        "A pilot",
    )
    assert Sitting(first, "Simulated A").step().response.comment == "draft"
