import csv
import math
import shutil
from contextlib import closing
from dataclasses import replace

import pytest
from support.readers import AID, NAMES, OUTPUTS, amend, design, filled, make_study, read

from sonocadx.engine.core.errors import InputError
from sonocadx.engine.core.jobs import finish
from sonocadx.engine.frozen_model.catalogue import open_model
from sonocadx.engine.frozen_model.project_scores import score_project
from sonocadx.engine.observer.aided_readings import aided_readings, export_aided_readings
from sonocadx.engine.observer.progress import read_board
from sonocadx.engine.observer.readings import project_ratings
from sonocadx.engine.observer.session import Sitting
from sonocadx.engine.storage.observer_files import (
    growing_packer,
    read_protocol,
    read_sessions,
)
from sonocadx.engine.storage.project import Project
from sonocadx.engine.study.blind import Reveal
from sonocadx.engine.study.form import LIKELIHOOD
from sonocadx.engine.study.observer import ComputerOutput, Extra


@pytest.fixture(scope="module")
def _study(tmp_path_factory):
    return make_study(tmp_path_factory.mktemp("study"))


@pytest.fixture
def project(_study, tmp_path):
    with closing(Project(shutil.copytree(_study, tmp_path / _study.name))) as opened:
        yield opened


def test_the_output_shows_only_once_the_answer_is_on_disk_and_that_never_changes(project):
    design(project, sessions=0, extras=(Extra.CATEGORY,), aided_sessions=1, aid=AID)
    sitting = Sitting(project, "Ann")
    first = filled(sitting.questions, 0, 12)
    assert (sitting.step().reveal, sitting.questions[-1]) == (None, LIKELIHOOD)
    with pytest.raises(InputError, match="needs a likelihood"):
        sitting.answer(first.cannot_assess(LIKELIHOOD))
    sitting.answer(first)
    sitting = Sitting(project, "Ann")  # As after a crash.
    view = read_sessions(project)[0].cases[0]
    assert (sitting.step().number, sitting.step().reveal) == (1, Reveal(first, OUTPUTS[view], 0.25))
    with pytest.raises(InputError, match="not asked"):
        sitting.answer(filled(sitting.questions, 1))
    sitting.move(1, None)
    assert sitting.step().number == 1
    sitting.answer(filled(sitting.aided_questions, 2, 40))
    assert (sitting.step().number, sitting.step().reveal) == (2, None)
    sitting.move(-1, None)
    assert sitting.step().reveal.locked == first
    sitting.answer(filled(sitting.aided_questions, 3, 55))
    sitting.answer(first)
    readings, notes = aided_readings(project)
    assert readings == [("Ann", "aided-1", NAMES[view[0]], 12, "2", 55, "4b", OUTPUTS[view])]
    assert "Answers left out, as the aided answer is still to come: 1." in notes
    with pytest.raises(InputError, match="not answered yet"):
        read(project, 6).finish()


def test_aided_sessions_come_last_and_stay_out_of_the_agreement(project, tmp_path):
    aid = AID._replace(outputs={case: output for case, output in OUTPUTS.items() if case != (3,)})
    advice = design(project, sessions=1, aided_sessions=1, aid=aid, show_interval=False, aided_only=("Ann",))
    assert advice == ["Lesions with no output from the computer, which aided sessions leave out: zebra3."]
    assert [standing.progress for standing in read_board(project).standings] == [
        ["–", "0 of 4"],
        ["0 of 5", "0 of 4"],
    ]
    assert read(project, 1).step().reveal.output[1:] == (None, None)
    assert read(project, reader="Bartholomew").aided_questions == ()
    read(project, reader="Bartholomew", term=1)
    (ratings,) = project_ratings(project)
    assert {(rating.reader, rating.session) for rating in ratings.ratings} == {("Bartholomew", "1")}
    assert export_aided_readings(project, tmp_path / "a.csv") == 4
    first = next(csv.DictReader((tmp_path / "a.csv").read_text().splitlines()))
    assert list(first.values()) == [
        "zebra0",
        "Bartholomew",
        "aided-1",
        "30.0",
        "",
        "60.0",
        "",
        "0.1234",
        "",
        "",
    ]


def test_outputs_that_a_reader_has_seen_are_fixed(project):
    with pytest.raises(InputError, match="or a saved model"):
        design(project, aided_sessions=1)
    design(project, sessions=0, aided_sessions=1, aid=AID._replace(outputs={(0,): ComputerOutput(0.5)}))
    read(project, 1)
    with pytest.raises(InputError, match="Keep to Model tapir"):
        amend(project, aid=AID._replace(model="Another"))
    with pytest.raises(InputError, match="interval"):
        amend(project, show_interval=False)
    with pytest.raises(InputError, match="Ann may have seen"):
        amend(project, sessions=1)
    amend(project, aid=AID)
    assert read_protocol(project).design.aid.outputs == OUTPUTS | {(0,): ComputerOutput(0.5)}


def test_an_answer_whose_save_failed_is_not_stored_with_the_next(project):
    design(project, extras=(Extra.CLICK,))
    read(project, 4, comment="é")
    (session,) = read_sessions(project)
    a, b, c, d = session.answers
    pack = growing_packer(replace(session, answers=(a,)))
    for answers in ((a, d), (a,), (a, b), (a, b, d), (a, b, c), (a, b, c, d)):
        packed = pack(replace(session, answers=answers))["answers"]
        assert packed["place"].tolist() == [answer.place for answer in answers]
        assert (
            packed["clicks"]["row"].tolist() == packed["comments"]["row"].tolist() == [*range(len(answers))]
        )


def test_the_design_command_fixes_a_frozen_models_outputs(cli, small_demo, tmp_path):
    model = tmp_path / "m.sonomodel"
    for path in (small_demo / "protocol.h5", *small_demo.glob("history/*"), *small_demo.glob("sessions/*")):
        path.unlink()
    cli.text("freeze", small_demo, "--classifier=lda", "--out", model)
    assert "Add --aided 1" in cli.refusal("design", small_demo, "--readers=Ann", "--model", model)
    flags = "--readers=Ann,Bo", "--aided=1", "--no-interval", "--prevalence=0.1", "--aided-only=Bo"
    assert "3 sessions and 1 aided (no interval)" in cli.text("design", small_demo, *flags, "--model", model)
    with closing(Project(small_demo)) as project:
        scored = finish(score_project(open_model(model), project, 0.1)).lesions
        opinions = {lesion.name: lesion.opinion for lesion in scored}
        reveal = read(project, 1, "Bo").step().reveal
        lesion = project.study.view_by_id[read_sessions(project)[0].cases[0][0]].lesion
    assert (reveal.output, reveal.prevalence) == ((opinions[lesion].probability, None, None), 0.1)


def test_the_demo_has_aided_readings_clicks_and_a_session_to_try(small_demo):
    with closing(Project(small_demo)) as project:
        readings, notes = aided_readings(project)
        assert (len(readings), len({reading.reader for reading in readings}), notes) == (5 * 26, 5, [])
        sitting = Sitting(project, "You (aided)")
        assert (sitting.title, sitting.step().number) == ("Aided session 1", 1)
        errors_mm = [
            0.09 * math.dist(answer.response.clicks[0], project.study.view_by_id[session.cases[at][0]].centre)
            for session in read_sessions(project)
            for at, answer in session.latest.items()
        ]
    assert 0.5 < sum(errors_mm) / len(errors_mm) < 1.5
