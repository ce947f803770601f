import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from sklearn.metrics import roc_auc_score
from support.mrmc_check import check_against_reference

from sonocadx.engine.stats.mrmc import compare_modalities

HEADER = "reader,modality,case,label,score"
LABELS = {"a": "benign", "b": "benign", "c": "malignant", "d": "malignant"}
SCORES = {
    ("ann", "alone"): (1, 4, 2, 5),
    ("ann", "helped"): (1, 2, 4, 5),
    ("bo", "alone"): (1, 2, 3, 4),
    ("bo", "helped"): (3, 2, 1, 4),
}


@pytest.fixture
def table(tmp_path):
    def write(*more, without=()):
        rows = [
            f"{reader},{modality},{case},{label},{score}"
            for (reader, modality), scores in SCORES.items()
            for (case, label), score in zip(LABELS.items(), scores, strict=True)
        ]
        path = tmp_path / "mrmc.csv"
        path.write_text("\n".join([HEADER, *(row for row in rows if not row.startswith(without)), *more]))
        return path

    return write


def test_the_reference_where_the_covariance_is_floored(cli, reference):
    check_against_reference(cli, reference, "mrmc_floor.csv")


@given(st.integers(0, 2**32), st.integers(2, 3), st.integers(5, 7))
def test_it_equals_the_analysis_of_pseudovalues(seed, readers, cases):
    """This takes Dorfman, Berbaum and Metz's route, with each case really left out."""
    random, malignant = np.random.default_rng(seed), np.arange(cases) % 2 == 0
    scores = random.integers(0, 4, (2, readers, cases)) + malignant * 1.0

    def differences(kept):
        pairs = scores[..., kept & malignant, None] - scores[..., None, kept & ~malignant]
        return -np.diff((np.sign(pairs).mean(axis=(2, 3)) + 1) / 2, axis=0)[0]

    whole = differences(np.ones(cases, bool))
    pseudo = np.array(
        [cases * whole - (cases - 1) * differences(kept) for kept in ~np.eye(cases, dtype=bool)]
    )
    by_reader, by_case = cases * pseudo.mean(0).var(ddof=1), readers * pseudo.mean(1).var(ddof=1)
    residual = pseudo - pseudo.mean(0) - pseudo.mean(1)[:, None] + pseudo.mean()
    error = by_reader + max(by_case - (residual**2).sum() / ((readers - 1) * (cases - 1)), 0)
    found = compare_modalities(scores, malignant)
    assert found.aucs[0, 0] == pytest.approx(roc_auc_score(malignant, scores[0, 0]))
    assert found.difference.se == pytest.approx(np.sqrt(error / (readers * cases)), abs=1e-7)
    if by_reader > 1e-12:
        f, df = readers * cases * whole.mean() ** 2 / error, (readers - 1) * (error / by_reader) ** 2
        assert (found.f, found.df, found.p) == pytest.approx((f, df, stats.f.sf(f, 1, df)), abs=1e-7)


def test_decisions_change_for_better_and_for_worse(cli, table):
    found = cli.json("mrmc", table(), "--threshold", 3)
    assert [reader["decisions"] for reader in found["readers"]] == [
        {"caught": 1, "cleared": 1, "missed": 0, "alarmed": 0},
        {"caught": 0, "cleared": 0, "missed": 1, "alarmed": 1},
    ]
    assert (found["decisions"]["better"], found["decisions"]["worse"]) == (2, 2)


def test_the_difference_is_first_minus_second(cli, table):
    assert cli.json("mrmc", table())["difference"]["value"] == 0.875 - 0.75
    assert cli.json("mrmc", table(), "--modalities", "helped", "alone")["difference"]["value"] == -0.125


def test_what_is_not_fully_crossed_is_left_out_and_named(cli, table):
    found = cli.json("mrmc", table("cy,alone,a,benign,1", "ann,alone,e,benign,1", "bo,alone,f,,2"))
    assert found["difference"] == cli.json("mrmc", table())["difference"]
    assert found["notes"] == [
        "Left out 1 reader with one modality only: cy.",
        "Left out 1 case not known to be benign or malignant: f.",
        "Left out 1 case that not every reader scored in both modalities: e.",
    ]


def test_one_reader_has_a_difference_but_no_test(cli, table):
    found = cli.json("mrmc", table(without="bo"))
    assert (found["difference"]["value"], found["p"], found["reason"]) == (
        -0.25,
        None,
        "it takes two readers",
    )


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ("bo,alone,a,benign,2", "row 18: reader 'bo' already scored case 'a' in modality 'alone' in row 10"),
        ("cy,alone,a,malignant,2", "row 18: case 'a' is malignant here, but benign in row 2"),
        ("cy,alone,a,benign,high", "row 18: 'high' under 'score' is not a number"),
        ("bo,third,a,benign,2", "alone, helped, third. Choose two of them with --modalities"),
    ],
)
def test_a_fault_is_named(cli, table, row, cause):
    assert cause in cli.refusal("mrmc", table(row))
