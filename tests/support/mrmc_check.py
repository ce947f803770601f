import json

import pytest


def check_against_reference(cli, folder, name):
    results = json.loads((folder / "mrmc.json").read_text())["results"]
    (wanted,) = (
        result for result in results if (result["file"], result["covariance"]) == (name, "jackknife")
    )
    found = cli.json("mrmc", folder / name)
    difference, means = found["difference"], [modality["auc"] for modality in found["modalities"]]
    ours = {
        "difference": difference["value"],
        "se": difference["se"],
        "ci_low": difference["low"],
        "ci_high": difference["high"],
        "f": found["f"],
        "df2": found["df"],
        "p": found["p"],
        "cases": found["cases"],
        "reader_auc_1": [reader["auc"][0] for reader in found["readers"]],
        "reader_auc_2": [reader["auc"][1] for reader in found["readers"]],
        "modality_auc": [mean["value"] for mean in means],
        "modality_se": [mean["se"] for mean in means],
        "modality_ci_low": [mean["low"] for mean in means],
        "modality_ci_high": [mean["high"] for mean in means],
    }
    for key, value in ours.items():
        assert value == pytest.approx(wanted[key], abs=1e-8), key
    return found
