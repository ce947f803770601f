from contextlib import closing

from sonocadx.engine.core.jobs import finish
from sonocadx.engine.project.demo import write_demo
from sonocadx.engine.storage.project import Project


def test_the_demo_is_a_simulated_study_of_moderate_difficulty(cli, tmp_path):
    study = tmp_path / "Demo.sonocadx"
    made = cli.json("demo", study)
    assert (made["lesions"], made["skipped"], made["simulated"]) == (120, [], True)
    assert [path.name for path in tmp_path.iterdir()] == [study.name]
    with closing(Project(study)) as project:
        assert {len(views) for views in project.study.views_of.values()} == {1, 2, 3, 4}
    (result,) = cli.json("repeatability", study, "--protocol=120:200")["protocols"]
    assert [0.82 < model["auc"]["value"] < 0.89 for model in result["classifiers"].values()] == [True, True]
    assert cli.text("repeatability", study, "--protocol=120:5").startswith("Simulated data")
    assert "already holds images" in cli.refusal("demo", study)


def test_the_seed_fixes_the_demo(tmp_path):
    def images(name, seed):
        finish(write_demo(tmp_path / name, seed, lesions=3))
        return {path.name for path in (tmp_path / name).glob("images/*")}

    assert images("a", 1) == images("b", 1) != images("c", 2)
