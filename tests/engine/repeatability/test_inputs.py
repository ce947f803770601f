"""These tests cover what goes into an analysis of a project, and the features command."""

import csv
from contextlib import closing
from dataclasses import replace

import numpy as np
import pytest
from support.shapes import CENTRE, SHAPE, save_dicom, snapshot, write

from sonocadx.engine.core.errors import InputError
from sonocadx.engine.core.jobs import finish
from sonocadx.engine.importing.run import import_files
from sonocadx.engine.observer.readings import store_reading
from sonocadx.engine.outlining.editor import Annotator, Stroke
from sonocadx.engine.outlining.one_click import outline_by
from sonocadx.engine.outlining.outline import switch_method
from sonocadx.engine.repeatability.inputs import project_table
from sonocadx.engine.repeatability.run import study_repeatability
from sonocadx.engine.storage.project import Project
from sonocadx.engine.study.features import INPUTS, SET_NAMES
from sonocadx.engine.study.marks import Method
from sonocadx.engine.study.ratings import Rating, RatingSet
from sonocadx.engine.study.runs import Protocol, Settings
from sonocadx.engine.tables.features import read_features
from sonocadx.engine.tables.lexicons import load_lexicon
from sonocadx.imaging.features.sets import FEATURE_SETS, measure_set
from sonocadx.imaging.geometry import Point
from sonocadx.imaging.outlines import from_runs, to_runs

EXTENDED = Settings(feature_set="extended")
SQUARE = np.array([(30, 50), (30, 90), (70, 90), (70, 50)]) - 0.5


@pytest.fixture
def project(tmp_path):
    """Make lesions A (two views), B and C, outlined after Horsch, and D, which is not marked."""
    for seed, name in enumerate(["a1", "a2", "b", "c", "d"]):
        save_dicom(tmp_path / "in" / f"{name}.dcm", seed, f"MRN-{name[0]}", name[0])
    rows = "A,malignant,70,a1\nA,malignant,70,a2\nB,benign,,b\nC,benign,30,c\nD,benign,40,d"
    with closing(Project.create(tmp_path / "S.sonocadx")) as made:
        finish(
            import_files(made, [tmp_path / "in"], write(tmp_path / "t.csv", "case,label,age,image\n" + rows))
        )
        made.set_method(Method.HORSCH)
        for view in made.study.views[:4]:
            Annotator(made).click(view, Point(*CENTRE))
        yield made


def measured(project, settings=EXTENDED):
    """Give the table, and how many views had to be measured for it."""
    stages = []
    table, _ = finish(project_table(project, settings), lambda progress: stages.append(progress.stage))
    return table, stages.count("Measuring")


def afresh(project):
    marked = [(view, project.mark(view)) for view in project.study.views[:4]]
    return [
        list(measure_set(project.scan(view), from_runs(mark.runs, SHAPE), "extended").values)
        for view, mark in marked
    ]


def test_a_view_is_measured_again_only_when_its_outline_or_scale_changes(project):
    table, count = measured(project)
    assert (table.names, table.values.tolist(), count) == (FEATURE_SETS["extended"], afresh(project), 4)
    assert measured(project)[1] == 0
    Annotator(project).draw(project.study.views[0], SQUARE, Stroke.REPLACE)
    assert measured(project)[1] == 1
    Annotator(project).set_scale(project.study.views[0], Point(0, 0), Point(100, 0), 10)
    table, count = measured(project)
    assert (table.values.tolist(), count) == (afresh(project), 1)
    assert table.values[0, table.names.index("size")] == pytest.approx(2 * np.sqrt(4 * 4 / np.pi))


def test_cancel_keeps_what_is_measured_and_damage_costs_only_time(project):
    with closing(project_table(project, EXTENDED)) as job:
        next(job)
    table, count = measured(project)
    assert count == 3
    (project.path / "features" / "extended.h5").write_bytes(b"broken")
    again, count = measured(project)
    assert (again.digest(), count) == (table.digest(), 4)


def rate(project, *answers):
    ratings = [
        Rating(
            case, reader, session, {"shape": frozenset(shape.split()), "margin": frozenset(margin.split())}
        )
        for case, reader, session, shape, margin in answers
    ]
    store_reading(project, RatingSet(load_lexicon("birads5"), ratings), {name: name for name in "ABCD"})


def test_each_reader_has_one_vote_and_what_is_missing_is_filled_and_counted(project):
    rate(
        project,
        ("A", "Ann", "1", "irregular", "angular indistinct"),
        ("A", "Ann", "2", "oval", "angular"),
        ("A", "Bo", "1", "irregular", ""),
        ("B", "Ann", "1", "oval", "circumscribed"),
        ("C", "Bo", "1", "", "circumscribed"),
    )
    table, notes = finish(project_table(project, Settings(inputs=INPUTS)))
    assert table.names[:4] == FEATURE_SETS["classic"]
    assert dict(zip(table.names[4:], table.values.T[4:].tolist(), strict=True)) == {
        "shape: oval": [0.25, 0.25, 1, 0.625],
        "shape: irregular": [0.75, 0.75, 0, 0.375],
        "margin: circumscribed": [0, 0, 1, 1],
        "margin: indistinct": [0.5, 0.5, 0, 0],
        "margin: angular": [1, 1, 0, 0],
        "age": [70, 70, 50, 30],
    }
    assert "Cases with no 'shape', given the others' mean: 1." in notes
    assert "Cases with no age, given the median of 50 years: 1." in notes
    assert table.left_out == {"no marked view": 1}


def test_without_image_features_a_lesion_needs_a_reading_but_no_outline(project):
    rate(
        project, ("A", "Ann", "1", "irregular", ""), ("D", "Ann", "1", "oval", ""), ("B", "Ann", "1", "", "")
    )
    table, _ = measured(project, Settings(inputs=("age", "descriptors")))
    assert (table.cases, table.left_out) == (("A", "D"), {"no reading": 2})
    assert table.values.tolist() == [[0, 1, 70], [1, 0, 40]]


def test_inputs_that_the_project_lacks_are_refused(project):
    assert tuple(FEATURE_SETS) == SET_NAMES
    project.commit(project.study, {name: truth._replace(age=None) for name, truth in project.truth.items()})
    for changes, cause in (
        ({"inputs": ("descriptors",)}, "No reader has described"),
        ({"inputs": ("image", "age")}, "No case has an age"),
        ({"inputs": ()}, "one or more of"),
        ({"feature_set": "all"}, "no feature set 'all'"),
    ):
        with pytest.raises(InputError, match=cause):
            measured(project, Settings(**changes))


def test_all_inputs_together_give_a_result_in_every_iteration(small_demo):
    settings = Settings(("lda",), inputs=INPUTS, feature_set="extended")
    with closing(Project(small_demo)) as project:
        protocols = (Protocol(len(measured(project, settings)[0].cases), 50),)
        results = finish(study_repeatability(replace(settings, protocols=protocols), project))
    assert np.isfinite(results.run.iterations[0].trials["lda"].outputs).all()
    assert {"spiculation", "margin: spiculated", "age"} < set(results.run.table.names)


def test_the_command_writes_a_table_that_reads_back_to_the_last_digit(cli, project, tmp_path):
    project.close()
    document = cli.json("features", project.path, "--set", "extended", "--out", tmp_path / "f.csv")
    assert (document["set"], document["outline_methods"]) == ("extended", {"horsch": 4})
    names = FEATURE_SETS["extended"]
    assert [[view[name] for name in names] for view in document["views"]] == afresh(project)
    assert read_features(tmp_path / "f.csv").values.tolist() == afresh(project)
    cli.text("features", project.path, "--out", tmp_path / "f.csv")
    assert len(next(csv.reader((tmp_path / "f.csv").read_text().splitlines()))) == 7
    assert "folder that exists" in cli.refusal("features", project.path, "--out", tmp_path / "no" / "f.csv")


def test_switching_the_method_keeps_what_a_person_drew_or_accepted(cli, project):
    drawn, accepted, automatic, *_ = views = project.study.views
    Annotator(project).draw(drawn, SQUARE, Stroke.REPLACE)
    Annotator(project).accept(accepted)
    before = [project.mark(view) for view in views]
    project.close()
    methods = cli.json("features", project.path, "--method", "learned")["outline_methods"]
    assert methods == {"hand": 1, "horsch": 1, "learned": 2}
    assert "drew or accepted, kept as they are: 2." in cli.err
    assert cli.json("features", project.path)["outline_methods"] == methods
    with closing(Project(project.path)) as after:
        assert after.method is Method.LEARNED
        for view, mark in zip((drawn, accepted), before, strict=False):
            assert np.array_equal(after.mark(view).runs, mark.runs)
        learned = outline_by(Method.LEARNED, after.scan(automatic), Point(*CENTRE)).mask
        assert np.array_equal(after.mark(automatic).runs, to_runs(learned))
        finish(switch_method(after, Method.HORSCH))
        assert np.array_equal(after.mark(automatic).runs, before[2].runs)


def test_a_correction_made_during_the_switch_wins(project):
    view = project.study.views[0]
    job = switch_method(project, Method.LEARNED)
    next(job)
    Annotator(project).draw(view, SQUARE, Stroke.REPLACE)
    finish(job)
    assert [project.mark(view).method for view in project.study.views[:2]] == [Method.HAND, Method.LEARNED]


def test_a_project_that_is_open_elsewhere_is_measured_but_not_changed(cli, project):
    before = snapshot(project.path)
    document = cli.json("features", project.path, "--method", "learned", "--set", "extended")
    assert document["outline_methods"] == {"learned": 4}
    assert "not stored" in cli.err
    assert snapshot(project.path) == before


def test_learned_outlines_of_the_training_scans_are_called_in_sample(project):
    project.save_study(replace(project.study, credits=("BrEaST data set",)))
    assert "in-sample" not in " ".join(finish(project_table(project, Settings()))[1])
    finish(switch_method(project, Method.LEARNED))
    assert "in-sample" in " ".join(finish(project_table(project, Settings()))[1])
