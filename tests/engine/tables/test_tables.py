import csv

import numpy as np
import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support.shapes import write

from sonocadx.engine.core.errors import InputError
from sonocadx.engine.repeatability.resamples_table import read_resamples
from sonocadx.engine.tables import reading
from sonocadx.engine.tables.features import read_features
from sonocadx.engine.tables.writing import write_csv

CLEAN = "case,label,a,b\n007,benign,1.234,-0.5\n12,malignant,1500.25,3\n007,benign,2,1e-3\n"


def assert_clean(path):
    table = read_features(path)
    assert table.cases == ("007", "12")
    assert table.malignant.tolist() == [False, True]
    assert table.values.tolist() == [[1.234, -0.5], [2, 0.001], [1500.25, 3]]


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        CLEAN.replace(",", "\t"),
        CLEAN.replace(",", ";").replace(".", ","),
        CLEAN.replace(",", ";").replace(".", ",").replace("1500", "1.500"),
        CLEAN.replace("1500.25", '"1,500.25"').replace("-0", "−0"),
        CLEAN.replace(",", " , ").upper(),
        CLEAN.replace("benign", "B").replace("malignant", "m"),
        'The "final study, by case; 2026\n\n' + CLEAN.replace("\n", "\n,,,\n"),
        CLEAN.replace("benign", "Benign.").replace("12", "12\0"),
        CLEAN.replace("benign", "0").replace("malignant", "1"),
        CLEAN.replace("\n", ",remark\n"),
        "sep=;\n" + CLEAN.replace(",", ";"),
        CLEAN.replace("\n", ",,\n"),
        CLEAN.replace("\n12", "\ncase,label,a,b\n12"),
        "," + CLEAN.replace("\n", "\n9,").removesuffix("9,"),
    ],
)
def test_a_table_as_people_save_it(tmp_path, text):
    assert_clean(write(tmp_path / "t.csv", text))


def test_a_workbook_with_a_cover_sheet_a_title_and_formatted_identifiers(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["Read me"])
    sheet = book.create_sheet()
    rows = [[7, "benign", 1.234, -0.5], [12.0, "malignant", 1500.25, "3"], ["007", "benign", 2, 0.001]]
    for row in (["Features"], [], ["Case", "Label", "a", "b"], *rows):
        sheet.append([None, *row])
    sheet["B4"].number_format = "000"
    book.save(tmp_path / "t.xlsx")
    assert_clean(tmp_path / "t.xlsx")


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("1500.25", "", "row 3: 'a' is empty"),
        ("1500.25", "nan", "row 3: 'nan' under 'a' is not a number"),
        ("1500.25", "1e999", "row 3: '1e999' under 'a' is not a number"),
        ("1500.25", '"1,500"', "row 3: '1,500' under 'a' could hold decimals or thousands"),
        ("1500.25", "1500,25", "row 3: a value has no heading"),
        ("1500.25", '"1500.25', "row 3: a quotation mark"),
        ("malignant", "suspicious", "row 3: the label 'suspicious'"),
        ("12,", "007,", "row 3: case '007' has 'malignant' here but 'benign' in row 2"),
        ("12,", ",", "row 3: 'case' is empty"),
        ("a,b", "a,A", "row 1: two columns are called 'A'"),
        ("label", "colour", "header with the columns case, label"),
        (CLEAN, "case,label,a\n", "no rows under the header"),
        (CLEAN, "case,label,a\nx,benign,1\nX,benign,2", "row 3: 'X' differs only in letter case from 'x'"),
        (
            CLEAN,
            "case,label,a\nx 1,benign,1\nx\u00a01,benign,2",
            "row 3: 'x 1' differs only in how it is typed",
        ),
    ],
)
def test_a_fault_is_named_with_its_file_and_row(cli, tmp_path, old, new, message):
    said = cli.refusal("repeatability", write(tmp_path / "t.csv", CLEAN.replace(old, new)))
    assert message in said
    assert "t.csv" in said


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("t.csv", "case,label,a\né,benign,1".encode("cp1252"), "row 2: the text is not UTF-8"),
        ("t.xlsx", b"x", "XLSX"),
    ],
)
def test_a_file_of_another_kind_is_refused(cli, tmp_path, name, content, message):
    (tmp_path / name).write_bytes(content)
    assert message in cli.refusal("repeatability", tmp_path / name)


def test_a_table_past_the_limit_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(reading, "MAX_ROWS", 3)
    with pytest.raises(InputError, match="row 4: past the limit"):
        read_features(write(tmp_path / "t.csv", CLEAN))


names = st.text(st.characters(categories=["L", "N", "P", "S"]), min_size=1, max_size=8)


@given(names.filter(lambda name: name[0] != "'"), st.lists(st.floats(-1e300, 1e300), min_size=1, max_size=5))
def test_what_is_written_is_read_back(tmp_path, name, values):
    write_csv(tmp_path / "t.csv", ["case", "label", "a"], [[name, "benign", value] for value in values])
    table = read_features(tmp_path / "t.csv")
    assert (table.cases, table.values.ravel().tolist()) == ((name,), values)


@given(st.text('ab1.,;"\n\t -\0', max_size=40))
def test_any_text_gives_a_table_or_a_message(tmp_path, text):
    try:
        outcome = np.isfinite(read_features(write(tmp_path / "t.csv", "case,label,a\n" + text)).values).all()
    except InputError as error:
        outcome = "t.csv" in str(error)
    assert outcome


def test_what_was_taken_for_granted_is_said(tmp_path):
    read_features(write(tmp_path / "t.csv", "case,label,a,remark\nx,1,2,seen"), notes := [])
    assert notes == [
        "Columns not used: remark (remarks).",
        "Under 'label', 1 was read as malignant and 0 as benign.",
    ]


def test_a_formula_stays_text(tmp_path):
    write_csv(tmp_path / "t.csv", ["case", "a"], [["=1+1", -2.0]])
    assert list(csv.reader((tmp_path / "t.csv").read_text().splitlines()))[1] == ["'=1+1", "-2.0"]


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ("1,007,1\n1,13,1", "row 3: case '13' is not among"),
        ("1,007,1\n1,12,0.5", "row 3: the count 0.5"),
        ("1,007,1\n1,007,1", "row 3: case '007' is listed twice"),
        ("1,007,2\n1,12,0", "iteration 1 does not train on both"),
    ],
)
def test_bad_resamples(tmp_path, rows, message):
    features = read_features(write(tmp_path / "t.csv", CLEAN))
    with pytest.raises(InputError, match=message):
        read_resamples(write(tmp_path / "r.csv", "iteration,case,count\n" + rows), features)
