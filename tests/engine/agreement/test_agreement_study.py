"""The observer study's analysis is tested as a whole here, and through its command."""

import json
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.naive_bayes import CategoricalNB

from sonocadx.engine.agreement.diagnosis_tables import flips_table
from sonocadx.engine.agreement.json import agreement_document
from sonocadx.engine.agreement.outcome import agreement_outcome
from sonocadx.engine.agreement.results import AgreementStudy, pack, unpack
from sonocadx.engine.agreement.run import Settings, analyse, study_agreement
from sonocadx.engine.core.jobs import finish
from sonocadx.engine.storage.project import Project
from sonocadx.engine.study.answers import tabulate
from sonocadx.engine.study.ratings import Rating, RatingSet
from sonocadx.engine.study.records import Pathology, Truth
from sonocadx.engine.tables.lexicons import load_lexicon

FIFTH = load_lexicon("birads5")


@pytest.fixture(scope="module")
def results(reference):
    return finish(
        study_agreement(reference / "ratings_multi.csv", Settings(truth=str(reference / "truth_multi.csv")))
    ).overall


def refitted(results, taught, case, answers):
    """Give the probability of these answers, from scikit-learn trained without the case."""
    known = results.answers
    model = CategoricalNB(min_categories=[len(descriptor.labels) for descriptor in known.descriptors])
    model.fit(np.delete(known.codes(taught), case, axis=0), np.delete(known.malignant, case))
    return model.predict_proba([answers])[0, 1]


def test_training_on_another_reading_still_leaves_the_case_out(results):
    malignant = results.answers.malignant
    scores = np.array([refitted(results, 0, *answered) for answered in enumerate(results.answers.codes(3))])
    wins = np.sign(np.subtract.outer(scores[malignant], scores[~malignant]).round(12))
    assert results.transfers[0, 0, 3] == pytest.approx((wins.mean() + 1) / 2)
    assert results.transfers[1, 3, 3] == pytest.approx(results.diagnoses[3].bayes[True].auc.value)


def test_each_move_is_that_of_one_answer_replaced(results):
    pair = results.pairs[0]
    changes = results.changes(pair)
    first, second = results.answers.codes(pair.first), results.answers.codes(pair.second)
    assert set(changes.cases) == set(np.flatnonzero((first != second).any(axis=1)))
    flips = np.zeros(first.shape[1], int)
    for row, case in enumerate(changes.cases):
        before = refitted(results, pair.first, case, first[case])
        assert changes.after[row] == pytest.approx(refitted(results, pair.first, case, second[case]))
        for at in np.flatnonzero(first[case] != second[case]):
            alone = refitted(
                results, pair.first, case, np.where(np.arange(6) == at, second[case], first[case])
            )
            assert changes.moves[row, at] == pytest.approx(alone - before)
            flips[at] += (alone > results.threshold - 1e-12) != (before > results.threshold - 1e-12)
    ranked = {row[0]: int(row[2]) for row in flips_table(results, [pair]).rows}
    assert ranked == {
        descriptor.title: count for descriptor, count in zip(results.answers.descriptors, flips, strict=True)
    }
    assert list(ranked.values()) == sorted(flips, reverse=True) != [0] * 6


def test_the_default_threshold_is_the_highest_with_90_percent_sensitivity(results):
    cancers = results.diagnoses[0].bayes[False].values[results.answers.malignant]
    assert (cancers > results.threshold).mean() < 0.9 <= (cancers >= results.threshold).mean()


def test_the_order_of_rows_changes_nothing(results):
    source = results.answers.source
    shuffled = sorted(source.ratings, key=lambda rating: (rating.reader, rating.case[::-1]))
    assert agreement_document(
        finish(analyse(tabulate(replace(source, ratings=shuffled))))
    ) == agreement_document(results)


def test_several_margins_agree_as_sets_and_term_by_term():
    margins = [("angular indistinct", "angular"), ("angular", "angular"), ("circumscribed", "circumscribed")]
    ratings = [
        Rating(str(case), "r", str(session), {"margin": frozenset(terms.split())})
        for case, both in enumerate(margins)
        for session, terms in enumerate(both)
    ]
    kappa = finish(analyse(tabulate(RatingSet(FIFTH, ratings)))).pairs[0].kappa
    assert kappa.questions["margin"].kappa.value == pytest.approx((2 / 3 - 1 / 3) / (1 - 1 / 3))
    assert kappa.questions["margin"].pabak == pytest.approx((16 * 2 / 3 - 1) / 15)
    assert kappa.terms["margin"]["angular"].kappa.value == 1
    assert kappa.terms["margin"]["spiculated"].kappa.reason
    assert kappa.overall.value == pytest.approx(0.5)


@pytest.mark.filterwarnings("error")
@given(
    st.dictionaries(
        st.tuples(st.sampled_from("abcdef"), st.sampled_from("AB"), st.sampled_from("12")),
        st.tuples(st.sampled_from([[], ["oval"], ["round"]]), st.sampled_from(["", "3", "5"])),
        min_size=1,
    ),
    st.lists(st.sampled_from([None, 40, 50, 60]), min_size=6, max_size=6),
)
def test_any_unfinished_study_explains_what_is_undefined(answers, ages):
    ratings = [
        Rating(*key, {"shape": frozenset(shape)}, category) for key, (shape, category) in answers.items()
    ]
    labels = [Pathology.BENIGN, Pathology.MALIGNANT] * 3
    truth = dict(zip("abcdef", map(Truth, labels, ages), strict=True))
    results = finish(analyse(tabulate(RatingSet(FIFTH, ratings, truth))))
    outcome = agreement_outcome(AgreementStudy(results))
    assert str(agreement_outcome(AgreementStudy(unpack(pack(results))))) == str(outcome)
    json.dumps(outcome.document, allow_nan=False)
    for table in outcome.tables:
        assert "nan" not in str(table).replace("malignant", "").replace("Malignant", "")
        if any("undefined" in row for row in table.rows):
            assert "undefined" in table.note.lower(), table


def test_the_command_prints_the_promised_keys(cli, reference, results):
    arguments = "agreement", reference / "ratings_multi.csv", "--truth", reference / "truth_multi.csv"
    document = cli.json(*arguments)
    assert document["pairs"][0]["second"] == {"reader": "r1", "session": "2"}
    assert document["pairs"][0]["kappa"]["overall"]["value"] == results.pairs[0].kappa.overall.value
    assert document["readings"][0]["auc_with_age"].keys() == {"value", "low", "high", "se"}
    assert [entry["reader"] for entry in document["icc"]] == ["r1", "r2", "r3", "r4"]
    assert "The threshold is 0.500, as chosen." in cli.text(*arguments, "--threshold", 0.5)


def test_without_truth_there_is_kappa_alone(cli, reference):
    document = cli.json("agreement", reference / "ratings_constant.csv")
    kappa = document["pairs"][0]["kappa"]
    assert kappa["shape"]["value"] > 0
    assert kappa["orientation"]["value"] is None
    assert "same one answer" in kappa["orientation"]["reason"]
    assert document["readings"][0]["auc"]["reason"] == "no pathology is known"


def test_the_demo_is_analysed_and_marked_as_simulated(cli, small_demo):
    assert cli.text("agreement", small_demo).startswith("Simulated data")
    assert "only in BI-RADS ultrasound, 4th" in cli.refusal("agreement", small_demo, "--lexicon", "birads5")


def test_refusals(cli, reference, tmp_path):
    ratings = reference / "ratings_multi.csv"
    Project.create(tmp_path / "Empty.sonocadx").close()
    assert "no lesion has been read" in cli.refusal("agreement", tmp_path / "Empty.sonocadx")
    assert "no label for any" in cli.refusal("agreement", ratings, "--truth", reference / "scores.csv")
    assert "not a probability" in cli.refusal("agreement", ratings, "--threshold", 90)
    assert "is not birads4, birads5, birads2025 or a file" in cli.refusal(
        "agreement", ratings, "--lexicon", "birads6"
    )


def test_roc_says_what_it_leaves_out(cli, tmp_path):
    table = tmp_path / "scores.csv"
    table.write_text(
        "case,label,A,B,Remark\na,benign,1,,seen\nb,benign,3,1\nc,malignant,2,2\nd,unknown,9,9\n"
    )
    document = cli.json("roc", table)
    assert [auc["value"] for auc in document["scores"].values()] == [0.5, 1]
    assert [note.split(": ")[1] for note in document["notes"]] == ["d.", "a.", "Remark (remarks)."]
    assert (document["comparisons"][0]["difference"], document["comparisons"][0]["p"]) == (-1, None)
    table.write_text("case,label,A\na,benign,1\na,benign,2\n")
    assert "row 3: case 'a' is already in row 2" in cli.refusal("roc", table)
