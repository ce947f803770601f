import json
import os
import shutil
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

from sonocadx.engine.core.jobs import finish
from sonocadx.engine.outlining.outline import outline_pending
from sonocadx.engine.project.demo import write_demo
from sonocadx.engine.storage.project import Project
from sonocadx.main import main

os.environ["QT_QPA_PLATFORM"] = "offscreen"
settings.register_profile(
    "quick",
    derandomize=True,
    max_examples=40,
    deadline=None,
    database=None,
    suppress_health_check=[HealthCheck.function_scoped_fixture, HealthCheck.too_slow],
)
settings.load_profile("quick")


@pytest.fixture(scope="session")
def reference():
    return Path(__file__).parent / "reference"


class Cli:
    """This runs a command in this process."""

    def __init__(self, capsys):
        self._capsys = capsys

    def run(self, *arguments):
        status = main([str(argument) for argument in arguments])
        self.out, self.err = self._capsys.readouterr()
        return status

    def text(self, *arguments):
        assert self.run(*arguments) == 0, self.err
        return self.out

    def json(self, *arguments):
        return json.loads(self.text(*arguments, "--json"))

    def refusal(self, *arguments):
        assert self.run(*arguments) == 2
        assert self.out == ""
        return self.err.splitlines()[-1]


@pytest.fixture
def cli(capsys):
    return Cli(capsys)


@pytest.fixture(scope="session")
def _small_demo(tmp_path_factory):
    path = tmp_path_factory.mktemp("demo") / "Small.sonocadx"
    finish(write_demo(path, lesions=30))
    project = Project(path)
    finish(outline_pending(project))
    project.close()
    return path


@pytest.fixture
def small_demo(_small_demo, tmp_path):
    """Give a project of 30 simulated lesions, all outlined, that the test may change."""
    return shutil.copytree(_small_demo, tmp_path / _small_demo.name)
