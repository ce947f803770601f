import datetime

import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support.shapes import write

from sonocadx.engine.core.errors import InputError
from sonocadx.engine.tables.categories import Categories, holds_categories, parse_category
from sonocadx.engine.tables.reading import read_table
from sonocadx.engine.tables.roles import measure_columns
from sonocadx.engine.tables.truth import read_truth
from sonocadx.engine.tables.values import Names, Numbers


@pytest.fixture
def table(tmp_path):
    return lambda text: read_table(write(tmp_path / "t.csv", text), ["case"])


@pytest.fixture
def workbook(tmp_path):
    def save(change=None, **sheets):
        book = openpyxl.Workbook()
        book.remove(book.active)
        for title, rows in sheets.items():
            sheet = book.create_sheet(title)
            for row in rows:
                sheet.append(row)
        if change:
            change(book)
        book.save(tmp_path / "t.xlsx")
        return tmp_path / "t.xlsx"

    return save


@pytest.mark.parametrize(
    "text",
    [
        "Case ID,Pathology,Age,Patient ID\na,benign,63 y,p\nb,malignant,40,q",
        "record_id,truth,age (years),subject\na,FALSE,063Y,p\nb,TRUE,40,q",
        "lesion,label,age,patient\na,0.0,63.0,p\nb,1.0,40 years,q",
        "case,Malignant?,Diagnosis,age,patient\na,no,cyst,63,p\nb,yes,IDC,40,q",
    ],
)
def test_one_truth_in_many_spellings(tmp_path, text):
    truth, patients, _ = read_truth(write(tmp_path / "t.csv", text))
    assert {case: (known.pathology, known.age) for case, known in truth.items()} == {
        "a": ("benign", 63),
        "b": ("malignant", 40),
    }
    assert patients == {"a": "p", "b": "q"}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("case,biopsy\na,1\nb,0", "row 2: the label '1'"),
        ("case,label\na,1\nb,2", "row 3: the label '2'"),
        ("case,Biopsy,Pathology\na,1,cyst\nb,0,IDC", "'Biopsy' or 'Pathology'"),
        ("case,Radiologist\na,benign\nb,malignant", "holds the label"),
        ("case,label\n2-Jan,benign", "'2-Jan' under 'case' is a date"),
        ("case,label\n1.23457E+11,benign", "has rounded"),
    ],
)
def test_a_truth_that_could_mean_otherwise_is_refused(tmp_path, text, message):
    with pytest.raises(InputError, match=message):
        read_truth(write(tmp_path / "t.csv", text))


@given(
    st.sampled_from(
        [("1", "I"), ("2", "II"), ("3", "III"), ("4", "IV"), ("4a", "IVa"), ("4c", "IV C"), ("5", "V")]
    ),
    st.booleans(),
    st.sampled_from(["", "BI-RADS ", "birads", "Category ", "US BI-RADS: ", "BR"]),
    st.sampled_from(["", " - suspicious", " (benign)"]),
)
def test_a_category_however_it_is_typed(spellings, roman, prefix, meaning):
    assert parse_category(prefix + spellings[roman] + meaning) == spellings[0]


@pytest.mark.parametrize("text", ["3a", "7", "3-4", "4a/4b", "3 or 4", "4.5", "high"])
def test_what_is_no_single_category(text):
    assert parse_category(text) is None


def test_categories_0_and_6_are_left_out_and_a_mixed_4_is_merged(table):
    read = table("case,birads,n\na,0,1\nb,4,2\nc,4B,3\nd,6,4\ne,1.0,5")
    category = Categories(read, ["birads"])
    assert [category(row, "birads") for row in read.rows] == ["", "4", "4", "", "1"]
    assert len(read.notes) == 2
    assert (holds_categories(read, "birads"), holds_categories(read, "n")) == (True, False)


def test_bookkeeping_is_no_measure(table):
    read = table(
        "No.,case,ImageID,kFold,site,run,Seen,mask_path,version,round,x\n1,a,1,1,1,1,1.2.2024,a/1,3,1,2"
    )
    assert measure_columns(read, read.columns) == ["round", "x"]


@pytest.mark.parametrize(
    "header", [",,Ann,,Bo\ncase,label,shape,size,shape,size", "case,label,Ann,,Bo\n,,shape,size,shape,size"]
)
def test_a_header_of_two_rows(table, header):
    read = table(f"{header}\na,B,oval,1,round,2")
    assert list(read.columns) == ["case", "label", "ann_shape", "ann_size", "bo_shape", "bo_size"]
    assert [row.number for row in read.rows] == [3]


def test_a_sheet_for_each_reader_and_a_hidden_old_one(workbook):
    path = workbook(
        lambda book: setattr(book["Old"], "sheet_state", "hidden"),
        Old=[["case", "score"], ["a", 9]],
        Ann=[["case", "score"], ["a", 1]],
        Bo=[["Score", "Case ID"], ["x", "a"]],
    )
    read = read_table(path, ("case", "reader", "score"), sheets_as="reader")
    assert (read.texts("reader"), read.texts("score")) == (["Ann", "Bo"], ["1", "x"])
    with pytest.raises(InputError, match="sheet 'Bo', row 2: 'x'"):
        Numbers(read, ["score"]).matrix()
    with pytest.raises(InputError, match="'Ann', 'Bo' each hold a table"):
        read_table(path, ["case"])


def test_a_per_cent_cell_is_read_as_it_is_shown(workbook, table):
    path = workbook(
        lambda book: setattr(book["S"]["B2"], "number_format", "0%"), S=[["case", "p"], ["a", 0.07]]
    )
    assert Numbers(read_table(path, ["case"]), ["p"]).matrix().tolist() == [[7]]
    with pytest.raises(InputError, match=r"row 3.*a share or a percentage"):
        Numbers(table("case,p\na,60 %\nb,0.6"), ["p"]).matrix()


def test_a_date_among_identifiers_and_a_formula_without_its_value_are_named(workbook):
    read = read_table(workbook(S=[["case", "p"], [datetime.datetime(2026, 1, 2), 1]]), ["case"])
    with pytest.raises(InputError, match="row 2: '2026-01-02' under 'case' is a date"):
        Names(read, "case")(read.rows[0])
    with pytest.raises(InputError, match="row 2: the formulas have no stored values"):
        read_table(workbook(S=[["case", "p"], ["a", "=1+1"]]), ["case"])
