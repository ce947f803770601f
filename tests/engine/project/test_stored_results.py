from contextlib import closing
from dataclasses import replace

import pytest

from sonocadx.engine.outlining.editor import Annotator
from sonocadx.engine.storage.observer_files import read_sessions, write_session
from sonocadx.engine.storage.project import Project
from sonocadx.engine.study.records import Pathology
from sonocadx.engine.study.sessions import TEACHING
from sonocadx.imaging.geometry import Point

QUICK = ("--classifiers", "lda", "--protocol", "30:20")


@pytest.fixture
def analysed(cli, small_demo):
    cli.text("repeatability", small_demo, *QUICK)
    cli.text("agreement", small_demo, "--seed", 5)
    cli.text("mrmc", small_demo, "--threshold", 30)
    cli.text("plan", small_demo, "--classifiers", "lda", "--iterations", 40)
    return small_demo


def reasons(cli, path):
    return {
        result["kind"]: result["reason"] for result in cli.json("runs", path)["results"] if result["stale"]
    }


def test_each_result_is_current_and_repeats(cli, analysed):
    results = cli.json("runs", analysed)["results"]
    assert [(result["kind"], result["stale"]) for result in results] == [
        (kind, False) for kind in ("plan", "aided", "agreement", "repeatability")
    ]
    for result in results:
        assert cli.json("runs", analysed, "--repeat", result["id"])["same"]
    assert "no stored result 'x'" in cli.refusal("runs", analysed, "--repeat", "x")


def test_a_change_makes_stale_just_what_read_it(cli, analysed):
    with closing(Project(analysed)) as project:
        view = project.study.views[0]
        Annotator(project, "me").click(view, Point(40, 200))
    moved = f"Stale. Since this result was made, the outlines of 1 lesion ({view.lesion}) changed."
    assert reasons(cli, analysed) == {"plan": moved, "repeatability": moved}

    def drop_an_answer(name):
        with closing(Project(analysed)) as project:
            session = next(read for read in read_sessions(project) if read.name == name and read.finished)
            write_session(project, replace(session, answers=session.answers[1:]))
            return project.study.view_by_id[session.cases[session.answers[0].place][0]].lesion

    drop_an_answer(TEACHING)
    assert set(reasons(cli, analysed)) == {"plan", "repeatability"}
    unread = drop_an_answer("aided-1")
    stale = reasons(cli, analysed)
    assert set(stale) == {"plan", "repeatability", "aided"}
    assert f"the aided readings of 1 lesion ({unread}) changed" in stale["aided"]
    unread = drop_an_answer("1")
    assert f"the readings of 1 lesion ({unread}) changed" in reasons(cli, analysed)["agreement"]


def test_after_new_pathology_an_analysis_comes_out_differently(cli, analysed):
    with closing(Project(analysed)) as project:
        benign = [name for name, truth in project.truth.items() if truth.pathology is Pathology.BENIGN]
        changed = {name: project.truth[name]._replace(pathology=Pathology.MALIGNANT) for name in benign[:4]}
        project.commit(project.study, {**project.truth, **changed})
    stale = reasons(cli, analysed)
    assert len(stale) == 4
    assert all("the pathology of 4 lesions" in reason for reason in stale.values())
    assert cli.run("runs", analysed, "--repeat", "latest") == 1
    assert "came out differently. Stale." in cli.out


def test_a_damaged_result_is_named_and_the_rest_listed(cli, analysed):
    (file,) = analysed.glob("analyses/*-aided.h5")
    file.write_bytes(file.read_bytes()[:-1])
    listed = {result["kind"]: result for result in cli.json("runs", analysed)["results"]}
    assert (listed["aided"]["stale"], listed["plan"]["stale"]) == (None, False)
    assert file.name in listed["aided"]["reason"]
