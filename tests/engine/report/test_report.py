"""The manuscript says what the chosen results found, and hides none of the others."""

import re
import shutil
from contextlib import closing
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import roc_auc_score

import sonocadx
from sonocadx.engine.core.jobs import finish
from sonocadx.engine.render.chart import Chart, Kind, Panel, Series
from sonocadx.engine.render.outcome import Input, Outcome
from sonocadx.engine.report.blocks import Figure, Paragraph, Table
from sonocadx.engine.report.collect import choose, gather, named_results
from sonocadx.engine.report.compose import compose
from sonocadx.engine.report.files import printed
from sonocadx.engine.report.illustrations import illustrate
from sonocadx.engine.results.file import Record, ResultFile, write_result
from sonocadx.engine.results.staleness import snapshot
from sonocadx.engine.storage.observer_files import read_sessions, write_session
from sonocadx.engine.storage.project import Project
from sonocadx.engine.study.records import Pathology, Stamp

SHORT_RUN = "--classifiers=lda", "--protocol=30:40"
OLD_PROJECTS = Path(__file__).parents[2] / "projects"


def manuscript_of(path, *wanted):
    with closing(Project(path)) as project:
        contents = finish(gather(project, 1, complete=not wanted))
        return compose(contents, choose(contents, named_results(project, wanted, None), not wanted))


def words(manuscript):
    paragraphs = (block for block in manuscript.blocks if isinstance(block, Paragraph))
    return " ".join(f"{paragraph.lead} {paragraph.text}".strip() for paragraph in paragraphs)


def abstract_results(manuscript):
    return next(block.text for block in manuscript.main_text if getattr(block, "lead", "") == "Results.")


def titled(exhibits, title):
    return next(exhibit for exhibit in exhibits if exhibit.content.title.startswith(title))


def answer(manuscript, checklist, item):
    return next(row[3] for row in titled(manuscript.tables, checklist).content.rows if row[0] == item)


def credit(path, *credits):
    """Give the lesions these credits in turn, each as a site."""
    with closing(Project(path)) as project:
        lesions = {
            name: lesion._replace(
                credit=(due := credits[place % len(credits)]), variables={"site": due.split()[0]}
            )
            for place, (name, lesion) in enumerate(project.study.lesions.items())
        }
        project.commit(replace(project.study, lesions=lesions, credits=credits), project.truth)


def test_the_methods_follow_the_settings(cli, small_demo):
    cli.text("repeatability", small_demo, *SHORT_RUN)
    usual = manuscript_of(small_demo)
    flags = "--seed=77", "--select=2", "--sensitivity=0.8", "--by-patient", "--inputs=image,age"
    cli.text("repeatability", small_demo, *SHORT_RUN, *flags)
    cli.text("agreement", small_demo, "--seed=5")
    changed = manuscript_of(small_demo)
    for phrase in (
        "seed 77",
        "2 of the 5 inputs",
        "80 % sensitivity",
        "whole patients",
        "Age was",
        "(seed 5)",
    ):
        assert phrase in words(changed)
        assert phrase not in words(usual)
    assert "MacKay" not in words(changed)
    before, after = (titled(text.tables, "Seeds").content.rows for text in (usual, changed))
    hashes = [[row[2] for row in rows if row[1].startswith("SHA")] for rows in (before, after)]
    assert [old == new for old, new in zip(*hashes, strict=True)] == [True, False, True, True]


def test_what_is_stale_is_marked_wherever_it_goes(cli, small_demo):
    cli.text("repeatability", small_demo, *SHORT_RUN)
    chart = Chart("A curve", "", [Panel("", "x", "y", [Series(Kind.LINE, [0, 1], [1, np.nan])])])
    outcome = Outcome(
        "Sample size", "About 9.", "After Doe (1999).", [], [chart], {}, True, [], ["Doe J. 1999."]
    )
    with closing(Project(small_demo)) as project:
        inputs = snapshot(project, [Input.PATHOLOGY])
        write_result(project, ResultFile(Record("1-plan", Stamp.now(), {"seed": 3}, {}, inputs), outcome))
        name, truth = next(iter(project.truth.items()))
        project.commit(project.study, {**project.truth, name: truth._replace(pathology=Pathology.UNKNOWN)})
    manuscript = manuscript_of(small_demo)
    assert "Stale: Repeatability 1 and Sample size 1." in words(manuscript)
    assert "Doe J. 1999." in words(manuscript)
    for title, stale in (("Test outputs", True), ("A curve", True), ("κ against", False)):
        figure = titled(manuscript.figures, title)
        assert (b"STALE" in illustrate(figure.content, figure.marks, ["svg"])["svg"]) == stale
    files = printed("csv", manuscript, {})
    marked = {name for name, content in files.items() if "Simulated data · Stale".encode() in content}
    assert any(name.endswith("overall-repeatability.csv") for name in marked)
    assert not any("kappa" in name for name in marked)


def test_the_flow_adds_up_and_unchecked_pixels_and_comments_stay_out(cli, small_demo):
    with closing(Project(small_demo)) as project:
        names = list(project.study.lesions)
        unknown = {name: project.truth[name]._replace(pathology=Pathology.UNKNOWN) for name in names[-2:]}
        project.commit(project.study, {**project.truth, **unknown})
        project.save_views([view._replace(centre=None) for view in project.study.views_of[names[0]]])
        project.save_marks(dict.fromkeys(project.study.views_of[names[0]]))
        for session in read_sessions(project):
            said = [
                given._replace(response=replace(given.response, comment="Mrs Jones"))
                for given in session.answers
            ]
            write_session(project, replace(session, answers=tuple(said)))
    cli.text("repeatability", small_demo, "--classifiers=lda", "--protocol=27:20")
    manuscript = manuscript_of(small_demo)
    (_, bootstrap), *_, (_, observers) = titled(manuscript.figures, "Lesions included").content.arms
    assert sorted(bootstrap[0].left_out) == ["No marked view: 1", "Unknown pathology: 2"]
    for steps in (bootstrap, observers):
        sizes = [int(re.search(r"n = (\d+)", step.text)[1]) for step in steps]
        lost = [sum(int(reason.split()[-1]) for reason in step.left_out) for step in steps]
        assert (sizes[0], list(np.subtract(sizes, lost))[:-1]) == (30, sizes[1:])
    assert titled(manuscript.figures, "Lesions of high")
    assert "Jones" not in repr(manuscript)
    with closing(Project(small_demo)) as project:
        project.save_views([view._replace(simulated=False, blanked=False) for view in project.study.views])
    manuscript = manuscript_of(small_demo)
    assert not any(figure.content.title.startswith("Lesions of high") for figure in manuscript.figures)


def test_an_empty_project_gives_a_manuscript(tmp_path):
    Project.create(tmp_path / "P.sonocadx").close()
    assert "holds no lesions" in words(manuscript_of(tmp_path / "P.sonocadx"))


def test_the_chosen_results_go_in_and_the_others_are_listed_with_their_findings(cli, small_demo, tmp_path):
    cli.text("repeatability", small_demo, *SHORT_RUN, "--seed=71")
    cli.text("repeatability", small_demo, *SHORT_RUN, "--seed=72", "--set=extended")
    study = sonocadx.open_project(small_demo)
    second, first = study.results()["id"]
    manuscript = manuscript_of(small_demo, "Repeatability 1")
    assert "seed 71" in words(manuscript)
    assert "seed 72" not in words(manuscript)
    assert "Repeatability (four features): retraining changes" in abstract_results(manuscript)
    rows = titled(manuscript.tables, "Every analysis").content.rows
    assert [row[0] for row in rows] == ["Repeatability 1", "Repeatability 2"]
    assert study.result(second).finding in rows[1][3]
    assert "DeLong" not in words(manuscript)
    assert answer(manuscript, "STARD", "14") == "Methods: the .632+ bootstrap."

    flags = "--out", tmp_path / "command", "--formats=csv", "--jobs=1", "--results", "repeatability 1"
    by_command = cli.json("report", small_demo, *flags)
    from_python = study.report(tmp_path / "python", [first], formats="csv", n_jobs=1)
    assert (by_command["results"], by_command["listed"], by_command["run"]) == ([first], [second], first)
    assert from_python._asdict() | {"folder": by_command["folder"]} == by_command
    assert len(study.results()) == 2


def test_several_runs_share_a_table_and_each_figure_stays_with_its_model(cli, small_demo):
    runs = [
        cli.json("repeatability", small_demo, *SHORT_RUN, f"--set={name}") for name in ("classic", "extended")
    ]
    manuscript = manuscript_of(small_demo, "Repeatability 1", "Repeatability 2")
    rows = titled(manuscript.tables, "Accuracy and repeatability").content.rows
    labels = [f"Linear discriminant on {name} features" for name in ("four", "extended")]
    assert [row[0] for row in rows] == labels
    assert [panel.title for panel in titled(manuscript.figures, "Whose decision").content.panels] == labels
    for row, run in zip(rows, runs, strict=True):
        auc, unstable = run["protocols"][0]["classifiers"]["lda"]["auc"], run["instability"]["lda"]
        assert (row[3].value, row[5].value) == (auc["value"], unstable["unstable_share"])
        said = f"{row[5]} with the {row[0].lower()}, whose AUC was {auc['value']:.2f}"
        assert said in abstract_results(manuscript)


def test_validations_stand_side_by_side_with_each_data_set_described_and_credited(cli, small_demo, tmp_path):
    other = shutil.copytree(small_demo, tmp_path / "Elsewhere.sonocadx")
    credit(small_demo, "North hospital", "South hospital")
    credit(other, "BrEaST data set: Pawłowska A. et al.")
    study, outside = sonocadx.open_project(small_demo), sonocadx.open_project(other)
    outside.exclude(outside.cases()["case"][:2].tolist(), "implant")
    aucs = []
    for features in ("classic", "extended"):
        model = tmp_path / f"{features}.sonomodel"
        cli.text(
            "freeze", small_demo, "--out", model, "--classifier=lda", "--members=50", f"--set={features}"
        )
        aucs.append(cli.json("validate", model, small_demo, "--on", other)["auc"]["value"])
    study.rename_result("Validation 2", "Extended")
    compared = [
        cli.json("compare", small_demo, "Extended", "Validation 1", f"--by={by}") for by in ("age", "size")
    ]
    manuscript = manuscript_of(small_demo, *study.results()["id"])

    main = [block for block in manuscript.main_text if isinstance(block, Table | Figure)]
    auc_row = next(row for row in titled(main, "Accuracy and calibration").content.rows if row[0] == "AUC")
    assert [cell.value for cell in auc_row[1:]] == aucs
    (pair,) = next(block for block in main if block.name == "Table 4").content.rows
    assert pair[:2] == ["Elsewhere", "Extended minus the linear discriminant on four features"]
    assert pair[5].value == compared[0]["auc_difference"]["value"] == pytest.approx(aucs[1] - aucs[0])
    assert re.fullmatch(r"age .*; size .*", pair[-1])
    by_age, by_size = titled(main, "AUC in each subgroup").content.panels
    scores = pd.DataFrame(compared[0]["cases"]).merge(outside.cases()[["case", "size"]])
    middling = scores[(scores["size"] >= 10) & (scores["size"] < 20)]
    row = next(row for row, name in enumerate(by_size.y_names) if name.startswith("10 to under 20"))
    for series, side in zip(by_size.series, ("first", "second"), strict=True):
        assert series.x[row] == pytest.approx(roc_auc_score(middling["label"] == "malignant", middling[side]))
    assert by_age.y_names[2].startswith("50 to under 60")
    assert np.isnan(by_age.series[0].x[2])  # It has too few lesions.

    own, elsewhere = titled(main, "Lesions included").content.arms
    assert (own.title, elsewhere.title) == ("Small", "Elsewhere: validation")
    assert elsewhere.steps[0].text.endswith("n = 30")
    assert [reason.lower() for reason in elsewhere.steps[0].left_out] == ["excluded (implant): 2"]
    assert titled(main, "The cohort of Small").content.header == ["", "All", "North", "South"]
    assert titled(main, "The lesions of Elsewhere").content.rows[1][1].value == 28
    for phrase in ("North hospital", "South hospital", "Sci Data 2024;11:148"):
        assert phrase in words(manuscript)
    assert words(manuscript).count("Calibration was assessed") == 1
    assert "For Extended, the extended features were designed on BrEaST" in abstract_results(manuscript)
    assert "It was the training set of 2 fixed models." in words(manuscript)
    assert "The tested views were outlined automatically" in words(manuscript)
    assert "Paired differences: Table 4" in answer(manuscript, "STARD", "14")
    assert "does not apply" in titled(manuscript.tables, "GRRAS").content.note
    assert "Frozen" not in repr(manuscript)


@pytest.mark.parametrize("name", ["format-1.sonocadx", "format-2.sonocadx"])
def test_what_the_first_release_stored_gives_a_sound_report(name, tmp_path):
    manuscript = manuscript_of(shutil.copytree(OLD_PROJECTS / name, tmp_path / name))
    for phrase in ("Cohen's κ (Cohen 1960)", "Cohen J. A coefficient", "Repeatability was studied"):
        assert phrase in words(manuscript)
    assert "Stale" not in words(manuscript)
    assert not any(re.match(r"Table \d", table.content.title) for table in manuscript.tables)
    assert printed("docx", manuscript._replace(main_text=manuscript.tables, supplement=[]), {})
