import csv
from contextlib import closing
from dataclasses import replace
from datetime import UTC, datetime, timedelta

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support.shapes import save_mask, save_scan, snapshot, write

from sonocadx.engine.core.errors import InputError
from sonocadx.engine.core.jobs import finish
from sonocadx.engine.importing.run import import_files
from sonocadx.engine.observer import schedule
from sonocadx.engine.observer.design import Plan, current_plan, save_plan
from sonocadx.engine.observer.progress import read_board
from sonocadx.engine.observer.readings import export_readings, project_ratings, store_reading
from sonocadx.engine.observer.session import Sitting
from sonocadx.engine.outlining.editor import Annotator
from sonocadx.engine.storage.observer_files import read_protocol, read_sessions, write_session
from sonocadx.engine.storage.project import Project
from sonocadx.engine.study.blind import AllAnswered, BlindCase, Waiting
from sonocadx.engine.study.form import Response
from sonocadx.engine.study.observer import Design, Extra
from sonocadx.engine.study.ratings import Rating, RatingSet
from sonocadx.engine.study.sessions import Answer, ReadingSession
from sonocadx.engine.tables.lexicons import load_lexicon
from sonocadx.engine.tables.ratings import read_ratings
from sonocadx.imaging.geometry import Point

FOURTH, FIFTH = load_lexicon("birads4"), load_lexicon("birads5")
START = datetime(2030, 1, 1, 9, tzinfo=UTC)
NAMES = [f"L{number}" for number in range(6)]


@pytest.fixture
def day(monkeypatch):
    def set_day(number):
        monkeypatch.setattr(schedule, "now", lambda: START + timedelta(days=number))

    set_day(0)
    return set_day


@pytest.fixture
def project(tmp_path, day):
    for seed, name in enumerate(NAMES):
        save_scan(tmp_path / "in" / f"{name}.png", seed)
        save_mask(tmp_path / "in" / f"{name}_mask.png")
    rows = [f"{name},{'malignant' if number % 2 else 'benign'}" for number, name in enumerate(NAMES)]
    with closing(Project.create(tmp_path / "S.sonocadx")) as made:
        finish(
            import_files(made, [tmp_path / "in"], write(tmp_path / "t.csv", "\n".join(["case,label", *rows])))
        )
        yield made


def design(project, teaching=(), reason="", lesions=NAMES, **fields):
    fields = {"lexicon": FOURTH, "readers": ("Ann", "Bo"), "sessions": 2, "gap_days": 10} | fields
    return save_plan(project, Plan(Design(**fields), lesions, {name: {} for name in teaching}), "PI", reason)


def filled(sitting, term=0):
    return Response({question.name: frozenset([question.terms[term].name]) for question in sitting.questions})


def read(project, cases=None, reader="Ann", term=0):
    """Read that many cases or, with None, the whole session, which is then locked."""
    sitting, done = Sitting(project, reader), 0
    while done != cases and isinstance(sitting.step(), BlindCase):
        sitting.answer(filled(sitting, term))
        done += 1
    if cases is None:
        sitting.finish()
    return sitting


def test_each_session_has_its_own_order_and_the_seed_fixes_it(project):
    def orders(seed):
        design(project, seed=seed)
        protocol = read_protocol(project)
        return [
            schedule.new_session(protocol, reader, name).cases for reader in ("Ann", "Bo") for name in "12"
        ]

    first = orders(1)
    assert len(set(first)) == 4
    assert {tuple(sorted(order)) for order in first} == {tuple((view,) for view in range(6))}
    assert first == orders(1) != orders(2)


def test_the_gap_holds_for_each_case(project, day):
    design(project)
    read(project, 3)
    day(4)
    read(project)
    first_read = {s.cases[a.place]: a.time for s in read_sessions(project) for a in s.answers}
    second = schedule.new_session(read_protocol(project), "Ann", "2").cases
    day(9.9)
    assert Sitting(project, "Ann").step() == Waiting(first_read[second[0]] + timedelta(days=10))
    with pytest.raises(InputError, match="no case to answer"):
        (sitting := Sitting(project, "Ann")).answer(filled(sitting))
    day(10)
    stop = next(place for place, case in enumerate(second) if first_read[case] > START)
    assert read(project, 6).step() == Waiting(START + timedelta(days=14))
    standing = read_board(project).standings[0]
    assert (standing.progress[1], standing.resume) == (f"{stop} of 6", START + timedelta(days=14))
    day(14)
    assert read(project, 6).step() == AllAnswered(6)


def test_an_override_is_recorded_and_its_answers_are_marked(project):
    design(project)
    read(project)
    with pytest.raises(InputError, match="Give a reason"):
        Sitting(project, "Ann").override_gap("PI", " ")
    Sitting(project, "Ann").override_gap("PI", "Leaving the country")
    read(project, 2)
    assert ["PI", "Gap overridden for Ann, session 2 (2 answers given early)", "Leaving the country"] in [
        row[1:] for row in read_board(project).record.rows
    ]
    assert "Answers given before the gap had passed, kept: 2." in project_ratings(project)[0].notes


def test_a_changed_answer_counts_and_the_first_is_kept(project):
    design(project)
    sitting = read(project, 2)
    sitting.move(-5, None)
    assert sitting.step().response == filled(sitting)
    with pytest.raises(InputError, match="You changed this answer"):
        sitting.move(1, filled(sitting, 1))
    sitting.answer(filled(sitting, 1))
    sitting.move(5, None)
    assert sitting.step().number == 3
    assert [answer.place for answer in read_sessions(project)[0].answers] == [0, 1, 0]
    assert sorted(min(rating.terms["shape"]) for rating in project_ratings(project)[0].ratings) == [
        "oval",
        "round",
    ]


def test_only_a_whole_answer_and_a_whole_session_are_taken_and_then_it_locks(project):
    design(project)
    sitting = read(project, 5)
    with pytest.raises(InputError, match="Shape is not answered"):
        sitting.answer(Response())
    with pytest.raises(InputError, match="not answered yet"):
        sitting.finish()
    sitting.answer(filled(sitting))
    sitting.finish()
    with pytest.raises(InputError, match="locked"):
        sitting.move(-1, None)


def test_teaching_comes_first_tells_the_truth_and_stays_out_of_the_analysis(project):
    old = Rating(
        "x",
        "Expert",
        "1",
        {
            "shape": frozenset(["round"]),
            "margin": frozenset(["angular", "spiculated"]),
            "echo_pattern": frozenset(["complex cystic and solid"]),
        },
    )
    store_reading(project, RatingSet(FIFTH, [old]), {"x": "L1"})
    design(project, teaching=["L1"])
    sitting = Sitting(project, "Ann")
    known = {"shape": {"round"}, "echo_pattern": {"complex"}}
    assert sitting.answer(filled(sitting)) == (known, "malignant")
    sitting.finish()
    sitting = read(project, 4)
    assert sitting.answer(filled(sitting)) is None
    own, imported = project_ratings(project)
    assert sorted(rating.case for rating in own.ratings) == ["L0", "L2", "L3", "L4", "L5"]
    assert [rating.reader for rating in imported.ratings] == ["Expert"]
    with pytest.raises(InputError, match="saw the pathology"):
        design(project, reason="More cases")


def test_the_protocol_freezes_at_the_first_answer(project):
    design(project, lexicon=FIFTH)
    Sitting(project, "Ann").pause(Response(comment="draft"))
    design(project)
    assert len(read_protocol(project).versions) == 1
    assert read(project, 1).questions == FOURTH.descriptors
    before = snapshot(project.path)
    save_plan(project, current_plan(project))
    with pytest.raises(InputError, match="needs a reason: gap in days from 10 to 3"):
        design(project, gap_days=3)
    assert snapshot(project.path) == before
    design(project, reason="Pilot", lexicon=FIFTH, readers=("Ann", "Cy"), lesions=NAMES[1:])
    amendment = read_protocol(project).versions[1]
    assert amendment.changes[1:] == ("added 1 reader (Cy)", "removed 1 reader (Bo)", "removed 1 lesion (L0)")
    assert (amendment.stamp.author, amendment.reason) == ("PI", "Pilot")
    assert read(project).questions == FOURTH.descriptors
    assert Sitting(project, "Cy").questions == FIFTH.descriptors
    assert len(project_ratings(project)[0].ratings) == 5


def test_there_is_no_marker_if_the_reader_is_asked_to_click(project):
    design(project)
    assert Sitting(project, "Ann").step().views[0].marker == (50, 70)
    design(project, extras=(Extra.CLICK,))
    assert Sitting(project, "Ann").step().views[0].marker is None


def test_answers_follow_a_lesion_that_a_later_table_names(tmp_path, day):
    scan = save_scan(tmp_path / "in" / "a.png", 0)
    with closing(Project.create(tmp_path / "S.sonocadx")) as project:
        finish(import_files(project, [scan]))
        assert "no centre yet" in design(project, lesions=["SC-0001"])[0]
        read(project)
        finish(import_files(project, [scan], write(tmp_path / "t.csv", "case,label\na,malignant")))
        (ratings,) = project_ratings(project)
        assert ratings.truth[ratings.ratings[0].case].pathology == "malignant"


def test_exported_readings_read_back_the_same(small_demo, tmp_path):
    with closing(Project(small_demo)) as project:
        (ratings,) = project_ratings(project)
        assert export_readings(project, tmp_path / "r.csv") == 2 * 3 * 26
    assert read_ratings(tmp_path / "r.csv").ratings == ratings.ratings
    assert next(csv.reader((tmp_path / "r.csv").read_text("utf-8-sig").splitlines()))[:4] == [
        "case",
        "reader",
        "session",
        "shape",
    ]


MARGIN = FIFTH.descriptors[2]


@given(st.lists(st.sampled_from(MARGIN.terms), max_size=8))
def test_circumscribed_never_combines(presses):
    response = Response()
    for term in presses:
        response = response.choose(MARGIN, term)
    chosen = response.choices.get("margin")
    assert chosen != frozenset()
    assert chosen == {"circumscribed"} or "circumscribed" not in (chosen or ())


text = st.text(st.characters(exclude_categories=["Cs", "Cc"]), max_size=9)
responses = st.builds(
    Response,
    st.fixed_dictionaries(
        {},
        optional={
            descriptor.name: st.frozensets(st.sampled_from([t.name for t in descriptor.terms]))
            for descriptor in FIFTH.descriptors
        },
    ),
    st.dictionaries(st.integers(0, 3), st.builds(Point, st.floats(0, 999), st.floats(0, 999))),
    text,
)


@given(st.lists(responses, max_size=4), responses)
def test_a_session_is_read_as_it_was_written(project, given_responses, draft):
    answers = tuple(Answer(n % 2, response, START, 1.5, n == 1) for n, response in enumerate(given_responses))
    session = ReadingSession("Zoë/<b>", "1", FIFTH, (Extra.CLICK,), ((3, 1), (2,)), answers=answers)
    write_session(project, session := replace(session, drafts={1: draft}, place=1))
    assert read_sessions(project) == [session]


def test_design_and_board_on_the_command_line(cli, project):
    project.close()
    assert "no reader study" in cli.refusal("board", project.path)
    assert "no lesion L9" in cli.refusal("design", project.path, "--readers=Ann", "--teaching=L9")
    assert "same name" in cli.refusal("design", project.path, "--readers=Ann,ann")
    cli.text("design", project.path, "--readers=Ann, Bo", "--lexicon=birads5", "--teaching=L0", "--ask=click")
    assert "5th edition · 5 lesions · 1 teaching case · 2 sessions" in cli.text(
        "design", project.path, "--sessions=2"
    )
    assert cli.json("board", project.path)["readers"][1] == {
        "reader": "Bo",
        "session": "teaching",
        "resume": None,
        "package": False,
    }


def test_a_marker_moves_only_by_amendment_once_reading_has_begun(project):
    def marker():
        return Sitting(project, "Bo").step().views[0].marker

    design(project, lesions=["L0"])
    Annotator(project).click(project.study.views[0], Point(48, 66))
    assert marker() == (48, 66)
    read(project, 1)
    Annotator(project).click(project.study.views[0], Point(90, 20))
    assert marker() == (48, 66)
    assert "centre has moved" in design(project, lesions=["L0"], gap_days=3, reason="Holidays")[0]
    assert marker() == (48, 66)
    save_plan(project, replace(current_plan(project), move_markers=True), "PI", "Wrong mass")
    assert marker() == (90, 20)
    assert read_protocol(project).versions[2].changes == ("moved the marker of L0",)


def test_a_reader_with_answers_cannot_be_renamed(project):
    design(project)
    read(project, 1)
    with pytest.raises(InputError, match="Keep Ann in the list"):
        design(project, readers=("Anne", "Bo"), reason="Typo")
