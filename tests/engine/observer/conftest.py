from contextlib import closing

import pytest
from support.readers import make_study

from sonocadx.engine.storage.project import Project


@pytest.fixture
def zebras(tmp_path):
    """This is the open project of `support.readers`, with no observer study yet."""
    with closing(Project(make_study(tmp_path))) as project:
        yield project
