from contextlib import closing

import pytest

from sonocadx.engine.storage.project import Project


@pytest.fixture
def study(tmp_path):
    return tmp_path / "S.sonocadx"


@pytest.fixture
def stored(study):
    def read():
        with closing(Project(study)) as project:
            return project

    return read
