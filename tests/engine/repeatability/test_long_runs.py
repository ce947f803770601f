"""These tests cover runs that keep no outputs, that are interrupted, and that are repeated."""

import subprocess
import sys
from contextlib import closing
from dataclasses import replace

import numpy as np
import pytest

from sonocadx.engine.core.jobs import finish
from sonocadx.engine.repeatability import batches, bootstrap
from sonocadx.engine.repeatability import run as repeatability
from sonocadx.engine.repeatability.json import repeatability_document
from sonocadx.engine.repeatability.repeat import repeat_run
from sonocadx.engine.repeatability.results import summarise
from sonocadx.engine.repeatability.run import recount, resume_run, study_repeatability
from sonocadx.engine.storage.checkpoint_file import KEPT, unfinished_runs
from sonocadx.engine.storage.project import Project
from sonocadx.engine.study.runs import Protocol, Settings

SETTINGS = Settings(protocols=(Protocol(120, 90), Protocol(60, 70)), seed=3)
COUNTING = "Counting at the thresholds"


@pytest.fixture
def project(tmp_path):
    with closing(Project.create(tmp_path / "p.sonocadx")) as made:
        yield made


@pytest.fixture(scope="module")
def table(reference):
    return reference / "features_small.csv"


@pytest.fixture(scope="module")
def whole(table):
    return finish(study_repeatability(SETTINGS, features=table))


@pytest.fixture(autouse=True)
def small_batches(monkeypatch):
    monkeypatch.setattr(bootstrap, "_CELLS_PER_BATCH", 120 * 7)


@pytest.fixture
def large(monkeypatch):
    monkeypatch.setattr(batches, "KEPT_OUTPUTS", 0)


def numbers(results):
    return repeatability_document(results)["protocols"]


def cancel(job, stage="Bootstrap", after=40):
    with closing(job):
        return next(
            progress for progress in job if progress.stage.startswith(stage) and progress.done > after
        )


@pytest.mark.parametrize("n_jobs", [1, 3])
def test_a_run_that_keeps_no_outputs_gives_the_same_bits(large, project, table, whole, n_jobs):
    results = finish(study_repeatability(SETTINGS, project, table, n_jobs=n_jobs))
    assert all(part.tested.size == part.trials["bnn"].outputs.size == 0 for part in results.run.iterations)
    assert results.complete
    assert numbers(results) == numbers(whole)
    assert numbers(summarise(project.load_run(*project.run_ids()))) == numbers(whole)


def test_its_histograms_are_those_of_the_outputs(large, table, whole):
    alone, kept = finish(study_repeatability(SETTINGS, features=table)).protocols[0], whole.protocols[0]
    for case in range(0, 120, 9):
        outputs = np.sort(kept.outputs_of("lda", case))
        edges = outputs.mean() + outputs.std(ddof=1) * np.r_[-1e9, np.arange(-3.5, 4, 0.5), 1e9]
        assert alone.classifiers["lda"].histograms[case].tolist() == np.histogram(outputs, edges)[0].tolist()
        np.testing.assert_allclose(alone.outputs_of("lda", case), outputs, atol=outputs.std(ddof=1) / 2)


def test_its_crossings_are_counted_again_at_another_threshold(large, table, whole):
    results = finish(study_repeatability(SETTINGS, features=table))
    moved = numbers(finish(recount(results.run, {"bnn": 0.5})))
    assert moved == numbers(finish(recount(whole.run, {"bnn": 0.5}))) != numbers(whole)
    assert numbers(summarise(results.run)) == numbers(whole)


def test_a_model_without_weights_is_refitted_for_the_second_pass(monkeypatch, table):
    settings = Settings(("logistic", "lda"), (Protocol(100, 12),), select=2)
    kept = finish(study_repeatability(settings, features=table, n_jobs=1))
    monkeypatch.setattr(batches, "KEPT_OUTPUTS", 0)
    assert numbers(finish(study_repeatability(settings, features=table, n_jobs=1))) == numbers(kept)
    assert sum(numbers(kept)[0]["selected"].values()) == pytest.approx(2)


@pytest.mark.parametrize(("kept", "stage"), [(10**6, "Bootstrap"), (0, "Bootstrap"), (0, COUNTING)])
def test_a_cancelled_run_goes_on_where_it_stopped(monkeypatch, project, table, whole, kept, stage):
    monkeypatch.setattr(batches, "KEPT_OUTPUTS", kept)
    stopped = cancel(study_repeatability(SETTINGS, project, table), stage)
    (unfinished,) = unfinished_runs(project)
    assert (unfinished.done, unfinished.total) == (160 if stage == COUNTING else stopped.done, 160)
    seen = []
    results = finish(study_repeatability(SETTINGS, project, table), seen.append)
    assert (seen[0].stage, seen[0].done) == (f"{stage}, resumed", stopped.done + 7)
    assert f"resumed after {unfinished.done} of 160 iterations" in results.run.info.notes[-1]
    assert numbers(results) == numbers(whole)
    assert (unfinished_runs(project), len(project.run_ids())) == ([], 1)


def test_a_killed_run_is_resumed_from_the_project_alone(tmp_path, table, whole):
    Project.create(path := tmp_path / "p.sonocadx").close()
    script = f"""
import os, pathlib
from sonocadx.engine.storage.project import Project
from sonocadx.engine.study.runs import Protocol, Settings
from sonocadx.engine.repeatability import bootstrap, run as repeatability
bootstrap._CELLS_PER_BATCH, repeatability.CHECKPOINT_INTERVAL_S = 600, 0
project, table = Project(pathlib.Path({str(path)!r})), pathlib.Path({str(table)!r})
for progress in repeatability.study_repeatability({SETTINGS!r}, project, table):
    if progress.done > 50:
        os._exit(9)
"""
    assert subprocess.run([sys.executable, "-c", script]).returncode == 9
    with closing(Project(path)) as project:
        (unfinished,) = unfinished_runs(project)
        results = finish(resume_run(project, unfinished.key))
        assert unfinished_runs(project) == []
    assert "was resumed" in results.run.info.notes[-1]
    assert numbers(results) == numbers(whole)


def test_ctrl_c_in_the_middle_of_a_sum_leaves_no_half_checkpoint(large, monkeypatch, project, table, whole):
    add, calls = batches.add_moments, iter(range(99))

    def interrupted(*arguments):
        add(*arguments)
        if next(calls) == 8:
            raise KeyboardInterrupt

    monkeypatch.setattr(batches, "add_moments", interrupted)
    with pytest.raises(KeyboardInterrupt):
        finish(study_repeatability(SETTINGS, project, table))
    assert numbers(finish(study_repeatability(SETTINGS, project, table))) == numbers(whole)


def test_only_the_same_run_is_resumed_and_few_are_kept(project, table):
    for seed in range(KEPT + 1):
        assert cancel(study_repeatability(replace(SETTINGS, seed=seed), project, table)).stage == "Bootstrap"
    assert [run.settings.seed for run in unfinished_runs(project)] == [3, 2, 1]


def test_a_damaged_checkpoint_costs_only_time(project, table, whole):
    cancel(study_repeatability(SETTINGS, project, table))
    (file,) = project.path.glob("checkpoints/*")
    file.write_bytes(file.read_bytes()[:-99])
    results = finish(study_repeatability(SETTINGS, project, table))
    assert "was damaged" in results.run.info.notes[-1]
    assert numbers(results) == numbers(whole)


def test_a_checkpoint_that_cannot_be_written_does_not_stop_the_run(monkeypatch, project, table, whole):
    monkeypatch.setattr(repeatability, "CHECKPOINT_INTERVAL_S", 0)
    (project.path / "checkpoints").write_text("in the way")
    assert numbers(finish(study_repeatability(SETTINGS, project, table))) == numbers(whole)


def test_a_repeat_says_whether_it_came_out_the_same(project, whole):
    project.save_run(whole.run)
    assert finish(repeat_run(project, whole.run.info.id))[:2] == (True, 0)
    first, second = whole.run.iterations
    moved = first.trials["lda"]._replace(outputs=first.trials["lda"].outputs + 0.25)
    info = whole.run.info._replace(id="1", versions={"numba": "0.1"})
    first = replace(first, trials={**first.trials, "lda": moved})
    project.save_run(replace(whole.run, info=info, iterations=(first, second)))
    repeated = finish(repeat_run(project, "1"))
    assert repeated[:2] == (False, pytest.approx(0.25))
    assert "numba 0.1 →" in repeated.sentence
