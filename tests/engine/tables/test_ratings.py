"""Lexicon files and ratings tables are read as people write them."""

from datetime import UTC, datetime
from pathlib import Path

import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from sonocadx.engine.core.errors import InputError
from sonocadx.engine.tables.lexicons import BUILT_IN, load_lexicon
from sonocadx.engine.tables.ratings import read_ratings, sheet_reading
from sonocadx.engine.tables.writing import write_csv

INPUTS = Path(__file__).parents[2] / "inputs"
FIFTH = load_lexicon("birads5")
TWO_TERMS = '[[descriptors]]\nname = "size"\nterms = ["<5 mm", ">5 mm"]\n'


@pytest.fixture
def file(tmp_path):
    def write(text, name="ratings.csv"):
        (tmp_path / name).write_text(text, encoding="utf-8")
        return tmp_path / name

    return write


def answers(ratings):
    return {(rating.case, rating.reader, rating.session): dict(rating.terms) for rating in ratings.ratings}


@pytest.mark.parametrize("name", BUILT_IN)
def test_every_built_in_term_has_a_definition(name):
    assert all(term.definition for descriptor in load_lexicon(name).descriptors for term in descriptor.terms)


def test_a_study_brings_its_own_lexicon(file):
    ratings = read_ratings(file("case,Size\na,<5 mm\nb,>5  MM\n"), load_lexicon(file(TWO_TERMS, "own.toml")))
    assert ratings.lexicon.title == "own"
    assert [rating.terms["size"] for rating in ratings.ratings] == [{"<5 mm"}, {">5 mm"}]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("title = ", "not a TOML file"),
        ("", "from 1 to 12 descriptors, not 0"),
        (TWO_TERMS * 13, "not 13"),
        (TWO_TERMS * 2, "two descriptors are called 'size'"),
        (TWO_TERMS.replace(', ">5 mm"', ""), "descriptor 1: give from 2 to 9 terms"),
        (TWO_TERMS.replace(">", "<"), "two terms are called"),
        (TWO_TERMS.replace("size", "overall"), "means something else"),
        (TWO_TERMS.replace("terms", "words"), "'words' is not one of the keys"),
        (TWO_TERMS.replace('">5 mm"', "5"), "term 2: expected a table"),
        (TWO_TERMS.replace('">5 mm"', '{name = "x", combines = true}'), "only one term combines"),
    ],
)
def test_a_faulty_lexicon_is_refused(file, text, cause):
    with pytest.raises(InputError, match=rf"own\.toml.*{cause}"):
        load_lexicon(file(text, "own.toml"))


@pytest.mark.parametrize(
    "header",
    [
        "case,shape_r1_s1,margin_r1_s1,shape_r1_s2,margin_r1_s2",
        "case,shape_r1s1,margin_s1r1,r1_s2_shape,Reader 1 Margins session 2",
        "Lesion,Shape O1,Margin O1,Shape O2,Margin O2",
        "Case ID,session 1 shape,session 1 margin,session 2 shape,session 2 margin",
        "case,shape1,margin1,shape2,margin2",
        "Case,Session 1,,Session 2,\n,Shape,Margin,Shape,Margin",
        "Case, Session 1, , Session 2, \n, Shape, Margin, Shape, Margin",
        "My study\n\n,Session 1,,Session 2,\nCase,Shape,Margin,Shape,Margin",
        ",Reader 1,,,\n,Session 1,,Session 2,\nCase,Shape,Margin,Shape,Margin",
    ],
)
def test_wide_headers(file, header):
    ratings = read_ratings(file(f"{header}\na,Oval,angular,round,cannot assess\nb,oval,,,\n"))
    assert answers(ratings) == {
        ("a", "r1", "1"): {"shape": {"oval"}, "margin": {"angular"}},
        ("a", "r1", "2"): {"shape": {"round"}, "margin": set()},
        ("b", "r1", "1"): {"shape": {"oval"}, "margin": set()},
    }


def test_merged_cells_in_a_workbook(tmp_path):
    book = openpyxl.Workbook()
    for row in (["Case", "Shape", None, "Label"], [None, "Ann", "Bob"], [7, "oval", "round", "benign"]):
        book.active.append(row)
    for cells in ("A1:A2", "B1:C1", "D1:D2"):
        book.active.merge_cells(cells)
    book.save(tmp_path / "wide.xlsx")
    ratings = read_ratings(tmp_path / "wide.xlsx")
    assert answers(ratings) == {
        ("7", "Ann", "1"): {"shape": {"oval"}},
        ("7", "Bob", "1"): {"shape": {"round"}},
    }
    assert ratings.truth["7"].pathology == "benign"
    assert "The headings name these readers: Ann, Bob; and sessions: none." in ratings.notes


@given(
    st.dictionaries(
        st.tuples(st.sampled_from(["a", "007", "=b"]), st.sampled_from(["r1", "r2"]), st.sampled_from("12")),
        st.sets(st.sampled_from(["indistinct", "angular", "spiculated"])),
        min_size=1,
    ),
    st.sampled_from(["&", "; ", " + ", ", "]),
)
def test_long_and_wide_tables_give_back_what_was_written(tmp_path, margins, joint):
    cells = {key: joint.join(sorted(terms)) or "Cannot assess" for key, terms in margins.items()}
    cases, readings = sorted({key[0] for key in cells}), sorted({key[1:] for key in cells})
    write_csv(
        tmp_path / "long.csv", ["case", "reader", "session", "margin"], [[*k, v] for k, v in cells.items()]
    )
    write_csv(
        tmp_path / "wide.csv",
        ["case", *(f"margin_{reader}_s{session}" for reader, session in readings)],
        [[case, *(cells.get((case, *reading), "") for reading in readings)] for case in cases],
    )
    for name in ("long.csv", "wide.csv"):
        assert answers(read_ratings(tmp_path / name, FIFTH)) == {k: {"margin": v} for k, v in margins.items()}


def test_optional_columns(file):
    header = "case,shape,BI-RADS,Likelihood (0-100),difficulty,date,comment,label,age,Date of birth"
    ratings = read_ratings(file(f"{header}\na,oval,4A,35 %,2,3 Feb 2024,dim,M,93,1931-01-01\n"))
    assert ratings.ratings[0][4:9] == ("4a", 35, 2, datetime(2024, 2, 3, tzinfo=UTC), "dim")
    assert ratings.truth["a"][:2] == ("malignant", 93)
    assert "Columns not used: Date of birth." in ratings.notes
    assert [descriptor.name for descriptor in ratings.lexicon.descriptors] == ["shape"]


@pytest.mark.parametrize(("other", "month"), [("25/02/2024", 2), ("02/25/2024", 1)])
def test_the_column_settles_a_date(file, other, month):
    ratings = read_ratings(file(f"case,shape,date\na,oval,01/02/2024\nb,oval,{other}\n"))
    assert ratings.ratings[0].time.month == month


@pytest.mark.parametrize(
    ("text", "edition"),
    [
        ("case,margin\na,angular", "4th"),
        ("case,margin\na,angular&indistinct", "5th"),
        ("case,echo pattern\na,heterogeneous", "5th"),
        ("case,shape,orientation,margin,echo_pattern,posterior\na,oval,,,,", "5th"),
    ],
)
def test_the_edition_is_recognised_and_named(file, text, edition):
    assert edition in read_ratings(file(text)).notes[0]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("case,shape\na,oval\nb,square", "row 3: 'square' is not a term for shape"),
        ("case,shape\na,oval\na,round", "row 3: .* already rated case 'a' .* in row 2"),
        ("case,margin\na,circumscribed&angular", "row 2: .*'circumscribed' stands alone"),
        ("case,margin,boundary\na,indistinct&angular,halo", "row 2: .*stands alone"),
        ("case,shape,date\na,oval,01/02/2024", "row 2: the dates do not settle"),
        ("case,shape,date\na,oval,45000", "row 2: '45000' is not a date"),
        ("case,shape,birads\na,oval,7", "row 2: '7' under 'birads' is not one of the categories"),
        ("case,shape,likelihood\na,oval,120", "row 2: the likelihood 120"),
        ("case,reader,shape\na,,oval", "row 2: 'reader' is empty"),
        ("case,session,shape,label\na,1,oval,B\na,2,oval,M", "row 3: case 'a' has another pathology"),
        ("case,shape,shape_s2\na,oval,oval", "do not name their reader and session in the same way"),
        ("case,shape_s1,Shape O1\na,oval,oval", "both hold the shape"),
        ("case,size\na,3", "no column is a descriptor"),
    ],
)
def test_a_faulty_table_is_refused(file, text, cause):
    with pytest.raises(InputError, match=rf"ratings\.csv.*{cause}"):
        read_ratings(file(text))


def test_only_a_known_sheet_carries_a_reading(file):
    assert sheet_reading(file("case,label,shape\na,benign,oval\n")) is None
    sheet = file(
        "CaseID,Image_filename,Mask_tumor_filename,Pixel_size,Classification,"
        "Shape,Margin,Echogenicity,Posterior_features,BIRADS\n"
        "1,a.png,,0.01,benign,oval,not circumscribed - angular&indistinct,complex cystic/solid,no,3\n"
        "2,b.png,,0.01,normal,not applicable,not applicable,not applicable,not applicable,1\n"
    )
    (rating,) = sheet_reading(sheet).ratings
    assert list(rating.terms.values()) == [
        {"oval"},
        {"angular", "indistinct"},
        {"complex cystic and solid"},
        {"none"},
    ]


def test_categories_are_scores_in_their_order(cli, tmp_path):
    path = tmp_path / "scores.csv"
    path.write_text("case,label,birads\na,benign,3\nb,benign,4B\nc,malignant,4a\nd,malignant,5")
    assert cli.json("roc", path)["scores"]["birads"]["value"] == 0.75
    path.write_text(path.read_text().replace(",3", ",4"))
    merged = cli.json("roc", path)
    assert merged["scores"]["birads"]["value"] == 0.75
    assert "merged to 4" in merged["notes"][0]


def test_labels_of_0_and_1_are_reported_as_read(cli, tmp_path):
    scores, ratings = tmp_path / "scores.csv", tmp_path / "ratings.csv"
    scores.write_text("case,label,s\na,0,1\nb,1,2")
    ratings.write_text("case,reader,session,shape\na,r,1,oval\nb,r,1,round")
    for arguments in (("roc", scores), ("agreement", ratings, "--truth", scores)):
        cli.text(*arguments)
        assert "1 was read as malignant" in cli.err


def test_redcaps_tick_boxes_are_one_descriptor(file):
    raw, named = (read_ratings(INPUTS / "redcap-checkboxes" / name) for name in ("raw.csv", "case.csv"))
    assert answers(raw) == answers(named)
    assert answers(raw)["c00", "r1", "1"] == {"shape": {"irregular"}, "margin": {"spiculated"}}
    assert sum(rating.terms["margin"] == {"circumscribed"} for rating in raw.ratings) == 37
    labelled = (
        "Record ID,Margin (choice=Angular),Margin (choice=Indistinct)\na,Checked,Checked\nb,Unchecked,Checked"
    )
    assert [rating.terms["margin"] for rating in read_ratings(file(labelled)).ratings] == [
        {"angular", "indistinct"},
        {"indistinct"},
    ]
    wide = "case,Shape Ann,margin_Ann___angular,Shape Bo,margin_Bo___angular\na,oval,1,oval,0"
    assert [rating.terms["margin"] for rating in read_ratings(file(wide)).ratings] == [{"angular"}, set()]
    with pytest.raises(InputError, match="'margin___1' names no term"):
        read_ratings(file("record_id,margin___1,margin___2\na,1,0"))


def test_not_circumscribed_alone_makes_the_margin_a_yes_or_no(file):
    ratings = read_ratings(file("case,margin\na,Non-circumscribed\nb,angular\nc,circumscribed"))
    assert [rating.terms["margin"] for rating in ratings.ratings] == [{"not circumscribed"}] * 2 + [
        {"circumscribed"}
    ]
    assert any("Margin was read as circumscribed or not" in note for note in ratings.notes)
    finer = read_ratings(file("case,margin\na,not circumscribed (angular)\nb,Not circumscribed - indistinct"))
    assert [rating.terms["margin"] for rating in finer.ratings] == [{"angular"}, {"indistinct"}]


@pytest.mark.parametrize(
    "text",
    [
        "case,reader,BI-RADS\na,r1,IVa\na,r2,1\nb,r1,BI-RADS 5\nb,r2,0",
        "case,birads_r1,birads_r2\na,4A,1\nb,5,6",
        "Case ID,Reader 1,Reader 2\na,4a,1\nb,5,0",
    ],
)
def test_a_table_of_categories_alone(file, text):
    ratings = read_ratings(file(text))
    assert [(rating.reader, rating.category) for rating in ratings.ratings] == [
        ("r1", "4a"),
        ("r2", "1"),
        ("r1", "5"),
        ("r2", ""),
    ]


@pytest.mark.parametrize(
    ("sheets", "readings"),
    [
        (("Ann", "Bo"), [("Ann", "1"), ("Bo", "1")]),
        (("Round 1", "Round 2"), [("r1", "Round 1"), ("r1", "Round 2")]),
    ],
)
def test_a_sheet_is_a_reader_or_a_session(tmp_path, sheets, readings):
    book = openpyxl.Workbook()
    for title in sheets:
        sheet = book.create_sheet(title)
        for row in (["Case ID", "Pathology", "Age", "Shape"], ["a", True, "63 y", "oval"]):
            sheet.append(row)
    book.save(tmp_path / "sheets.xlsx")
    ratings = read_ratings(tmp_path / "sheets.xlsx")
    assert [(rating.reader, rating.session) for rating in ratings.ratings] == readings
    assert ratings.truth["a"][:2] == ("malignant", 63)


def test_a_size_that_is_copied_into_every_reading_is_no_measurement(file):
    text = "case,reader,shape,Size (mm)\na,r1,oval,12\na,r2,oval,12\nb,r1,oval,7\nb,r2,oval,7"
    assert {rating.size_mm for rating in read_ratings(file(text)).ratings} == {None}
    assert [rating.size_mm for rating in read_ratings(file(f"{text}.5 mm")).ratings] == [12, 12, 7, 7.5]
