"""Release 0.1.0 wrote these files, from the project of format 2. Never write them again."""

import shutil
from contextlib import closing
from pathlib import Path

import pytest
from support.readers import read

from sonocadx.engine.core.jobs import finish
from sonocadx.engine.observer.readings import project_ratings
from sonocadx.engine.observer.remote.merge import merge
from sonocadx.engine.observer.remote.open_package import open_package
from sonocadx.engine.observer.session import Sitting
from sonocadx.engine.storage.project import Project

TESTS = Path(__file__).parents[2]
OLD, READER = TESTS / "packages" / "release-0.1.0", "Zoë 🙂"


@pytest.fixture
def project(tmp_path):
    path = shutil.copytree(TESTS / "projects" / "format-2.sonocadx", tmp_path / "S.sonocadx")
    with closing(Project(shutil.copytree(OLD / "project", path, dirs_exist_ok=True))) as opened:
        yield opened


def said(project):
    ratings = [rating for rating in project_ratings(project)[0].ratings if rating.reader == READER]
    return sorted((min(rating.terms["shape"]), rating.comment) for rating in ratings)


def test_old_answers_merge(project):
    assert finish(merge(project, [OLD / "reader.sonoanswers"])).conflicts == []
    assert said(project) == [("round", "Schön")] * 2


def test_a_reader_carries_on_in_an_old_package_from_their_old_answers(project, tmp_path):
    shutil.copytree(OLD / "answers", tmp_path / "sonocadx answers Zoë _ 2b2b2093")
    with closing(finish(open_package(Path(shutil.copy(OLD / "reader.sonopack", tmp_path))))) as package:
        assert Sitting(package, READER).step().number == 3
        read(package, reader=READER)
        later = package.write_answers(tmp_path).path
    assert finish(merge(project, [later, OLD / "reader.sonoanswers"])).conflicts == []
    assert said(project) == [("oval", "")] * 2 + [("round", "Schön")] * 2
