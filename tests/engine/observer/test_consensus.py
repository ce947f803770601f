"""These test the consensus and the computer, which stand beside the readers but are not counted as such."""

from contextlib import closing

import pytest
from support.readers import AID, NAMES, design, filled, read

import sonocadx
from sonocadx.engine.observer.computer_reader import add_computer_reader, remove_computer_reader
from sonocadx.engine.observer.disputes import panels
from sonocadx.engine.observer.progress import read_board
from sonocadx.engine.observer.readings import compared_ratings, export_readings, project_ratings
from sonocadx.engine.observer.remote.open_package import Package
from sonocadx.engine.observer.schedule import new_session
from sonocadx.engine.observer.session import Sitting
from sonocadx.engine.storage.observer_files import read_protocol
from sonocadx.engine.storage.project import Project
from sonocadx.engine.study.answers import tabulate
from sonocadx.engine.study.form import Response
from sonocadx.engine.study.observer import Extra, Findings
from sonocadx.engine.study.ratings import Rating, RatingSet
from sonocadx.engine.tables.lexicons import load_lexicon
from sonocadx.engine.tables.ratings import read_ratings

# Each reader's shape, category and likelihood for the five lesions.
SAID = {
    "Ann": ["oval 3 1", "oval 3 1", "oval 3 2", "round 4b 20", "oval 5 99"],
    "Bo": ["oval 3 2", "round 3 1", "oval 4a 5", "oval 4b 40", "oval 5 95"],
    "Cy": ["oval 3 0", "round 3 1", "oval 4a 9", "irregular 4b 30", "oval 5 96"],
}


@pytest.fixture
def study(zebras):
    design(zebras, readers=tuple(SAID), sessions=1, extras=(Extra.CATEGORY, Extra.LIKELIHOOD))
    for reader, answers in SAID.items():
        sitting = Sitting(zebras, reader)
        for (view,) in new_session(read_protocol(zebras), reader, "1").cases:
            shape, category, likelihood = answers[view].split()
            choices = filled(sitting.questions, likelihood=float(likelihood)).choices
            sitting.answer(
                Response({**choices, "shape": frozenset([shape]), "birads": frozenset([category])})
            )
        sitting.finish()
    zebras.close()
    return zebras.path


def reading_of(path, reader):
    with closing(Project(path)) as project:
        (ratings,) = compared_ratings(project)
    given = {rating.case: rating for rating in ratings.ratings if rating.reader == reader}
    return {
        name: (min(r.terms["shape"]), r.category, r.likelihood) for name, r in given.items()
    }, ratings.notes


def test_disputes_are_listed_settled_and_analysed(cli, study, tmp_path):
    listed = cli.json("consensus", study)
    assert [(dispute["case"], dispute["disputed"]) for dispute in listed["disputes"]] == [
        ("zebra2", ["birads"]),
        ("zebra1", ["shape"]),
        ("zebra3", ["shape"]),
    ]
    assert "3 (Ann S1); 4a (Bo S1, Cy S1)" in cli.text("consensus", study)
    assert reading_of(study, "Consensus")[0] == {}
    assert cli.json("consensus", study, "--majority")["open"] == 1
    assert "lacks 1 disputed lesion" in " ".join(reading_of(study, "Consensus")[1])
    assert "also differ on shape" in cli.refusal("consensus", study, "--set", "zebra3", "birads=4c")
    assert "cannot be 'square'" in cli.refusal("consensus", study, "--set", "zebra3", "shape=square")
    assert "not among the disputed" in cli.refusal("consensus", study, "--set", "zebra0", "shape=oval")
    cli.text(
        "consensus",
        study,
        "--set",
        "zebra3",
        "Shape=Circular",
        "--set",
        "zebra2",
        "category=4B",
        "likelihood=12",
    )
    assert reading_of(study, "Consensus")[0] == {
        "zebra0": ("oval", "3", 1),
        "zebra1": ("round", "3", 1),
        "zebra2": ("oval", "4b", 12),
        "zebra3": ("round", "4b", 30),
        "zebra4": ("oval", "5", 96),
    }
    assert "changed: assessment category 4b" in cli.text("history", study)
    with closing(Project(study)) as project:
        assert {rating.reader for rating in project_ratings(project)[0].ratings} == set(SAID)
        export_readings(project, tmp_path / "r.csv")
    roles = [reading.role for reading in tabulate(read_ratings(tmp_path / "r.csv")).readings]
    assert roles == ["reader", "reader", "reader", "consensus"]


def test_a_reader_with_three_sessions_has_one_vote():
    votes = [("Ann", session, "oval") for session in "123"] + [("Bo", "1", "round"), ("Cy", "1", "round")]
    ratings = [
        Rating("a", reader, session, {"shape": frozenset([shape])}) for reader, session, shape in votes
    ]
    lexicon = load_lexicon("birads5")
    assert panels(RatingSet(lexicon, ratings))[0].majority() == {"shape": {"round"}}
    assert panels(RatingSet(lexicon, ratings[:4]))[0].majority() == {}


def test_the_computer_stands_beside_the_readers_until_it_is_removed(study):
    found = Findings("4b", {"shape": frozenset(["round"])})
    aid = AID._replace(
        outputs=dict(list(AID.outputs.items())[:4]), findings=dict.fromkeys(AID.outputs, found)
    )
    with closing(Project(study)) as project:
        assert add_computer_reader(project, aid) == ["The computer has no opinion of 1 lesion: zebra4."]
        assert read_board(project).computer == "Model tapir, at a prevalence of 25 %"
    expected = {name: ("round", "4b", pytest.approx(12.34 + 10 * at)) for at, name in enumerate(NAMES[:4])}
    assert reading_of(study, "Computer")[0] == expected
    with closing(Project(study)) as project:
        remove_computer_reader(project)
    assert reading_of(study, "Computer")[0] == {}


def test_a_study_from_python(study, tmp_path):
    opened = sonocadx.open_project(study)
    assert opened.consensus({"zebra3": {"shape": "oval"}}, majority=True)["open"] == 0
    amendment = {"readers": [*SAID, "Di"], "questions": {"Depth": ["shallow", "deep"]}}
    assert opened.design(**amendment, dry_run=True)["changes"] == [
        "added 1 reader (Di)",
        "added 1 question (depth)",
    ]
    assert len(opened.board()["readers"]) == 3
    opened.design(**amendment, reason="A fourth")
    package = opened.package("Di", tmp_path)["path"]
    with closing(Package(package)) as held:
        read(held, 2, "Di")
    assert opened.merge(sonocadx.answers(package, tmp_path)["path"])["sessions"][0]["added"] == 2
