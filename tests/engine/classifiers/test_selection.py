from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from sonocadx.engine.classifiers.selection import Selector
from sonocadx.engine.core.arrays import NOT_DRAWN
from sonocadx.engine.core.jobs import finish
from sonocadx.engine.repeatability.run import analyse_table
from sonocadx.engine.study.features import FeatureTable, Measured
from sonocadx.engine.study.records import Pathology
from sonocadx.engine.study.runs import Protocol, Settings


def table_of(values, views=1):
    """Every second case is malignant."""
    labels = Pathology.BENIGN, Pathology.MALIGNANT
    spans = enumerate(pairwise(range(0, len(values) + 1, views)))
    lesions = [Measured(str(case), "", labels[case % 2], list(values[slice(*span)])) for case, span in spans]
    return FeatureTable.of(map(str, range(values.shape[1])), lesions)


def stepwise(values, malignant, keep):
    """Work from the definition of Wilks' Λ, on copies of the rows."""
    within = values - np.where(malignant[:, None], values[malignant].mean(0), values[~malignant].mean(0))
    total, chosen = values - values.mean(0), []

    def wilks(feature):
        scatters = (part[:, [*chosen, feature]] for part in (within, total))
        return np.divide(*(np.linalg.det(part.T @ part) for part in scatters))

    for _ in range(keep):
        chosen.append(min(set(range(values.shape[1])) - set(chosen), key=wilks))
    return sorted(chosen)


@given(st.integers(0, 10_000), st.integers(1, 6), st.integers(1, 3))
def test_multiplicities_choose_what_copies_of_the_cases_would(seed, keep, views):
    random = np.random.default_rng(seed)
    table = table_of(
        random.normal(size=(40 * views, 7)) @ (np.eye(7) + random.uniform(0, 0.3, (7, 7))) * 100 + 1e4, views
    )
    counts = random.integers(NOT_DRAWN, 4, (3, 40), np.int32)
    for row, mask in zip(counts, Selector(table, keep).masks(counts), strict=True):
        copies = np.repeat(np.arange(40 * views), np.repeat(np.maximum(row, 0), views))
        expected = stepwise(table.values[copies], table.malignant[copies // views], keep)
        assert np.flatnonzero(mask).tolist() == expected


def test_the_test_cases_have_no_say():
    random = np.random.default_rng(0)
    values, counts = random.normal(size=(60, 12)), random.poisson(1, (1, 60)).astype(np.int32)
    before = Selector(table_of(values), 3).masks(counts)
    values[counts[0] == 0, before[0].argmin()] = 50 * (np.flatnonzero(counts[0] == 0) % 2)
    assert (Selector(table_of(values), 3).masks(counts) == before).all()


def test_what_is_constant_or_redundant_in_a_training_set_is_never_chosen():
    first, second = np.random.default_rng(0).normal(size=(2, 20))
    rare = np.arange(20) == 0
    table = table_of(np.column_stack([first, second, first - 2 * second, np.ones(20), rare]))
    masks = Selector(table, 99).masks(np.array([[1] * 20, [0] + [1] * 19], np.int32))
    assert masks[:, :3].sum(axis=1).tolist() == [2, 2]
    assert masks[:, 3:].tolist() == [[False, True], [False, False]]


def test_a_small_training_set_takes_half_as_many_features_as_it_has_cases():
    table = table_of(np.random.default_rng(0).normal(size=(60, 15)), views=3)
    counts = np.array([[2] * 10 + [0] * 10, [1] * 20], np.int32)
    assert Selector(table, 15).masks(counts).sum(axis=1).tolist() == [5, 10]


def test_on_pure_noise_the_test_auc_stays_at_a_half():
    def test_auc(table, select):
        settings = Settings(("lda",), (Protocol(60, 40),), select=select)
        return finish(analyse_table(table, settings, 1)).run.iterations[0].trials["lda"].test_auc.mean()

    inside, outside = [], []
    for seed in range(30):
        table = table_of(np.random.default_rng(seed).normal(size=(60, 40)))
        (on_all_cases,) = Selector(table, 4).masks(np.ones((1, 60), np.int32))
        inside.append(test_auc(table, 4))
        outside.append(test_auc(table_of(table.values[:, on_all_cases]), None))
    assert np.mean(inside) == pytest.approx(0.5, abs=0.03)
    assert np.mean(outside) > 0.7
