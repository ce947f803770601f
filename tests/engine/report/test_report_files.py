"""The report's files are read back, each with a parser that did not write it."""

import re
import shutil
import zipfile
from contextlib import closing

import docx
import openpyxl
import pytest
from PIL import Image
from support.documents import Page, csv_rows, plain, table_file
from support.shapes import save_dicom, write

from sonocadx.engine.core.jobs import finish
from sonocadx.engine.repeatability.run import study_repeatability
from sonocadx.engine.report.write import write_report
from sonocadx.engine.storage.project import Project
from sonocadx.engine.study.runs import Protocol, Settings

SHORT_RUN = "--classifiers=lda", "--protocol=30:40"


@pytest.fixture(scope="module")
def written(_small_demo, tmp_path_factory):
    """This is the report of a demo in which nothing has been run."""
    folder = tmp_path_factory.mktemp("report")
    with closing(Project(shutil.copytree(_small_demo, folder / _small_demo.name))) as project:
        return finish(write_report(project, folder / "out"))


def test_both_papers_analyses_are_run_and_the_main_text_keeps_five_tables_and_figures(written):
    text, markup = (
        Page(written.folder / "report.html").text,
        (written.folder / "report.html").read_text("utf-8"),
    )
    for title in (
        *("Protocols", "Area under the ROC curve", "Thresholds at", "Results at a constant", "Test outputs"),
        *("Overall repeatability", "Repeatability profile", "Operating points", "Lesions of high and of low"),
        "One reading's classifier against another's, with age",
        *("Intraclass", "The cohort", "Lesions included"),
    ):
        assert re.search(rf"(Table|Figure) S?\d+\. {re.escape(title)}", text), title
    for kind in ("Table", "Figure"):
        numbers = re.findall(rf"<figcaption><b>{kind} (\d+)\.", markup)
        assert numbers == ["1", "2", "3", "4", "5"]
        assert all(len(re.findall(rf"{kind} {number}\b", text)) > 1 for number in numbers)
    assert text.index("Calling for biopsy at BI-RADS 4a") < text.index("Agreement on the descriptors was")
    assert (written.missing, written.stale, written.simulated, written.listed) == ([], [], True, [])
    assert [id_ == written.run for id_ in written.results] == [True, False, False]
    assert sorted(written.files) == sorted(
        path.relative_to(written.folder).as_posix() for path in written.folder.rglob("*.*")
    )


def test_each_citation_has_its_reference_and_no_reference_is_spare(written):
    paragraphs = docx.Document(written.folder / "report.docx").paragraphs
    listed = [paragraph.text for paragraph in paragraphs if paragraph.style.name == "Reference"]
    body = " ".join(paragraph.text for paragraph in paragraphs if paragraph.style.name == "Normal")
    years = set(re.findall(r"[a-z.] \(?((?:19|20)\d\d)[);]", body))
    assert years == {re.search(r"\b(?:19|20)\d\d\b", reference)[0] for reference in listed}
    assert all(reference.split()[0] in body for reference in listed)


def test_the_two_documents_hold_the_same_cells_and_so_do_the_two_spreadsheets(written):
    page = plain(Page(written.folder / "report.html").rows)
    tables = docx.Document(written.folder / "report.docx").tables
    assert page == plain([cell.text for cell in row.cells] for table in tables for row in table.rows)
    book, files = openpyxl.load_workbook(written.folder / "tables/tables.xlsx"), written.folder / "tables"
    assert len(book.sheetnames) == written.tables
    for sheet in book:
        stem = re.sub(r"\d+", lambda digits: digits[0].zfill(2), sheet.title).lower().replace(" ", "-")
        rows = csv_rows(next(files.glob(f"{stem}-*.csv")))
        assert sheet["A2"].value == rows[1][-1] == "Simulated data"
        for row, cells in zip(rows, sheet.iter_rows(min_row=3, values_only=True), strict=False):
            for text, cell in zip(row[:-1], cells, strict=True):
                if isinstance(cell, str | None):
                    assert text.removeprefix("'") == (cell or "")
                else:
                    assert float(text) == pytest.approx(cell, rel=1e-14)


def test_a_spreadsheet_has_in_full_what_the_page_rounds(written):
    header, *rows = csv_rows(table_file(written.folder, "area-under-the-roc-curve"))
    first = header.index(".632+ AUC")
    assert header[first + 1 : first + 3] == [".632+ AUC, low", ".632+ AUC, high"]
    value, low, high = map(float, rows[0][first : first + 3])
    assert value != round(value, 6)
    assert f"{value:.3f} ({low:.3f} to {high:.3f})" in Page(written.folder / "report.html").text


def test_the_page_needs_nothing_else_and_figures_are_a_column_or_two_wide(written):
    page = Page(written.folder / "report.html")
    assert all(address.startswith(("data:image/png", "#")) for address in page.addresses)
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
    lists = {"2015": 30, "tripod-ai": 27, "claim": 44, "grras": 15}
    rows = {name: csv_rows(table_file(written.folder, f"{name}-checklist"))[1:] for name in lists}
    for name, items in lists.items():
        assert sorted({int(row[0].rstrip("abcdefg")) for row in rows[name]}) == list(range(1, items + 1))
    assert len(rows["tripod-ai"]) == 52
    answered = {row[0]: row[2] for row in rows["2015"]}
    assert [answered[item] for item in ("24", "19", "30", "21b")] == ["Yes", "In part", "No", "No"]


def test_names_stay_text(cli, tmp_path):
    names = ["=1+1", "<script>$x^$", "007", "-1.5", "@A1", "12", *(f"c{at}" for at in range(10))]
    # The first six lie where the classes meet, so they are the ones listed as least stable.
    scores = [at / 100 if at < 6 else (-1) ** (at + 1) * at / 4 for at in range(len(names))]
    rows = [f"{name},{'BM'[at % 2]},{scores[at]}" for at, name in enumerate(names)]
    table = write(tmp_path / "f.csv", "\n".join(["case,label,x", *rows]))
    with closing(Project.create(tmp_path / "P.sonocadx")) as project:
        finish(study_repeatability(Settings(("lda",), (Protocol(16, 30),)), project, table))
    out = tmp_path / "out"
    result = cli.json("report", tmp_path / "P.sonocadx", "--out", out, "--formats=html,xlsx,csv", "--jobs=1")
    assert result["missing"] == ["There is no observer study, as no lesion has been read."]
    assert not (out / "figures").exists()
    page = Page(out / "report.html")
    assert "script" not in page.tags
    sheets = openpyxl.load_workbook(out / "tables/tables.xlsx")
    sheet = next(sheet for sheet in sheets if sheet["A1"].value.startswith("Lesions with the least stable"))
    shown = {cell.value: cell.data_type for cell in sheet["A"][3:8]}
    assert set(shown.values()) == {"s"}
    assert set(shown) <= set(names[:6]) & {row[0] for row in page.rows}
    header, *lesions = csv_rows(table_file(out, "lesions-01-repeatability-1"))
    in_csv = [row[header.index("case")] for row in lesions[:6]]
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
        "MRN7712|Jones", text + "".join(path.read_text("utf-8") for path in out.glob("tables/*"))
    )


def test_nothing_is_overwritten_and_nothing_is_left_by_a_failure(cli, small_demo, tmp_path):
    out = tmp_path / "out"
    assert "already holds files" in cli.refusal("report", small_demo, "--out", tmp_path)
    assert "no format 'doc'" in cli.refusal("report", small_demo, "--out", out, "--formats=doc")
    assert "no run 'x'" in cli.refusal("report", small_demo, "--out", out, "--run=x")
    assert "no stored result 'x'" in cli.refusal("report", small_demo, "--out", out, "--results=x")
    cli.text("repeatability", small_demo, *SHORT_RUN)
    with closing(Project(small_demo)) as project, closing(write_report(project, out, n_jobs=1)) as job:
        next(progress for progress in job if progress.stage == "Drawing the figures")
    (run,) = small_demo.glob("runs/*.h5")
    run.write_bytes(run.read_bytes()[:3000])
    assert run.name in cli.refusal("report", small_demo, "--out", out)
    assert not out.exists()
