import json

import pytest


def check_against_reference(cli, folder, name):
    results = json.loads((folder / "mrmc.json").read_text())["results"]
    (wanted,) = (one for one in results if (one["file"], one["covariance"]) == (name, "jackknife"))
    found = cli.json("mrmc", folder / name)
    difference, means = found["difference"], [one["auc"] for one in found["modalities"]]
    ours = {
        "difference": difference["value"],
        "se": difference["se"],
        "ci_low": difference["low"],
        "ci_high": difference["high"],
        "f": found["f"],
        "df2": found["df"],
        "p": found["p"],
        "cases": found["cases"],
        "reader_auc_1": [one["auc"][0] for one in found["readers"]],
        "reader_auc_2": [one["auc"][1] for one in found["readers"]],
        "modality_auc": [one["value"] for one in means],
        "modality_se": [one["se"] for one in means],
        "modality_ci_low": [one["low"] for one in means],
        "modality_ci_high": [one["high"] for one in means],
    }
    for key, value in ours.items():
        assert value == pytest.approx(wanted[key], abs=1e-8), key
    return found
