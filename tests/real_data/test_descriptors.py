"""The radiologists' descriptors of the BrEaST data set are taken as a reading."""

from sonocadx.engine.tables.ratings import read_ratings, sheet_reading


def test_the_workbook_is_one_reading_in_the_fifth_edition(breast_usg):
    reading = sheet_reading(breast_usg / "clinical-data.xlsx")
    assert reading == read_ratings(breast_usg / "clinical-data.xlsx")
    assert [descriptor.name for descriptor in reading.lexicon.descriptors] == [
        "shape",
        "margin",
        "echo_pattern",
        "posterior",
    ]
    assert len(reading.ratings) == 252
    assert all(all(rating.terms.values()) for rating in reading.ratings)
    assert sum(len(rating.terms["margin"]) > 1 for rating in reading.ratings) == 67
    assert sum(truth.age is None for truth in reading.truth.values()) == 41


def test_naive_bayes_on_the_descriptors(breast_usg, cli):
    (reading,) = cli.json("agreement", breast_usg / "clinical-data.xlsx")["readings"]
    assert reading["n"] == 252
    assert 0.89 <= reading["auc"]["value"] < reading["auc_with_age"]["value"]
    assert "4 normal scans" in cli.err
