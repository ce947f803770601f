import json

import numpy as np
import pytest

from sonocadx.engine.instability.figures import instability_charts, roc_chart
from sonocadx.engine.instability.json import instability_document
from sonocadx.engine.instability.results import Retrainings
from sonocadx.engine.instability.tables import finding, instability_table, least_stable_table

SCORES = np.array([[0.1, 0.4, 0.9, np.nan], [0.2, 0.6, 0.6, np.nan], [0.1, 0.6, 1.0, 0.3]])


def retrainings(malignant):
    return Retrainings.of(
        SCORES, model="Net", cases="abcd", patients=[""] * 4, malignant=malignant, threshold=0.5
    )


def test_the_finding_tables_and_json_agree():
    model = retrainings(np.array([False, True, True, False]))
    assert "decision for 25 % of the lesions" in finding(model)
    assert "25 % (0 to 75)" in str(instability_table([model]))
    assert least_stable_table(model).rows[0][0] == "b"
    document = json.loads(json.dumps(instability_document(model), allow_nan=False))
    assert document["unstable_share"] == 0.25
    assert document["mean_sigma"]["value"] == pytest.approx(SCORES[:, :3].std(axis=0, ddof=1).mean())
    assert (document["cases"][3]["sigma"], document["cases"][3]["runs"]) == (None, 1)


def test_calibration_and_net_benefit_need_the_pathology():
    labelled = retrainings(np.array([False, True, True, False]))
    assert len(instability_charts([labelled])) == 4
    assert len(instability_charts([retrainings(None)])) == 2
    assert roc_chart([labelled]).panels[0].series[2].y[-1] == 1
