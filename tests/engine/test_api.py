import json
import re
from pathlib import Path

import pytest

from sonocadx.engine.api import InputError, open_project

MANUAL = Path(__file__).parents[2] / "docs" / "guides" / "python.md"


def test_the_manuals_examples_run_and_agree_with_the_commands(small_demo, cli, monkeypatch, capsys):
    project = small_demo.rename(small_demo.with_name("Demo.sonocadx"))
    monkeypatch.chdir(project.parent)
    made = {}
    exec("\n".join(re.findall(r"```python\n(.*?)```", MANUAL.read_text("utf-8"), re.DOTALL)), made)
    capsys.readouterr()
    assert Path("profile.pdf").read_bytes().startswith(b"%PDF")
    command = cli.json("repeatability", project, "--protocol", "30:200", "--seed", 1)
    assert json.loads(json.dumps(made["result"].json)) == command
    bnn = command["protocols"][0]["classifiers"]["bnn"]
    assert made["result"].summary["auc"][1] == bnn["auc"]["value"]
    assert made["unstable"]["sigma"].iloc[0] == max(case["sigma"] for case in bnn["cases"])
    pairs = cli.json("agreement", project)["pairs"]
    assert made["overall"]["kappa"].tolist() == [pair["kappa"]["overall"]["value"] for pair in pairs]
    views = cli.json("features", project, "--set", "extended")["views"]
    assert made["features"].to_dict("records") == views
    assert made["lesions"]["views"].sum() == len(views)
    assert made["readings"].attrs["simulated"]
    assert made["mine"].summary["classifier"].tolist() == ["ridge", "lda"]
    assert made["agreement"].figure(-1).get_suptitle() == "SIMULATED DATA"
    with pytest.raises(InputError, match="There is no figure 'pie'"):
        made["result"].figure("pie")


def test_a_folder_that_is_no_project_is_refused(tmp_path):
    with pytest.raises(InputError, match="not a project"):
        open_project(tmp_path)
