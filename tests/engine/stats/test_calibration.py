import csv
import json
from contextlib import closing

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image
from scipy.special import expit, logit
from scipy.stats import binomtest
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import brier_score_loss, roc_auc_score

from sonocadx.engine.core.errors import InputError
from sonocadx.engine.core.jobs import finish
from sonocadx.engine.frozen_model.ensemble import run_settings
from sonocadx.engine.frozen_model.freeze import freeze
from sonocadx.engine.frozen_model.catalogue import open_model
from sonocadx.engine.frozen_model.opinion import Examination
from sonocadx.engine.frozen_model.saved import SavedModel
from tests.support.normal_table import normal_table
from sonocadx.engine.project.demo import new_simulated_image
from sonocadx.engine.render.probability import chance
from sonocadx.engine.repeatability.bootstrap import Bootstrap
from sonocadx.engine.stats.calibration import calibrate
from sonocadx.engine.storage.hdf5 import read_tree, write_tree
from sonocadx.engine.storage.model_file import write_model
from sonocadx.engine.storage.project import Project
from sonocadx.engine.study.frozen import Recipe
from sonocadx.engine.study.runs import Protocol
from sonocadx.engine.tables.features import read_features
from sonocadx.engine.tables.writing import write_csv


def test_calibration_matches_r():
    scores, malignant = np.array([-3, -2, -1.5, -1, 0, 0.5, 1, 2.5]), np.array([0, 0, 1, 0, 0, 1, 1, 1], bool)
    found = calibrate(scores, malignant)
    # glm(y ~ s, binomial) and glm(y ~ offset(s), binomial)
    assert (found.slope.value, found.slope.se) == pytest.approx((1.16227, 0.787157), rel=1e-4)
    assert (found.intercept.value, found.intercept.se) == pytest.approx((0.477728, 0.885146), rel=1e-4)
    assert "do not overlap" in calibrate(scores, scores > 0).slope.reason
    assert "one class" in calibrate(scores, scores > 9).intercept.reason


@given(st.integers(0, 999), st.sampled_from([0.01, 1, 30, 1e4]), st.sampled_from([0, -40, 900]))
def test_calibration_gives_a_value_or_a_reason(seed, spread, shift):
    random = np.random.default_rng(seed)
    found = calibrate(random.normal(shift, spread, 12), random.random(12) < 0.5)
    assert all(np.isfinite(measure.value) != bool(measure.reason) for measure in found[:3])


