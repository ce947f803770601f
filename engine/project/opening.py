"""These jobs open and create projects. What a job needs is imported in it, off the window's thread."""

from pathlib import Path
from typing import TYPE_CHECKING

from sonocadx.engine.core.jobs import Job, Progress
from sonocadx.engine.storage.folder import is_project
from sonocadx.engine.storage.project import SUFFIX, Project

if TYPE_CHECKING:
    from sonocadx.engine.observer.remote.open_package import Package


def open_project(path: Path) -> Job[Project]:
    yield Progress("Opening", 0, 0)
    return Project(path)


def open_package(path: Path) -> Job["Package"]:
    from sonocadx.engine.observer.remote import open_package as package
    from sonocadx.engine.storage.answers_folder import spare_place

    return (yield from package.open_package(path, spare_place()))


def create_project(path: Path) -> Job[Project]:
    yield Progress("Creating", 0, 0)
    return Project.create(path if path.suffix == SUFFIX else path.with_name(path.name + SUFFIX))


def open_demo(path: Path) -> Job[Project]:
    """The demo is unpacked the first time, and keeps the user's marks and runs after that."""
    from sonocadx.engine.project.demo_archive import unpack_demo

    if not is_project(path):
        yield from unpack_demo(path)
    project = yield from open_project(path)
    if project.study.views:
        return project
    # Release 0.1.0 left an empty project behind when its demo was cancelled.
    from sonocadx.engine.project.demo import write_demo

    project.close()
    yield from write_demo(path)
    return Project(path)
