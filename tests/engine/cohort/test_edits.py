"""Each edit of the case table does what it says, can be undone, and keeps readers' answers attached."""

import itertools
import os
import shutil
from contextlib import closing
from dataclasses import replace

import pytest
from support.readers import read
from support.shapes import snapshot, write

import sonocadx
from sonocadx.engine.cohort import correct, regroup
from sonocadx.engine.cohort.draft import Draft
from sonocadx.engine.core.errors import InputError
from sonocadx.engine.observer.readings import project_ratings
from sonocadx.engine.storage.feature_cache import read_cache
from sonocadx.engine.storage.project import Project

EDITS = {
    "label": ["--set", "a", "Label=Malignant"],
    "age": ["--set", "A,B", "age=61,5"],
    "variable": ["--set", "A", "density=c"],
    "exclude": ["--exclude", "A,C", "--reason", "implant"],
    "rename": ["--rename", "A", "Z"],
    "move": ["--move", "A", "1", "C"],
    "merge": ["--merge", "C,A"],
    "split": ["--split", "A", "2", "Z"],
    "several": ["--set", "B", "label=benign", "--merge", "B,A", "--rename", "B", "A"],
}


def state(path):
    """Return all that an edit may change, with the order of lesions and views."""
    with closing(Project(path)) as project:
        study = replace(project.study, undo=(), redo=())
        return study, list(study.lesions), dict(project.truth)


def cases(cli, path, *flags):
    return {row["case"]: row for row in cli.json("cases", path, *flags)["cases"]}


def rated(path):
    with closing(Project(path)) as project:
        return sorted(rating.case for ratings in project_ratings(project) for rating in ratings.ratings)


@pytest.mark.parametrize("edit", EDITS)
def test_an_edit_is_previewed_recorded_undone_and_redone(cli, path, edit):
    before, files = state(path), snapshot(path)
    assert cli.text("cases", path, *EDITS[edit], "--dry-run").startswith("Would ")
    assert snapshot(path) == files
    entries = len(cli.json("history", path)["entries"])
    cli.text("cases", path, *EDITS[edit])
    after, added = state(path), cli.json("history", path)["entries"][entries:]
    assert after != before
    assert added
    cli.text("cases", path, "--undo")
    assert state(path) == before
    undone = cli.json("history", path)["entries"][entries + len(added) :]
    assert [entry["detail"] for entry in undone] == [f"undo: {entry['detail']}" for entry in added]
    cli.text("cases", path, "--redo")
    assert state(path) == after
    assert cli.json("check", path)["ok"]


def test_the_list_has_the_documented_keys(cli, path):
    cli.text("cases", path, "--set", "A", "site=Łódź", "--set", "A", "BI-RADS=4A", "--set", "A", "age=95")
    cli.text("cases", path, "--exclude", "B", "--reason", "Biopsied on 2024-03-01")
    rows = cases(cli, path)
    assert [rows["A"][key] for key in ("label", "views", "excluded")] == ["benign", 2, None]
    assert rows["A"]["variables"] == {"site": "Łódź", "age": 90, "birads": "4a"}
    assert rows["B"]["excluded"] == "Biopsied on [removed]"
    assert list(cases(cli, path, "--where", "age<53")) == ["B", "C"]


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        (["--exclude", "A"], "Give a reason"),
        (["--exclude", "A,X", "--reason", "r"], "no lesion 'X'"),
        (["--set", "A", "age=60", "--set", "A", "label=1"], "'1' is not benign"),
        (["--set", "A", "age=200"], "not a number of years"),
        (["--set", "A", "birads=7"], "category '7'"),
        (["--set", "A", "age"], "NAME=VALUE"),
        (["--rename", "A", "b"], "already a lesion"),
        (["--merge", "A,B"], "A is benign and B is malignant"),
        (["--split", "A", "1,2", "Z"], "must keep"),
        (["--move", "A", "3", "C"], "from 1 to 2"),
        (["--remove-image", "A", "1"], "--yes"),
        (["--undo"], "no edit to undo"),
        (["--site", "B"], "--take-in"),
    ],
)
def test_a_bad_edit_changes_nothing(cli, path, flags, cause):
    before = snapshot(path)
    assert cause in cli.refusal("cases", path, *flags)
    assert snapshot(path) == before


@pytest.mark.parametrize(
    ("flags", "answered", "said"),
    [
        (EDITS["rename"], "BCDZ", "answer for A will belong to Z"),
        (EDITS["move"], "ABCD", "Readers go on seeing A, C with the same views"),
        (EDITS["split"], "ABCD", "A will keep the reader's answer"),
        (EDITS["merge"], "BCD", "answer for C will be kept but no longer analysed"),
        (EDITS["exclude"], "BD", "2 answers for A, C will be kept but no longer analysed"),
        (["--remove-image", "A", "1", "--yes"], "ABCD", "Readers will see A without that image"),
        (["--remove-image", "A", "1,2", "--yes"], "BCD", "answer for A will be kept but no longer analysed"),
    ],
)
def test_answers_go_where_the_warning_says_and_reading_goes_on(cli, path, flags, answered, said):
    cli.text("cases", path, *flags)
    assert said in cli.err
    assert rated(path) == list(answered)
    with closing(Project(path)) as project:
        read(project, reader="Ann")
    assert rated(path) == sorted(2 * answered)


def test_the_right_results_turn_stale_and_fresh_again(cli, small_demo):
    def stale():
        return [bool(run["stale"]) for run in cli.json("runs", small_demo)["results"]]

    cli.text("repeatability", small_demo, "--classifiers", "lda", "--protocol", "20:5")
    first = next(iter(cases(cli, small_demo)))
    cli.text("cases", small_demo, "--set", first, "site=A", "--set", first, "age=33")
    assert stale() == [False]
    cli.text("cases", small_demo, "--exclude", first, "--reason", "implant")
    assert stale() == [True]
    cli.text("cases", small_demo, "--undo")
    assert stale() == [False]


def test_a_removed_image_leaves_no_pixels_whenever_the_machine_stops(cli, path, tmp_path, monkeypatch):
    numbers, sync = itertools.count(), os.fsync

    def keep_what_a_crash_would_leave(file):
        sync(file)
        shutil.copytree(path, tmp_path / f"crash-{next(numbers)}")

    with closing(Project(path)) as project:
        view = project.study.views_of["A"][0]
        (path / "given-up").mkdir()
        write(path / "given-up" / f"images-{view.image}.h5.abc.damaged", "pixels")
        regroup.remove_images(draft := Draft(project), "A", [1])
        with monkeypatch.context() as patch:
            patch.setattr(os, "fsync", keep_what_a_crash_would_leave)
            draft.save()
    outcomes = set()
    for crashed in [*tmp_path.glob("crash-*"), path]:
        with closing(Project(crashed)) as project:
            files = len(list(crashed.rglob(f"*{view.image}*")))
            outcomes.add((view.id in project.study.view_by_id, files, bool(project.mark(view))))
        assert cli.json("check", crashed)["ok"]
    assert outcomes == {(True, 2, True), (False, 0, False)}
    assert "Removing an image ends" in cli.refusal("cases", path, "--undo")


def test_a_removed_image_leaves_no_measurements(cli, path):
    cli.text("features", path, "--set", "extended")
    cli.text("cases", path, "--remove-image", "A", "1", "--yes")
    with closing(Project(path)) as project:
        assert len(read_cache(project, "extended")) == len(project.study.views) == 7


def test_a_draft_of_a_project_that_has_changed_is_refused(path):
    with closing(Project(path)) as project:
        drafts = [Draft(project, "implant"), Draft(project, "cyst")]
        for draft in drafts:
            correct.exclude(draft, ["A"])
        drafts[0].save()
        with pytest.raises(InputError, match="changed meanwhile"):
            drafts[1].save()
        assert project.study.excluded == {"A": "implant"}


def test_a_name_from_the_key_is_not_stored(cli, path):
    with path.with_suffix(".key.csv").open("a", encoding="utf-8") as key:
        key.write("name,image-1,Kowalska^Anna\r\n")
    assert "patient's name" in cli.refusal("cases", path, "--rename", "A", "Kowalska left")
    cli.text("cases", path, "--exclude", "A", "--reason", "Mrs Kowalska withdrew")
    assert "Kowalska" not in cli.text("history", path) + cli.text("cases", path)


def test_python_makes_the_same_edits(path):
    study = sonocadx.open_project(path)
    study.set_values(["A", "C"], site="North", age=None)
    assert study.exclude("B", "implant", dry_run=True)
    study.split_case("A", 1, "Z")
    study.move_views("D", [0], "Z")
    study.merge_cases(["C", "A"])
    study.undo()
    frame = study.cases("site=North").set_index("case")
    assert frame["views"].to_dict() == {"A": 1, "C": 2, "Z": 2}
    assert frame["age"].isna().all()
    assert study.cases()["excluded"].isna().all()


def test_python_renames_excludes_and_includes(path):
    study = sonocadx.open_project(path)
    study.rename_case("A", "Z")
    study.exclude(["Z", "B"], "implant")
    study.include("B")
    assert study.cases().set_index("case")["excluded"].dropna().to_dict() == {"Z": "implant"}


def test_importing_again_undoes_no_correction(cli, path):
    again = "import", path, path.parent / "in", "--table", path.parent / "t.csv"
    cli.text("cases", path, "--remove-image", "D", "2", "--yes")
    cli.text(
        "cases", path, *EDITS["label"], "--set", "A", "patient=Q", "--exclude", "A", "--reason", "implant"
    )
    cli.text("cases", path, "--move", "C", "1", "D", "--rename", "B", "Z")
    before = cases(cli, path)
    said = cli.text(*again) + cli.err
    assert cases(cli, path) == before
    assert "A: pathology malignant, not benign" in said
    assert "removed in the case table" in said
    cli.text("cases", path, "--allow-removed")
    cli.text(*again)
    assert cases(cli, path)["D"]["views"] == 3
