"""These test the optional questions, calipers, briefing, and what else a protocol may show."""

import json
from contextlib import closing
from dataclasses import replace
from zipfile import ZipFile

import numpy as np
import pytest
from support.readers import AID, CALIPER, NAMES, amend, design, filled, read
from support.shapes import ellipse

import sonocadx
from sonocadx.engine.core.errors import InputError
from sonocadx.engine.core.jobs import finish
from sonocadx.engine.observer.design import current_plan, propose, save_plan
from sonocadx.engine.observer.reader_mode import leave_reader_mode, set_password
from sonocadx.engine.observer.readings import compared_ratings, project_ratings, store_reading
from sonocadx.engine.observer.remote.merge import merge
from sonocadx.engine.observer.remote.open_package import Package
from sonocadx.engine.observer.remote.write_package import write_package
from sonocadx.engine.observer.session import Sitting
from sonocadx.engine.outlining.editor import Annotator
from sonocadx.engine.project.history import read_history
from sonocadx.engine.storage.observer_files import read_protocol
from sonocadx.engine.storage.project import Project
from sonocadx.engine.study.answers import tabulate
from sonocadx.engine.study.contradiction import contradiction
from sonocadx.engine.study.form import Response
from sonocadx.engine.study.observer import Extra, Findings, Shown
from sonocadx.engine.study.ratings import Rating, RatingSet
from sonocadx.engine.tables.lexicons import load_lexicon
from sonocadx.imaging.geometry import Point
from sonocadx.imaging.outlines import from_curve, to_runs

FOUND = Findings(
    "4b", {"shape": frozenset(["round"]), "echo_pattern": frozenset(["complex cystic and solid"])}
)
RUNS = tuple(map(tuple, to_runs(ellipse()).tolist()))
DESCRIBING = AID._replace(findings={case: FOUND._replace(outlines={case[0]: RUNS}) for case in AID.outputs})


def change_lesions(project, **fields):
    lesions = {name: lesion._replace(**fields) for name, lesion in project.study.lesions.items()}
    project.commit(replace(project.study, lesions=lesions), project.truth)


def packed(project, folder, reader="Ann"):
    path = finish(write_package(project, reader, folder)).path
    with ZipFile(path) as archive:
        return path, archive.read("contents.json").decode()


def test_the_2025_lexicon_differs_from_the_5th_edition_as_the_reviews_say():
    fifth, latest = (
        {
            (descriptor.name, term.name)
            for descriptor in load_lexicon(name).descriptors
            for term in descriptor.terms
        }
        for name in ("birads5", "birads2025")
    )
    assert latest - fifth == {("shape", "lobulated"), ("echo_pattern", "mixed solid and cystic")}
    assert fifth - latest == {("posterior", "combined"), ("echo_pattern", "complex cystic and solid")}


def test_questions_are_added_and_follow_a_change_of_edition(cli, zebras):
    zebras.close()
    own = "--question=Image quality: good, poor", "--checklist=Артефакты: тень, шум"
    cli.text("design", zebras.path, "--readers=Ann", "--lexicon=birads5", "--ask=category,Vascularity", *own)
    changes = cli.json("design", zebras.path, "--lexicon=birads2025", "--drop-question=image quality")[
        "changes"
    ]
    assert changes[1:] == ["removed 1 question (image quality)"]
    with closing(Project(zebras.path)) as project:
        vascularity, checklist, category = Sitting(project, "Ann").questions[5:]
    assert vascularity.terms[-1].name == "peripheral hypervascularity"
    assert (checklist.title, checklist.several, category.name) == ("Артефакты", True, "birads")
    assert "from 2 to 9 terms" in cli.refusal("design", zebras.path, "--question=Depth: deep")
    assert "two questions are called 'shape'" in cli.refusal("design", zebras.path, "--question=Shape: a, b")
    assert "choose among" in cli.refusal("design", zebras.path, "--ask=colour")


def test_readings_of_one_edition_are_compared_together(cli, zebras):
    fifth = load_lexicon("birads5")
    sheet = [Rating(name, "Ann", "1", {"shape": frozenset(["round"])}) for name in NAMES]
    store_reading(
        zebras, RatingSet(fifth._replace(descriptors=fifth.descriptors[:1]), sheet), {n: n for n in NAMES}
    )
    design(zebras)
    amend(zebras, NAMES[:4], lexicon=fifth)
    read(zebras)
    zebras.close()
    cli.text("design", zebras.path, "--ask=elasticity", "--reason=New machine")
    with closing(Project(zebras.path)) as project:
        read(project)
        (ratings,) = compared_ratings(project)
    answers = tabulate(ratings)
    assert [(reading.session, reading.role) for reading in answers.readings] == [
        ("1", "reader"),
        ("2", "reader"),
        ("imported 1", "imported"),
    ]
    assert answers.read.sum(axis=1).tolist() == [4, 4, 4]
    assert (answers.descriptors[-1].codes >= 0).sum(axis=1).tolist() == [0, 4, 0]


@pytest.mark.parametrize(
    ("category", "likelihood", "queried"),
    [
        ("2", 90, True),
        ("2", 2, False),
        ("3", 8, True),
        ("4a", 1, True),
        ("4a", 2, False),
        ("4a", 30, False),
        ("4a", 77, True),
        ("5", 90, False),
        ("5", 20, True),
        ("4c", 100, False),
    ],
)
def test_a_likelihood_far_from_its_category_is_queried(category, likelihood, queried):
    response = Response({"birads": frozenset([category])}).with_likelihood(likelihood)
    assert bool(contradiction(response)) == queried


def test_calipers_come_back_from_a_package_and_the_longest_is_the_size(zebras, tmp_path):
    design(zebras, extras=(Extra.SIZE,))
    calipers = CALIPER, CALIPER._replace(mm=12.25), CALIPER._replace(mm=None)
    with closing(Package(packed(zebras, tmp_path)[0])) as package:
        sitting = Sitting(package, "Ann")
        with pytest.raises(InputError, match="Size is not answered"):
            sitting.answer(filled(sitting.questions).with_calipers((), True))
        for given in (calipers, calipers[2:]):
            sitting.answer(filled(sitting.questions).with_calipers(given, True))
        finish(merge(zebras, [package.write_answers(tmp_path).path]))
    (ratings,) = project_ratings(zebras)
    assert {rating.size_mm for rating in ratings.ratings} == {12.25, None}
    assert "Measurements left out, as their picture has no scale: 1." in ratings.notes


def test_age_and_indication_reach_a_reader_only_if_the_protocol_shows_them(zebras, tmp_path):
    change_lesions(zebras, variables={"Indication": "palpable  lump", "site": "Walrus General"})
    design(zebras)
    _, hidden = packed(zebras, tmp_path)
    assert (json.loads(hidden)["format"], "palpable" in hidden) == (1, False)
    assert str(Sitting(zebras, "Ann").step().clinical) == ""
    amend(zebras, NAMES[:1], shows=(Shown.AGE, Shown.INDICATION), briefing="Thank you.\r\nRead alone.")
    path, shown = packed(zebras, tmp_path)
    assert "Walrus" not in shown
    with closing(Package(path)) as package:
        assert package.contents.material.briefing == "Thank you.\nRead alone."
        for source in (zebras, package):
            assert str(Sitting(source, "Ann").step().clinical) == "Age 71 · Indication: palpable lump"


@pytest.mark.parametrize("shows", [(), (Shown.CATEGORY,), (Shown.OUTLINE, Shown.DESCRIPTORS)])
def test_an_aided_case_reveals_only_what_the_protocol_shows(zebras, tmp_path, shows):
    design(zebras, sessions=0, aided_sessions=1, aid=DESCRIBING, shows=shows)
    path, contents = packed(zebras, tmp_path)
    assert ('"4b"' in contents) == (Shown.CATEGORY in shows)
    with closing(Package(path)) as package:
        assert Sitting(package, "Ann").step().reveal is None
        case = read(package, 1).step()
    assert case.reveal.category == ("4b" if Shown.CATEGORY in shows else "")
    if Shown.OUTLINE in shows:
        assert case.reveal.terms == {"shape": {"round"}, "echo_pattern": {"complex"}}
        assert np.array_equal(from_curve(case.reveal.outlines[0][0], case.views[0].scan.shape), ellipse())
    else:
        assert (case.reveal.terms, case.reveal.outlines) == ({}, {})
    with pytest.raises(InputError, match="can no longer change"):
        amend(zebras, shows=(Shown.CATEGORY, Shown.DESCRIPTORS))


def test_an_amendment_is_shown_first_and_nothing_else_is_recorded(cli, zebras):
    design(zebras)
    read(zebras, 1)
    plan = replace(current_plan(zebras), move_markers=True)
    agreed = propose(zebras, plan).changes
    Annotator(zebras).click(zebras.study.views[0], Point(48, 66))
    with pytest.raises(InputError, match="changed meanwhile"):
        save_plan(zebras, plan, reason="Tidying", agreed=agreed)
    zebras.close()
    assert "- moved the marker of zebra0" in cli.text("design", zebras.path, "--move-markers", "--dry-run")
    assert cli.json("design", zebras.path, "--gap=5", "--reason=Holidays")["changes"] == [
        "gap in days from 0 to 5"
    ]
    assert "- gap in days from 0 to 5" in cli.err
    assert "whose marker stays until an amendment moves it: zebra0" in cli.err


def test_an_excluded_lesion_enters_no_new_study_and_leaves_the_analysis(zebras):
    def exclude(name):
        lesions = {**zebras.study.lesions, name: zebras.study.lesions[name]._replace(excluded="a cyst")}
        zebras.commit(replace(zebras.study, lesions=lesions), zebras.truth)

    exclude("zebra0")
    assert "zebra0" not in current_plan(zebras).lesions
    assert any("excluded" in note and "zebra0" in note for note in design(zebras))
    assert read(zebras).step().total == 4
    exclude("zebra1")
    assert {rating.case for rating in project_ratings(zebras)[0].ratings} == set(NAMES[2:])


def test_leaving_reader_mode_is_recorded_and_may_need_a_password(zebras):
    design(zebras)
    set_password(zebras, "Zoë's")
    amend(zebras, sessions=1)
    assert "Zo" not in read_protocol(zebras).password
    with pytest.raises(InputError, match="not the password"):
        leave_reader_mode(zebras, "")
    leave_reader_mode(zebras, "Zoe\u0308's")
    set_password(zebras, "")
    leave_reader_mode(zebras, "")
    told = [line.detail for line in finish(read_history(zebras)).lines if line.what == "reader mode"]
    assert told == ["password set", "not left: wrong password", "left", "password removed", "left"]


def test_python_sets_the_password(zebras):
    design(zebras)
    zebras.close()
    sonocadx.open_project(zebras.path).reader_password("open")
    with closing(Project(zebras.path)) as project, pytest.raises(InputError, match="not the password"):
        leave_reader_mode(project, "shut")


def test_any_readers_names_give_distinct_files(zebras, tmp_path):
    readers = "🙂", "🙃", "CON", "a/b", "a_b"
    design(zebras, readers=readers)
    (out := tmp_path / "out").mkdir()
    for reader in readers:
        with closing(Package(packed(zebras, out, reader)[0])) as package:
            read(package, 1, reader)
            package.write_answers(out)
    stems = [path.stem for path in out.glob("*.sono*")]
    assert (len(stems), "CON" in stems) == (10, False)
