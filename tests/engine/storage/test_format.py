"""docs/reference/format.md is enough to read a project without sonocadx."""

import re
import shutil
from contextlib import closing
from pathlib import Path

import h5py
import numpy as np
import pytest
from support.make_project import make_project

from sonocadx.engine.core.jobs import finish
from sonocadx.engine.project.history import read_history
from sonocadx.engine.repeatability.results import summarise
from sonocadx.engine.results.file import analysis_ids, read_result
from sonocadx.engine.storage.observer_files import read_sessions
from sonocadx.engine.storage.project import Project
from sonocadx.imaging.outlines import from_runs

ROOT = Path(__file__).parents[3]
PAGE = (ROOT / "docs" / "reference" / "format.md").read_text("utf-8")


@pytest.fixture(scope="module")
def today(tmp_path_factory):
    return make_project(tmp_path_factory.mktemp("today") / "S.sonocadx")


@pytest.fixture(params=["today", *sorted(path.name for path in (ROOT / "tests" / "projects").iterdir())])
def project(request, today, tmp_path):
    source = today if request.param == "today" else ROOT / "tests" / "projects" / request.param
    with closing(Project(shutil.copytree(source, tmp_path / "S.sonocadx"))) as opened:
        yield opened


def test_the_code_on_the_page_reads_what_sonocadx_reads(project):
    code = (ROOT / "docs" / "reference" / "read_project.py").read_text("utf-8")
    assert "sonocadx" not in code
    exec(code, page := {})
    for found, view in zip(page["views"](project.path), project.study.views, strict=True):
        scan, mark = project.scan(view), project.mark(view)
        assert (found["lesion"], found["pathology"]) == (view.lesion, project.truth_of(view.lesion).pathology)
        assert np.array_equal(found["pixels"], scan.pixels)
        assert np.array_equal(found.get("outline"), mark and from_runs(mark.runs, scan.shape))
        assert np.array_equal(found.get("features"), mark and mark.features)
    assert {
        key: {name: set(cell.split("&")) - {"cannot assess"} for name, cell in choices.items() if cell}
        for key, choices in page["answers"](project.path).items()
    } == {
        (session.reader, session.name, session.cases[place][0], answer.aided): answer.response.choices
        for session in read_sessions(project)
        for place, answer in (*session.latest.items(), *session.latest_aided.items())
    }
    (id_,) = project.run_ids()
    with np.errstate(invalid="ignore"):
        means = page["mean_outputs"](project.path / "runs" / f"{id_}.h5", "lda")
    results = summarise(project.load_run(id_)).protocols[0].classifiers["lda"]
    assert list(means.values()) == pytest.approx(list(results.mean), nan_ok=True)
    for id_ in analysis_ids(project):
        document = page["analysis"](project.path / "analyses" / f"{id_}.h5")
        assert document == read_result(project, id_).outcome.document
    entries = [entry for entry in page["history"](project.path) if entry["what"] != "file"]
    assert [(entry["time"], entry["author"], entry["detail"]) for entry in entries] == [
        (line.time, line.author, line.detail) for line in finish(read_history(project)).lines
    ]


def test_the_page_names_all_that_is_stored(today):
    names = set()

    def collect(path, item):
        names.update(item.attrs)
        if not re.search("(choices|known)/", path):  # Those are the lexicon's.
            names.add(path.rpartition("/")[2])

    for path in today.rglob("*.h5"):
        names.add(path.relative_to(today).parts[0].removesuffix(".h5"))
        with h5py.File(path) as file:
            names.update(file.attrs)
            file.visititems(collect)
    named = {word for span in re.findall("`([^`]+)`", PAGE) for word in re.findall(r"\w+", span)}
    assert {name for name in names - named if not name.isdecimal()} == {"lda"}
