"""No form of a patient's name survives, in any script."""

import tempfile
import unicodedata
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support.shapes import SHAPE, save_dicom, save_mask, snapshot, write

from sonocadx.engine.storage.hdf5 import read_tree
from sonocadx.engine.study.identifiers import Identifiers
from sonocadx.imaging.geometry import Box
from sonocadx.imaging.io.identity import Identity

GIVEN = Path(__file__).parents[2] / "imaging/io/inputs/names-kept"
# Each letter with the other ways in which it is typed.
SPACED_SCRIPTS = [
    [*"bkrtvz", ("ü", "ue", "u"), ("ö", "oe", "o"), ("é", "e"), ("ł", "l"), ("ñ", "n"), ("ệ", "e")],
    [*"бвгдиклор", ("ё", "е")],  # noqa: RUF001
    [*"βδλμπρω", ("ά", "α"), ("ή", "η")],
    [*"بتجدرسفكم"],
    [*"בגדלרשת"],
    ["क", "मा", "री", "सु", "ने"],
]
UNSPACED_SCRIPTS = [
    [*"王芳李娜山田花子", ("張", "张")],
    [*"김민지박서연"],
    [("ヤ", "や", "ﾔ"), ("マ", "ま", "ﾏ"), ("ダ", "だ", "ﾀﾞ"), ("ハ", "は", "ﾊ"), ("コ", "こ", "ｺ")],
    ["ส", "ม", "ศ", "รี", "สุ", "ด"],
]


@st.composite
def names(draw):
    """Draw a DICOM name, and a way of typing it."""
    letters = draw(st.sampled_from(SPACED_SCRIPTS + UNSPACED_SCRIPTS))
    ways = [letter if isinstance(letter, tuple) else (letter,) for letter in letters]
    parts = [draw(st.lists(st.sampled_from(ways), min_size=3, max_size=7)) for _ in range(2)]

    def spelled():
        case = draw(st.sampled_from([str.upper, str.lower, str.capitalize]))
        return [case("".join(draw(st.sampled_from(letter)) for letter in part)) for part in parts]

    groups = ["Other^Name", "", ""]
    groups[draw(st.integers(0, 2))] = "^".join(spelled())
    words = draw(st.permutations(spelled()))[: draw(st.integers(1, 2))]
    typed = draw(st.sampled_from(["", " ", ", ", "_", "-", "."])).join(words)
    return "=".join(groups).rstrip("="), unicodedata.normalize(draw(st.sampled_from(["NFC", "NFD"])), typed)


@settings(max_examples=300)
@given(names())
def test_any_form_of_a_name_is_removed_from_text(name):
    tagged, typed = name
    scrubbed = Identifiers([Identity(patient_name=tagged)]).scrub(f"cyst ({typed}) 4 mm")
    assert scrubbed.replace("[removed]", "").strip("cyst(4m) ,_.-") == ""
    assert scrubbed.startswith("cyst ([removed]")
    assert scrubbed.endswith("[removed]) 4 mm")


def stored_text(folder):
    """Give every byte under a folder, and what the compressed files hold."""
    trees = "".join(repr(read_tree(path)) for path in folder.rglob("*.h5"))
    files = snapshot(folder)
    return (b"".join(files.values()).decode(errors="ignore") + trees + repr(list(files))).casefold()


@settings(max_examples=2)
@given(st.lists(names(), min_size=12, max_size=12, unique_by=lambda name: name[1].casefold()))
def test_no_planted_name_reaches_a_project_or_an_export(cli, tmp_path, planted):
    folder, table = Path(tempfile.mkdtemp(dir=tmp_path)), "case,label,image,histology\n"
    for number, (tagged, typed) in enumerate(planted):
        tags = {"PatientName": tagged, "ManufacturerModelName": f"Unit {typed}"}
        save_dicom(folder / f"in/{number}.dcm", number, f"P{number}", tissue=Box(16, 0, *SHAPE), **tags)
        save_mask(folder / f"in/{number}_mask.png")
        table += f'"{typed} {number}",B,{number}.dcm,"cyst of {typed}"\n'
    study, sheet = folder / "kept/S.sonocadx", write(folder / "t.csv", table)
    cli.text("import", study, folder / "in", "--table", sheet, "--key", folder / "key.csv")
    assert cli.json("export", study, "--out", folder / "kept/export", "--only", "masks,dicom")["dicom"] == 12
    everything = stored_text(folder / "kept")
    # Three plain letters turn up among the pixels by chance.
    forms = [f"{typed} {number}" for number, (_, typed) in enumerate(planted)]
    forms += [f"{before} {typed}" for _, typed in planted for before in ("of", "Unit")]
    forms += [unicodedata.normalize("NFC", form) for form in forms]
    assert "cyst of [removed]" in everything
    assert [form for form in forms if form.casefold() in everything] == []


def test_names_in_the_table_spelled_otherwise_than_in_the_tags(cli, tmp_path):
    study = tmp_path / "S.sonocadx"
    cli.text("import", study, GIVEN / "img", "--table", GIVEN / "t.csv")
    everything = stored_text(study)
    assert [name for name in ("müller", "王芳", "小芳") if name in everything] == []
    assert "患者[removed] 纤维腺瘤" in everything


@pytest.mark.parametrize(
    ("name", "text", "kept"),
    [
        ("Doe^Jane", "JaneDoe, jdoe, DOEJANE2, mrsjanedoe", "[removed], [removed], [removed]2, [removed]"),
        ("Müller^Anna", "Frau Muellers Zyste", "Frau [removed] Zyste"),
        ("Иванова^Ольга", "Ivanova", "[removed]"),
        ("WANG^FANG", "患者王芳", "患者[removed]"),
        ("王^芳", "王女士囊肿, 王", "[removed]囊肿, [removed]"),
        ("Li^Na", "Mrs Li, LiNa", "Mrs [removed], [removed]"),
        ("Noe^Nancy", "no malignancy", "no malignancy"),
        ("Mas^Ina", "mass in a duct", "mass in a duct"),
        ("左^良", "左乳良性", "左乳良性"),
    ],
)
def test_the_name_goes_and_the_diagnosis_stays(name, text, kept):
    assert Identifiers([Identity(patient_name=name)]).scrub(text) == kept


def test_a_short_accession_number_renames_only_its_own_case(cli, tmp_path):
    for seed, accession in enumerate(["", "7", "9"]):
        save_dicom(tmp_path / f"in/{seed}.dcm", seed, f"P{seed}", AccessionNumber=accession)
    table = write(tmp_path / "t.csv", "case,label,image\n7,B,0.dcm\n8,B,1.dcm\n9,B,2.dcm")
    cli.text("import", tmp_path / "S.sonocadx", tmp_path / "in", "--table", table)
    assert read_tree(tmp_path / "S.sonocadx/study.h5")["lesions"]["name"] == ["7", "8", "SC-0001"]
