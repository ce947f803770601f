"""The breakdown that every analysis shares is checked here."""

import json

import numpy as np
import pytest
from scipy import stats

from sonocadx.engine.render.chart_matplotlib import draw
from sonocadx.engine.results import subgroups
from sonocadx.engine.stats.measure import Measure, normal_interval
from sonocadx.engine.stats.subgroups import difference, heterogeneity


def auc(value, se):
    return normal_interval(value, se, 0, 1)


BY_SITE = subgroups.Breakdown(
    "site",
    [
        subgroups.Subgroup("North", 80, 30, {"AUC": auc(0.9, 0.03)}, {"auc": 0.9}),
        subgroups.Subgroup("South", 120, 40, {"AUC": auc(0.8, 0.04)}, {"auc": 0.8}),
        subgroups.Subgroup("West", 3, 0, {"AUC": Measure(reason="no cancer")}, {"auc": np.nan}),
        subgroups.Subgroup("not known", 200, 9, {"AUC": auc(0.5, 0.01)}, {"auc": 0.5}),
    ],
    {"AUC": auc(0.84, 0.02)},
)


def test_the_test_of_several_subgroups_is_cochrans_q():
    values, errors = np.array([0.7, 0.8, 0.86]), np.array([0.05, 0.03, 0.04])
    q = (((values - np.average(values, weights=errors**-2)) / errors) ** 2).sum()
    found = heterogeneity([auc(value, se) for value, se in zip(values, errors, strict=True)])
    assert (found.chi_square, found.df, found.p) == pytest.approx((q, 2, stats.chi2.sf(q, 2)))


def test_a_subgroup_that_is_too_small_to_vary_is_not_found_to_differ():
    assert heterogeneity([auc(1, 0), auc(0.7, 0.1)]).reason
    assert np.isnan(difference(auc(1, 0), auc(0.7, 0.1)).p)
    few = subgroups.Subgroup("East", 40, 2, {"AUC": auc(0.99, 0.01)}, {})
    with_few = BY_SITE._replace(subgroups=[*BY_SITE.subgroups, few])
    assert with_few.test("AUC") == BY_SITE.test("AUC")
    assert "without 2 small subgroups, AUC runs from 0.800 (South) to 0.900" in subgroups.subgroup_summary(
        with_few
    )
    assert ["East", "40", "2", "0.990"] in [row[1:5] for row in subgroups.subgroup_table(with_few).rows]


def test_the_document_table_sentence_and_plot_tell_the_same():
    document = json.loads(json.dumps(subgroups.subgroup_document(BY_SITE), allow_nan=False))
    assert document["subgroups"][2] == {
        "variable": "site",
        "level": "West",
        "lesions": 3,
        "malignant": 0,
        "auc": None,
    }
    (test,) = document["subgroup_tests"]
    assert (test["df"], test["p"]) == pytest.approx((1, 2 * stats.norm.sf(2)))
    assert test["differences"][0]["difference"] == pytest.approx(
        {"value": 0.1, "low": 0.002, "high": 0.198, "se": 0.05}, abs=1e-4
    )
    assert "0.100 (0.002 to 0.198)" in str(subgroups.subgroup_table(BY_SITE))
    assert "from 0.800 (South) to 0.900 (North); p = 0.046" in subgroups.subgroup_summary(BY_SITE)
    (axes,) = draw(subgroups.forest_plot(BY_SITE)).axes
    assert [label.get_text() for label in axes.get_yticklabels()][::4] == ["North (30/80)", "All"]
    assert axes.collections[0].get_segments()[1] == pytest.approx(
        np.array([[0.7216, -1], [0.8784, -1]]), abs=1e-4
    )
