"""Each test of curation gets its own copy of one small project."""

import shutil

import pytest
from support.curated import make_curated


@pytest.fixture(scope="session")
def _curated(tmp_path_factory):
    return make_curated(tmp_path_factory.mktemp("curated"))


@pytest.fixture
def path(_curated, tmp_path):
    return shutil.copytree(_curated.parent, tmp_path / "work") / _curated.name
