"""The report, from the command line."""

import re
import shutil
import zipfile
from contextlib import closing
from dataclasses import replace

import docx
import numpy as np
import openpyxl
import pytest
from PIL import Image
from support.documents import Page, csv_rows, plain, table_file
from support.shapes import save_dicom, write

from sonocadx.engine.core.jobs import finish
from sonocadx.engine.render.chart import Chart, Kind, Panel, Series
from sonocadx.engine.render.outcome import Input, Outcome
from sonocadx.engine.render.table import TextTable
from sonocadx.engine.repeatability.run import study_repeatability
from sonocadx.engine.report.blocks import Paragraph
from sonocadx.engine.report.collect import gather
from sonocadx.engine.report.column_widths import TEXT_MM, column_widths, page_wide_parts
from sonocadx.engine.report.compose import compose
from sonocadx.engine.report.files import printed
from sonocadx.engine.report.illustrations import illustrate
from sonocadx.engine.report.write import write_report
from sonocadx.engine.results.file import Record, ResultFile, write_result
from sonocadx.engine.results.staleness import snapshot
from sonocadx.engine.storage.observer_files import read_sessions, write_session
from sonocadx.engine.storage.project import Project
from sonocadx.engine.study.records import Pathology, Stamp
from sonocadx.engine.study.runs import Protocol, Settings

SHORT_RUN = "--classifiers=lda", "--protocol=30:40"


@pytest.fixture(scope="module")
def written(_small_demo, tmp_path_factory):
    """Of a demo in which nothing has been run."""
    folder = tmp_path_factory.mktemp("report")
    with closing(Project(shutil.copytree(_small_demo, folder / _small_demo.name))) as project:
        return finish(write_report(project, folder / "out"))


def manuscript_of(path):
    with closing(Project(path)) as project:
        return compose(finish(gather(project, None, 1)))


def words(manuscript):
    return " ".join(one.text for one in manuscript.blocks if isinstance(one, Paragraph))


def titled(exhibits, title):
    return next(one for one in exhibits if one.content.title.startswith(title))


def test_every_table_and_figure_of_both_papers_is_there_and_is_cited(written):
    text = Page(written.folder / "report.html").text
    for title in (
        *("Protocols", "Levels of the case-based", "Area under the ROC curve, .632+", "Thresholds at"),
        *("Results at a constant", "Test outputs", "Overall repeatability", "Repeatability profile"),
        *("Operating points", "Cohen's κ", "Lesions of high and of low", "ROC curves of the naive"),
        *("One reading against another, with age", "Intraclass", "The cohort", "Cases included"),
    ):
        name = re.search(rf"((?:Table|Figure) \d+)\. {re.escape(title)}", text)[1]
        assert len(re.findall(rf"{name}\b", text)) > 1
    assert (written.missing, written.stale, written.simulated) == ([], [], True)
    assert sorted(written.files) == sorted(
        path.relative_to(written.folder).as_posix() for path in written.folder.rglob("*.*")
    )


def test_each_citation_has_its_reference_and_no_reference_is_spare(written):
    paragraphs = docx.Document(written.folder / "report.docx").paragraphs
    listed = [one.text for one in paragraphs if one.style.name == "Reference"]
    body = " ".join(one.text for one in paragraphs if one.style.name == "Normal")
    years = set(re.findall(r"[a-z.] \(?((?:19|20)\d\d)\)", body))
    assert years == {re.search(r"\b(?:19|20)\d\d\b", one)[0] for one in listed}
    assert all(one.split()[0] in body for one in listed)


def test_the_four_forms_of_each_table_hold_the_same_cells(written):
    page = plain(Page(written.folder / "report.html").rows)
    tables = docx.Document(written.folder / "report.docx").tables
    assert page == plain([cell.text for cell in row.cells] for table in tables for row in table.rows)
    book, files = openpyxl.load_workbook(written.folder / "tables/tables.xlsx"), written.folder / "tables"
    assert len(book.sheetnames) == written.tables
    for sheet in book:
        stem = re.sub(r"\d+", lambda n: n[0].zfill(2), sheet.title).lower().replace(" ", "-")
        rows = csv_rows(next(files.glob(f"{stem}-*.csv")))
        assert sheet["A2"].value == rows[1][-1] == "Simulated data"
        for row, cells in zip(rows, sheet.iter_rows(min_row=3, values_only=True), strict=False):
            for text, cell in zip(row[:-1], cells, strict=True):
                assert (text if isinstance(cell, str | None) else float(text)) == (
                    "" if cell is None else cell
                )
        assert all(row[1:-1] in [one[1:] for one in page] for row in plain(rows[:12]))


def test_the_page_needs_nothing_else_and_figures_are_a_column_or_two_wide(written):
    page = Page(written.folder / "report.html")
    assert all(one.startswith(("data:image/png", "#")) for one in page.addresses)
    assert not page.tags & {"script", "link"}
    pictures = list(written.folder.glob("figures/*.png"))
    assert (
        len(pictures) == written.figures == len(docx.Document(written.folder / "report.docx").inline_shapes)
    )
    for path in pictures:
        with Image.open(path) as image:
            assert round(image.info["dpi"][0]) == 300
            assert round(image.width / 300 * 25.4) in (85, 174)
        assert "SIMULATED DATA" in path.with_suffix(".svg").read_text("utf-8")
        assert b"/Type3" not in path.with_suffix(".pdf").read_bytes()


def test_the_checklists_have_every_item(written):
    stard, grras = (csv_rows(table_file(written.folder, f"{one}-checklist"))[1:] for one in ("2015", "grras"))
    assert sorted({int(row[0].rstrip("ab")) for row in stard}) == list(range(1, 31))
    assert [int(row[0]) for row in grras] == list(range(1, 16))
    answered = {row[0]: row[2] for row in stard}
    assert [answered[item] for item in ("24", "19", "30", "21b")] == ["Yes", "In part", "No", "No"]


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
    before, after = (titled(one.tables, "Seeds").content.rows for one in (usual, changed))
    hashes = [[row[2] for row in rows if row[1].startswith("SHA")] for rows in (before, after)]
    assert [old == new for old, new in zip(*hashes, strict=True)] == [True, False, True]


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
    assert "Stale: Repeatability and Sample size." in words(manuscript)
    assert "Doe J. 1999." in words(manuscript)
    for title, stale in (("Test outputs", True), ("A curve", True), ("κ against", False)):
        figure = titled(manuscript.figures, title)
        assert (b"STALE" in illustrate(figure.content, figure.marks, ["svg"])["svg"]) == stale
    files = printed("csv", manuscript, {})
    marked = {name for name, content in files.items() if "Simulated data · Stale".encode() in content}
    assert any(name.endswith("632.csv") for name in marked)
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
                one._replace(response=replace(one.response, comment="Mrs Jones")) for one in session.answers
            ]
            write_session(project, replace(session, answers=tuple(said)))
    cli.text("repeatability", small_demo, "--classifiers=lda", "--protocol=27:20")
    manuscript = manuscript_of(small_demo)
    (_, bootstrap), (_, observers) = titled(manuscript.figures, "Cases included").content.arms
    assert sorted(bootstrap[0].left_out) == ["No marked view: 1", "Unknown pathology: 2"]
    for steps in (bootstrap, observers):
        sizes = [int(re.search(r"n = (\d+)", one.text)[1]) for one in steps]
        lost = [sum(int(reason.split()[-1]) for reason in one.left_out) for one in steps]
        assert (sizes[0], list(np.subtract(sizes, lost))[:-1]) == (30, sizes[1:])
    assert titled(manuscript.figures, "Lesions of high")
    assert "Jones" not in repr(manuscript)
    with closing(Project(small_demo)) as project:
        project.save_views([view._replace(simulated=False, blanked=False) for view in project.study.views])
    manuscript = manuscript_of(small_demo)
    assert not any(one.content.title.startswith("Lesions of high") for one in manuscript.figures)
    assert "checked for burned-in names" in words(manuscript)


def test_names_stay_text(cli, tmp_path):
    names = ["=1+1", "<script>$x^$", "007", "-1.5", "@A1", "12", *(f"c{at}" for at in range(10))]
    rows = [f"{name},{'BM'[at % 2]},{np.sin(at) + at % 2}" for at, name in enumerate(names)]
    table = write(tmp_path / "f.csv", "\n".join(["case,label,x", *rows]))
    with closing(Project.create(tmp_path / "P.sonocadx")) as project:
        finish(study_repeatability(Settings(("lda",), (Protocol(16, 30),)), project, table))
    out = tmp_path / "out"
    result = cli.json("report", tmp_path / "P.sonocadx", "--out", out, "--formats=html,xlsx,csv", "--jobs=1")
    assert result["missing"] == ["There is no observer study, as no lesion has been read."]
    assert not (out / "figures").exists()
    page = Page(out / "report.html")
    assert "script" not in page.tags
    assert {row[0] for row in page.rows} >= set(names[:6])
    book = openpyxl.load_workbook(out / "tables/tables.xlsx")
    sheet = next(one for one in book if one["A1"].value.startswith("Every case"))
    assert [(cell.value, cell.data_type) for cell in sheet["A"][3:9]] == [(name, "s") for name in names[:6]]
    assert sheet["D4"].data_type == "n"
    in_csv = [row[0] for row in csv_rows(table_file(out, "every-case-n-16-i-30"))[1:7]]
    assert in_csv == ["'=1+1", "<script>$x^$", "007", "'-1.5", "'@A1", "12"]


def test_a_study_that_has_only_images_says_what_it_lacks_and_names_no_patient(cli, tmp_path):
    save_dicom(tmp_path / "in" / "a.dcm", 1, "MRN7712", PatientName="Jones^Ann")
    cli.text("import", tmp_path / "P.sonocadx", tmp_path / "in")
    out = tmp_path / "out"
    result = cli.json("report", tmp_path / "P.sonocadx", "--out", out, "--formats=docx,csv", "--jobs=1")
    assert (len(result["missing"]), result["run"], result["simulated"]) == (2, None, False)
    with zipfile.ZipFile(out / "report.docx") as archive:
        text = archive.read("word/document.xml").decode()
    assert "no lesion has been marked" in text
    assert not re.search(
        "MRN7712|Jones", text + "".join(one.read_text("utf-8") for one in out.glob("tables/*"))
    )


def test_an_empty_project_gives_a_manuscript(tmp_path):
    Project.create(tmp_path / "P.sonocadx").close()
    assert "holds no lesions" in words(manuscript_of(tmp_path / "P.sonocadx"))


def test_nothing_is_overwritten_and_nothing_is_left_by_a_failure(cli, small_demo, tmp_path):
    out = tmp_path / "out"
    assert "already holds files" in cli.refusal("report", small_demo, "--out", tmp_path)
    assert "no format 'doc'" in cli.refusal("report", small_demo, "--out", out, "--formats=doc")
    assert "no run 'x'" in cli.refusal("report", small_demo, "--out", out, "--run=x")
    cli.text("repeatability", small_demo, *SHORT_RUN)
    with closing(Project(small_demo)) as project, closing(write_report(project, out, n_jobs=1)) as job:
        next(progress for progress in job if progress.stage == "Drawing the figures")
    (run,) = small_demo.glob("runs/*.h5")
    run.write_bytes(run.read_bytes()[:3000])
    assert run.name in cli.refusal("report", small_demo, "--out", out)
    assert not out.exists()


def test_a_wide_table_is_cut_into_parts_that_fit_and_lose_no_cell():
    header = ["Trained on", *(f"Reader {at} S1" for at in range(40))]
    rows = [
        [name, *(f"0.{row}{at:02d} (0.100 to 0.900)" for at in range(40))] for row, name in enumerate("ab")
    ]
    parts = list(page_wide_parts(TextTable("", header, rows)))
    assert [
        [name, *(cell for one in parts for cell in one.rows[at][1:])] for at, name in enumerate("ab")
    ] == rows
    for part in parts:
        assert sum(column_widths(part)) == pytest.approx(TEXT_MM)
        assert min(column_widths(part)[1:]) > 28  # What that cell takes in 8-point Arial.
