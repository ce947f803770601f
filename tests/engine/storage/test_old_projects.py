"""A project of each released format opens whole. The files in tests/projects are never made again."""

import errno
import itertools
import os
import shutil
from contextlib import closing
from pathlib import Path

import pytest
from filelock import FileLock
from support.shapes import snapshot

import sonocadx
from sonocadx.engine.core.errors import InputError
from sonocadx.engine.observer.reader_mode import leave_reader_mode
from sonocadx.engine.observer.session import Sitting
from sonocadx.engine.outlining.editor import Annotator
from sonocadx.engine.repeatability.results import summarise
from sonocadx.engine.results.file import analysis_ids, read_result
from sonocadx.engine.storage.observer_files import read_protocol, read_sessions
from sonocadx.engine.storage.project import FORMAT_VERSION, Project

PROJECTS = Path(__file__).parents[2] / "projects"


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
    aucs = [result.auc.value for result in results.protocols[0].classifiers.values()]
    assert aucs == pytest.approx([0.9590258898521768, 0.9419662058600928])


def test_format_1_observer_study(first):
    assert [(version.design.gap_days, version.reason) for version in read_protocol(first).versions] == [
        (28, ""),
        (14, "Shorter"),
    ]
    sessions = {session.name: session for session in read_sessions(first)}
    assert {name: (len(session.answers), bool(session.finished)) for name, session in sessions.items()} == {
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


def test_format_1_opens_unchanged_where_it_cannot_be_written(tmp_path, monkeypatch, cli):
    def refuse(*_, **__):
        raise OSError(errno.EROFS, "Read-only file system")

    path = shutil.copytree(PROJECTS / "format-1.sonocadx", tmp_path / "S.sonocadx")
    monkeypatch.setattr(FileLock, "acquire", refuse)
    with closing(Project(path)) as project:
        assert project.read_only == "its folder cannot be written (Read-only file system)"
        assert (project.method, project.mark(project.study.views[1]).method) == ("horsch", "hand")
    assert cli.json("check", path)["ok"]
    assert snapshot(path) == snapshot(PROJECTS / "format-1.sonocadx")


def test_an_upgrade_keeps_the_originals_and_survives_a_crash_at_any_step(first, tmp_path, monkeypatch, cli):
    before, numbers, sync = snapshot(first.path), itertools.count(), os.fsync

    def keep_what_a_crash_would_leave(file):
        sync(file)
        shutil.copytree(first.path, tmp_path / f"crash-{next(numbers)}")

    with monkeypatch.context() as patch:
        patch.setattr(os, "fsync", keep_what_a_crash_would_leave)
        Annotator(first).accept(first.study.views[0])
    shutil.copytree(first.path, tmp_path / "crash-after")  # Windows syncs no folder after the last rename.
    originals = snapshot(first.path / "format-1")
    assert originals == {
        name: content for name, content in before.items() if name.parts[0] not in ("images", "runs")
    }
    outcomes = set()
    for crashed in tmp_path.glob("crash-*"):
        assert cli.json("check", crashed)["ok"]
        with closing(Project(crashed)) as project:
            view = project.study.views[0]
            assert (project.study, project.truth, project.method) == (first.study, first.truth, "horsch")
            outcomes.add((project.format_version, project.mark(view).checked))
            Annotator(project).accept(view)
        assert [entry["what"] for entry in cli.json("history", crashed)["entries"]] == ["project", "outline"]
    assert outcomes == {(1, False), (3, False), (3, True)}


def test_format_2(tmp_path, cli):
    """The values are those that tests/support/make_project.py gave it."""
    path = shutil.copytree(PROJECTS / "format-2.sonocadx", tmp_path / "S.sonocadx")
    assert cli.json("check", path)["ok"]
    (entry,) = cli.json("history", path, "--search", "hand outline")["entries"]
    assert (entry["author"], entry["subject"]) == ("Ann", "simulated-1, view 1")
    with closing(Project(path)) as project:
        marks = list(map(project.mark, project.study.views))
        assert [mark and mark.method for mark in marks] == ["learned", "hand", "reference", None, "learned"]
        assert marks[1].size[:2] == pytest.approx((6, 4))
        assert (project.method, project.truth["simulated-3"][:2]) == ("learned", ("malignant", 53))
        protocol, run = read_protocol(project), project.load_run(*project.run_ids())
        assert protocol.design.aid.outputs[(1,)] == pytest.approx((0.2, 0.05, 0.9))
        assert [package.reader for package in protocol.packages] == ["Simulated B"]
        sessions = {(session.reader[-1], session.name): session for session in read_sessions(project)}
        assert [session.answered for _, session in sorted(sessions.items())] == [4, 4, 1] * 2
        given = sessions["A", "aided-1"]
        likelihoods = [
            answers[0].response.choices["likelihood"] for answers in (given.latest, given.latest_aided)
        ]
        assert likelihoods == [{"30"}, {"60"}]
        assert (len(sessions["B", "1"].set_aside), sessions["B", "1"].settlements[0].kept) == (1, "file")
        assert (run.settings.select, run.iterations[0].chosen.sum()) == (2, 24)
        assert 0.5 < summarise(run).protocols[0].classifiers["lda"].auc.value < 1
        assert read_result(project, *analysis_ids(project)).outcome.document["difference"]["value"] == 0


def test_format_3(tmp_path, cli):
    """The values are those that tests/support/make_project.py gave it."""
    path = shutil.copytree(PROJECTS / "format-3.sonocadx", tmp_path / "S.sonocadx")
    assert cli.json("check", path)["ok"]
    study = sonocadx.open_project(path)
    cases = study.cases().set_index("case")
    assert cases.loc["simulated-0", ["site", "birads"]].tolist() == ["Łódź", "4a"]
    assert cases["excluded"].dropna().to_dict() == {"simulated-4": "No biopsy"}
    assert study.earlier_outlines("simulated-1")["method"].tolist() == ["learned"]
    results = cli.json("runs", path)["results"]
    assert [(result["kind"], result["stale"]) for result in results] == [
        ("validation", False),
        ("performance", False),
        ("agreement", False),
        ("repeatability", False),
        ("aided", True),
    ]
    assert results[2]["name"] == "Первое"
    assert all(study.result(result["id"]).finding for result in results)
    with closing(Project(path)) as project:
        design = read_protocol(project).design
        assert (design.briefing, design.shows) == ("Lesen Sie zügig.", ("age", "outline", "category"))
        assert (design.clinical[(3,)].age, design.aid.findings[(2,)].category) == (53, "4b")
        sessions = {(session.reader, session.name): session for session in read_sessions(project)}
        assert [caliper.mm for caliper in sessions["Simulated A", "1"].latest[0].response.calipers] == [10]
        assert sessions["Consensus", "final"].answers[0].response.choices["shape"] == {"round"}
        assert sessions["Computer", "opinion"].answers[0].response.choices["birads"] == {"4b"}
        with pytest.raises(InputError, match="not the password"):
            leave_reader_mode(project, "shut")
        leave_reader_mode(project, "open")
    study.undo()
    assert study.cases()["excluded"].isna().all()
