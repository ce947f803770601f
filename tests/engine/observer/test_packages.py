import errno
import io
import itertools
import json
import os
import re
import shutil
from contextlib import closing, suppress
from datetime import UTC, datetime, timedelta
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image
from support.readers import AID, NAMES, amend, design, filled, flip_a_bit, make_study, read
from support.shapes import pixels, snapshot

from sonocadx.engine.core.errors import DamagedError, InputError
from sonocadx.engine.core.jobs import finish
from sonocadx.engine.observer import schedule
from sonocadx.engine.observer.aided_readings import aided_readings
from sonocadx.engine.observer.progress import read_board
from sonocadx.engine.observer.readings import project_ratings
from sonocadx.engine.observer.remote.merge import merge
from sonocadx.engine.observer.remote.open_package import Package, open_package
from sonocadx.engine.observer.remote.write_package import write_package
from sonocadx.engine.observer.session import Sitting
from sonocadx.engine.storage import parcel
from sonocadx.engine.storage.observer_files import read_protocol, read_sessions, session_file
from sonocadx.engine.storage.package_file import read_answers
from sonocadx.engine.storage.project import Project
from sonocadx.engine.study.blind import Waiting
from sonocadx.engine.study.observer import Extra

START = datetime(2030, 1, 1, 9, tzinfo=UTC)


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    return make_study(tmp_path_factory.mktemp("study"))


@pytest.fixture
def project(study, tmp_path, monkeypatch):
    ticks = itertools.count()
    monkeypatch.setattr(schedule, "now", lambda: START + timedelta(seconds=next(ticks)))
    with closing(Project(shutil.copytree(study, tmp_path / study.name))) as opened:
        yield opened


@pytest.fixture
def send(project, tmp_path):
    """Write a package into a folder, and open it there."""
    opened = {}

    def to(place="away", reader="Ann", **how):
        if place in opened:
            opened[place].close()
        (folder := tmp_path / place).mkdir(exist_ok=True)
        opened[place] = finish(open_package(finish(write_package(project, reader, folder, **how)).path))
        return opened[place]

    yield to
    for package in opened.values():
        package.close()


def returned(package, name="back"):
    return package.write_answers(package.path.with_name(f"{name}.sonoanswers")).path


def contents(path):
    with ZipFile(path) as archive:
        return json.loads(archive.read("contents.json"))


def rewritten(path, document):
    with ZipFile(path := path.with_name("edited.sonoanswers"), "w", ZIP_DEFLATED) as archive:
        archive.writestr("contents.json", document if isinstance(document, str) else json.dumps(document))
    return path


def shapes_said(project):
    (ratings,) = project_ratings(project)
    return {
        (rating.reader, rating.session, rating.case): min(rating.terms["shape"]) for rating in ratings.ratings
    }


def test_a_package_holds_nothing_that_its_reader_must_not_know(project, send):
    design(project, ["zebra0"], seed=987654321, aided_sessions=1, aid=AID)
    for reader, comment in (("Bartholomew", "giraffe"), ("Ann", "koala")):
        read(project, reader=reader, comment=comment)
    read(project, term=1, comment="koala")
    amend(project, teaching={}, gap_days=1)
    package = send(aided=False)
    with ZipFile(package.path) as archive:
        members = {info: archive.read(info) for info in archive.infolist()}
    secrets = ["zebra", "okapi", "Tumours", "Heron", "Bartholomew", "giraffe", "koala", "walrus", "tapir"]
    secrets += ["fibroadenoma", "carcinoma", "lipoma", "sarcoma", "papilloma", "malignant", "benign"]
    secrets += [".625", "987654321", "0.2234", "0.0567", read_protocol(project).id]
    secrets += [text for view in project.study.views for text in (view.image, view.reference)]
    secrets += [lesion.patient for lesion in project.study.lesions.values()]
    for content in (package.path.read_bytes(), *members.values()):
        assert [secret for secret in secrets if secret.encode() in content] == []
    document = contents(package.path)
    past = [session["answers"]["choices"]["shape"] for session in document["sessions"] if session["finished"]]
    assert sorted(past) == [[""], [""] * 4]
    # The pictures are the scans, with no chunk but pixels, under names and in an order that follow no id.
    pictures = [content for info, content in members.items() if info.filename.endswith(".png")]
    assert {info.date_time for info in members} == {(1980, 1, 1, 0, 0, 0)}
    assert all(Image.open(io.BytesIO(picture)).info == {} for picture in pictures)
    shown = {np.array(Image.open(io.BytesIO(picture))).tobytes() for picture in pictures}
    assert shown == {pixels(number).tobytes() for number in range(1, 5)}
    ids = [view["id"] for view in document["views"]]
    assert [int(re.findall(r"\d+", info.filename)[0]) for info in list(members)[:-1]] == ids == sorted(ids)
    assert min(np.diff(ids)) > 1000
    assert set(ids).isdisjoint(send("other", "Bartholomew").contents.material.loops)


def test_a_package_is_the_same_whatever_the_pathology_and_age(project, send):
    design(project, ["zebra0"])
    before = send().path.read_bytes()
    swapped = dict(zip(NAMES[1:], [project.truth[name] for name in NAMES[:0:-1]], strict=True))
    project.commit(project.study, {**project.truth, **swapped})
    assert send().path.read_bytes() == before
    assert b"benign, papilloma" in json.dumps(contents(send().path)).encode()


def test_outputs_and_markers_go_out_only_where_they_are_shown(project, tmp_path):
    design(project, ["zebra0"], extras=(Extra.CLICK,), aided_sessions=1, aid=AID, show_interval=False)
    packaged = finish(write_package(project, "Ann", tmp_path))
    document = contents(packaged.path)
    assert "the computer's outputs for 4 lesions" in packaged.notes[0]
    assert sorted(document["computer"]["outputs"]) == [[0.1234 + view / 10] for view in range(1, 5)]
    assert document["markers"]["view"] == []
    assert "Package written for Ann, with the computer's outputs" in str(read_board(project).record)


def test_unchecked_pixels_stay_at_home(project, tmp_path):
    design(project)
    project.save_views([project.study.views[3]._replace(signed_off=None)])
    before = snapshot(tmp_path)
    with pytest.raises(InputError, match=r"1 lesion \(zebra3\) are not checked"):
        finish(write_package(project, "Ann", tmp_path))
    assert snapshot(tmp_path) == before


def test_a_cancelled_package_leaves_nothing_and_a_written_one_freezes_the_protocol(project, send, tmp_path):
    design(project, ["zebra0"])
    before, job = snapshot(tmp_path), write_package(project, "Ann", tmp_path)
    assert [progress.done for progress in itertools.islice(job, 3)] == [0, 1, 2]
    job.close()
    assert snapshot(tmp_path) == before
    send()
    with pytest.raises(InputError, match="needs a reason"):
        design(project, ["zebra0"], seed=1)
    with pytest.raises(InputError, match="Keep Ann"):
        amend(project, readers=("Bartholomew",))
    with pytest.raises(InputError, match="saw the pathology"):
        design(project)


def test_reading_elsewhere_gives_what_reading_here_would(project, send):
    design(project, ["zebra0"], sessions=1, extras=tuple(Extra), aided_sessions=1, aid=AID)
    package = send()
    away, here = Sitting(package, "Ann"), Sitting(project, "Ann")
    assert away.step()._replace(views=[]) == here.step()._replace(views=[])
    assert away.step().views[0].scan.panes == here.step().views[0].scan.panes
    assert away.answer(filled(away.questions)).pathology == "benign, papilloma"
    away.finish()
    sitting, said = Sitting(package, "Ann"), {}
    for _ in range(4):
        shown = sitting.step().views[0].scan.pixels
        number = next(number for number in range(5) if np.array_equal(shown, pixels(number)))
        sitting.answer(filled(sitting.questions, number % 2, comment=NAMES[number][::-1]))
        said["Ann", "1", NAMES[number]] = ("oval", "round")[number % 2]
    sitting.finish()
    read(package)
    merged = finish(merge(project, [path := returned(package)]))
    assert [(gain.session, gain.added) for gain in merged.gains] == [
        ("teaching", 1),
        ("1", 4),
        ("aided-1", 4),
    ]
    assert shapes_said(project) == said
    assert all(rating.comment == rating.case[::-1] for rating in project_ratings(project)[0].ratings)
    assert [reading[3:] for reading in aided_readings(project).readings] == [
        (30, "2", 60, "2", AID.outputs[view,]) for view in range(1, 5)
    ]
    assert path.stat().st_size < 4000


def test_a_study_of_format_1_with_a_loop_carries_on_elsewhere(tmp_path):
    old = Path(__file__).parents[2] / "projects" / "format-1.sonocadx"
    with closing(Project(shutil.copytree(old, tmp_path / old.name))) as project:
        reader, loop = "Simulated A", project.study.views[2]
        with closing(Package(finish(write_package(project, reader, tmp_path)).path)) as package:
            (alias,) = (view for view, loop in package.contents.material.loops.items() if loop.frames == 2)
            np.testing.assert_array_equal(package.frame(alias, 1).pixels, project.frame(loop, 1).pixels)
            read(package, reader=reader)
            assert finish(merge(project, [returned(package)])).gains == [(reader, "2", 1, 0, 2, 2, True)]


def test_the_gap_holds_in_a_package_also_after_a_session_read_at_home(project, send):
    design(project, gap_days=10, sessions=3)
    read(project)
    package = send()
    assert isinstance(Sitting(package, "Ann").step(), Waiting)
    Sitting(package, "Ann").override_gap("Ann", "Going to sea")
    read(package)
    assert Sitting(package, "Ann").step().until.date() == (START + timedelta(10)).date()
    merged = finish(merge(project, [returned(package)]))
    assert merged.notes == ["Ann: gap overridden elsewhere in session 2: Going to sea"]
    assert "session 2 (5 answers given early)" in str(read_board(project).record)


def test_merging_in_any_order_and_again_comes_to_the_same(project, send, tmp_path):
    design(project)
    ann, bart = send(), send("there", "Bartholomew")
    sitting = read(ann, 2)
    files = [returned(ann, "early")]
    sitting.move(-1, None)
    sitting.answer(filled(sitting.questions, 1))
    read(ann)
    read(ann, 1)
    read(bart, 3, "Bartholomew")
    files += [returned(ann, "late"), returned(bart)]
    results = []
    for number, order in enumerate(itertools.permutations(files)):
        with closing(Project(shutil.copytree(project.path, tmp_path / f"{number}.sonocadx"))) as copy:
            for batch in [order] if number % 2 else zip(order):
                assert finish(merge(copy, batch)).conflicts == []
            before = snapshot(copy.path)
            assert finish(merge(copy, files)).gains == []
            assert snapshot(copy.path) == before
            results.append(read_sessions(copy))
    assert all(result == results[0] for result in results)
    assert {
        (session.reader[0], session.name): (len(session.answers), bool(session.finished))
        for session in results[0]
    } == {
        ("A", "1"): (6, True),
        ("A", "2"): (1, False),
        ("B", "1"): (3, False),
    }


@pytest.mark.parametrize(("keep", "shape"), [("project", "oval"), ("file", "round")])
def test_a_conflict_stops_the_whole_merge_until_it_is_settled(cli, project, send, keep, shape):
    design(project)
    ann, bart = send(), send("there", "Bartholomew")
    read(project, 2)
    read(ann, 1)  # The same answer twice is no conflict.
    read(ann, 2, term=1)
    read(bart, 1, "Bartholomew")
    files, lesion = (returned(bart), returned(ann)), NAMES[read_sessions(project)[0].cases[1][0]]
    project.close()
    before = snapshot(project.path)
    assert cli.run("merge", project.path, *files, "--json") == 1
    (conflict,) = json.loads(cli.out)["conflicts"]
    assert conflict["case"] == lesion
    assert [conflict[side].split(" · ")[1].split(";")[0] for side in ("project", "file")] == [
        "shape: oval",
        "shape: round",
    ]
    assert "Give a reason" in cli.refusal("merge", project.path, *files, "--keep", keep)
    assert snapshot(project.path) == before
    assert "1 conflict settled" in cli.text("merge", project.path, *files, "--keep", keep, "--reason=Phoned")
    assert "Nothing new" in cli.text("merge", project.path, *files)
    assert re.search(f"kept the {keep}'s answer to {lesion} +Phoned", cli.text("board", project.path))
    assert "Phoned" in cli.text("history", project.path)
    with closing(Project(project.path)) as merged:
        assert (shapes_said(merged)["Ann", "1", lesion], len(shapes_said(merged))) == (shape, 4)
        (session,) = [session for session in read_sessions(merged) if session.reader == "Ann"]
    both = [answer for answer in (*session.answers, *session.set_aside) if answer.place == 1]
    assert sorted(min(answer.response.choices["shape"]) for answer in both) == ["oval", "round"]


def test_a_change_elsewhere_does_not_undo_a_lock(project, send):
    design(project)
    read(project, 5)
    sitting = Sitting(package := send(), "Ann")
    read(project)
    sitting.move(-1, None)
    sitting.answer(filled(sitting.questions, 1))
    assert len(finish(merge(project, [returned(package)])).conflicts) == 1


def test_a_session_begun_before_an_amendment_goes_on_in_the_next_package(project, send):
    design(project)
    read(send(), 1)
    amend(project, lesions=NAMES[:2])
    sitting = read(package := send(), 3)
    assert (sitting.step().number, len(sitting.step().views)) == (5, 1)
    read(package)
    assert Sitting(package, "Ann").step().total == 2
    assert "begun before the latest amendment" in finish(merge(project, [returned(package)])).notes[0]
    assert len(shapes_said(project)) == 2


@pytest.mark.parametrize(("keep", "answered"), [("project", 1), ("file", 5)])
def test_two_forms_of_one_session_conflict_as_wholes(project, send, keep, answered):
    design(project)
    read(package := send())
    amend(project, extras=(Extra.DIFFICULTY,))
    read(project, 1)
    files = [returned(package)]
    assert [conflict.lesion for conflict in finish(merge(project, files)).conflicts] == [""]
    finish(merge(project, files, keep, "Agreed"))
    assert len(shapes_said(project)) == answered
    assert len(list(project.path.glob("set_aside/*.h5"))) == 1
    assert finish(merge(project, files))[:2] == ([], [])


def test_another_studys_or_protocols_file_is_refused(project, send, study, tmp_path):
    design(project)
    forked = shutil.copytree(project.path, tmp_path / "Fork.sonocadx")
    read(package := send(), 2)
    for path, cause in (
        (forked, "protocol"),
        (shutil.copytree(study, tmp_path / "Other.sonocadx"), "study"),
    ):
        with closing(Project(path)) as other:
            design(other, gap_days=int(cause == "protocol"))
            with pytest.raises(InputError, match=f"back.sonoanswers: these answers .* another {cause}"):
                finish(merge(other, [returned(package)]))
            assert read_sessions(other) == []


def test_a_merge_is_whole_or_absent_whichever_write_fails(project, send, tmp_path, monkeypatch):
    design(project)
    read(package := send())
    read(package, 2)
    files, rename, outcomes = [returned(package)], os.replace, set()
    for failing in range(8):
        calls = itertools.count()

        def replace(*paths, calls=calls, failing=failing):
            if next(calls) >= failing:
                raise OSError(errno.ENOSPC, "No space left on device")
            rename(*paths)

        path, acknowledged = shutil.copytree(project.path, tmp_path / f"{failing}.sonocadx"), False
        with closing(Project(path)) as copy, monkeypatch.context() as patch, suppress(OSError):
            patch.setattr(os, "replace", replace)
            acknowledged = bool(finish(merge(copy, files)).gains)
        with closing(Project(path)) as copy:
            outcomes.add((acknowledged, sum(session.answered for session in read_sessions(copy))))
            if acknowledged:
                read(copy, 1)
                assert sum(session.answered for session in read_sessions(copy)) == 8
    assert outcomes == {(False, 0), (True, 7)}


def test_a_sitting_does_not_overwrite_a_merge(project, send):
    design(project)
    read(package := send(), 3)
    sitting = Sitting(project, "Ann")
    finish(merge(project, [returned(package)]))
    with pytest.raises(InputError, match="Start reading again"):
        sitting.answer(filled(sitting.questions, 1))
    assert Sitting(project, "Ann").step().number == 4


def test_a_damaged_session_is_named_skipped_and_never_overwritten(project, send):
    design(project)
    read(package := send(), 1)
    read(project, 2)
    read(project, 3, "Bartholomew")
    flip_a_bit(path := project.path / session_file("Ann", "1"))
    damaged, board = path.read_bytes(), read_board(project)
    assert [standing.progress[0] for standing in board.standings] == ["damaged", "3 of 5"]
    assert str(path) in board.table.note
    assert any(str(path) in note for note in project_ratings(project)[0].notes)
    for attempt in (lambda: read(project), lambda: finish(merge(project, [returned(package)])), send):
        with pytest.raises(DamagedError, match=path.name):
            attempt()
    read(project, reader="Bartholomew")
    assert (len(shapes_said(project)), path.read_bytes()) == (5, damaged)


def test_the_reader_has_one_window_and_a_spare_copy_of_their_answers(project, tmp_path):
    design(project)
    path, spare = finish(write_package(project, "Ann", tmp_path)).path, tmp_path / "data" / "answers"
    with closing(finish(open_package(path, spare))) as package:
        read(package, 2)
        with pytest.raises(InputError, match="in use by"):
            finish(open_package(path))
    (tmp_path / "desktop").mkdir()
    moved = shutil.copy(path, tmp_path / "desktop" / "Ann (1).sonopack")
    with closing(finish(open_package(moved, spare))) as package:
        assert (read(package, 1).step().number, package.has_unsent()) == (4, True)
        returned(package)
        assert package.has_unsent() is False
    with closing(finish(open_package(path, spare))) as package:
        assert Sitting(package, "Ann").step().number == 4
    flip_a_bit(file := package.folder / session_file("Ann", "1"))
    damaged = file.read_bytes()
    with closing(finish(open_package(path))) as package, pytest.raises(DamagedError, match=file.name):
        Sitting(package, "Ann")
    with closing(finish(open_package(path, spare))) as package:
        assert Sitting(package, "Ann").step().number == 4
    assert [file.read_bytes() for file in package.folder.glob("*.damaged")] == [damaged]


def test_the_commands(cli, project, tmp_path, monkeypatch):
    design(project)
    project.close()
    monkeypatch.chdir(tmp_path)
    assert "They are: Ann, Bartholomew" in cli.refusal("package", project.path, "--reader=Cy")
    assert "inside the project" in cli.refusal("package", project.path, "--reader=Ann", "--out", project.path)
    (tmp_path / "t.csv").write_text("precious")
    assert "exists" in cli.refusal("package", project.path, "--reader=Ann", "--out=t.csv")
    written = cli.json("package", project.path, "--reader=Ann")
    assert (written["path"], written["sessions"], written["views"]) == ("Ann.sonopack", ["1", "2"], 5)
    assert "no answers yet" in cli.refusal("answers", "Ann.sonopack")
    with closing(Package(tmp_path / "Ann.sonopack")) as package:
        read(package, 3)
    back = cli.json("answers", "Ann.sonopack")
    assert back["answered"] == {"1": 3}
    assert "reader's package, not" in cli.refusal("merge", project.path, back["path"], "Ann.sonopack")
    assert "reader's answers file, not" in cli.refusal("answers", back["path"])
    assert "not a whole sonocadx answers file" in cli.refusal("merge", project.path, "t.csv")
    assert "No such file" in cli.refusal("merge", project.path, "absent")
    assert cli.json("merge", project.path, back["path"])["sessions"][0]["added"] == 3
    assert re.search(
        r"Ann +sessions 1, 2.*session 1: 3 answers added", cli.text("history", project.path), re.S
    )


@pytest.fixture
def answers_file(project, send):
    design(project, sessions=0, extras=tuple(Extra), aided_sessions=1, aid=AID)
    read(package := send(), 3, comment="A comment")
    return returned(package)


def test_a_damaged_or_cut_file_is_refused_or_read_right(answers_file, tmp_path):
    whole, sound, path = answers_file.read_bytes(), read_answers(answers_file), tmp_path / "hurt"
    places = [*range(60), *range(60, len(whole) - 90, 97), *range(len(whole) - 90, len(whole))]
    flipped = (whole[:at] + bytes([whole[at] ^ bit]) + whole[at + 1 :] for at in places for bit in (1, 128))
    for content in (*flipped, *(whole[:at] for at in places[::9])):
        path.write_bytes(content)
        with suppress(InputError):
            assert read_answers(path) == sound
    flip_a_bit(package := answers_file.with_name("Ann.sonopack"), 500)
    with pytest.raises(InputError, match=r"Ann\.sonopack: this is not a whole sonocadx package"):
        finish(open_package(package))


def test_a_file_past_the_limits_or_from_the_future_is_refused(answers_file, monkeypatch):
    with pytest.raises(InputError, match="not a whole"):
        read_answers(rewritten(answers_file, "[" * 100_000))
    with pytest.raises(InputError, match="newer sonocadx"):
        read_answers(rewritten(answers_file, contents(answers_file) | {"format": 2}))
    monkeypatch.setattr(parcel, "MAX_MEMBER_BYTES", 10**6)
    with pytest.raises(InputError, match="over the limit of 1 MB"):
        read_answers(rewritten(answers_file, " " * 2 * 10**6))


@pytest.mark.parametrize(
    ("question", "cell"),
    [("shape", "square"), ("shape", "oval&round"), ("likelihood", "101"), ("margin", "")],
)
def test_an_answer_that_the_form_does_not_offer_is_refused(answers_file, question, cell):
    document = contents(answers_file)
    document["sessions"][0]["answers"]["choices"][question][0] = cell
    with pytest.raises(InputError, match=f"(?i)aided session 1 .* Case 1: {question}"):
        read_answers(rewritten(answers_file, document))


def leaves(node):
    for key, child in node.items() if isinstance(node, dict) else enumerate(node):
        yield node, key
        if isinstance(child, dict | list):
            yield from leaves(child)


@given(
    st.integers(0, 10**6), st.sampled_from([None, -1, 2.5, 10**30, "", "\0", "\ud800", [], {}, [[]], True])
)
def test_no_edit_of_an_answers_file_breaks_the_merge(project, answers_file, where, value):
    spots = list(leaves(document := contents(answers_file)))
    holder, key = spots[where % len(spots)]
    holder[key] = value
    with suppress(InputError):
        finish(merge(project, [rewritten(answers_file, document)]))
    assert read_board(project).standings[0].progress[0] in ("0 of 5", "1 of 5")
