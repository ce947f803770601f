"""Release 0.1.0 wrote these files, from a simulated study. They are never made again."""

import json
from pathlib import Path

import pytest

from sonocadx.engine.results.filed import same_numbers

RELEASE = Path(__file__).parent / "release-0.1.0"
MODEL = RELEASE / "model.sonomodel"


def test_a_model_of_the_first_release_gives_the_numbers_that_it_gave(cli):
    before = json.loads((RELEASE / "validation.json").read_text("utf-8"))
    now = cli.json("validate", MODEL, RELEASE / "lesions.csv")
    assert now["model"]["id"] == before["model"]["id"]
    assert same_numbers(before["model"], now["model"])
    for key in ("lesions", "in_training_set", "outside_range"):
        assert now[key] == before[key]
    assert now["auc"]["value"] == before["auc"]["value"]
    for case, earlier in zip(now["cases"], before["cases"], strict=True):
        # The network is scored in single precision, whose rounding differs between processors.
        assert case["probability"] == pytest.approx(earlier["probability"], rel=1e-4)


def test_it_scores_a_project_and_says_if_the_outline_network_differs(cli, small_demo, monkeypatch):
    monkeypatch.setattr("sonocadx.engine.frozen_model.comparability.network_digest", lambda: "retrained")
    scored = cli.json("score", MODEL, small_demo)
    assert [0 < lesion["probability"]["value"] < 1 for lesion in scored["lesions"]] == [True] * 30
    assert any("another version of the network" in note for note in scored["notes"])
