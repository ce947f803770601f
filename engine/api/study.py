"""A `Study` joins the methods of every feature."""

from sonocadx.engine.api.agreement import AgreementMethods
from sonocadx.engine.api.any_model import RepeatabilityMethods
from sonocadx.engine.api.base import FilePath, full_path
from sonocadx.engine.api.cases import CaseMethods, OutlineMethods
from sonocadx.engine.api.comparison import ComparisonMethods
from sonocadx.engine.api.export import ExportMethods
from sonocadx.engine.api.frames import FrameMethods
from sonocadx.engine.api.importing import ImportMethods
from sonocadx.engine.api.models import ModelMethods
from sonocadx.engine.api.observer import ObserverMethods
from sonocadx.engine.api.planning import PlanningMethods
from sonocadx.engine.api.report import ReportMethods
from sonocadx.engine.api.safekeeping import SafekeepingMethods
from sonocadx.engine.api.stored import StoredResultMethods
from sonocadx.engine.core.errors import InputError
from sonocadx.engine.core.jobs import finish
from sonocadx.engine.project.demo import write_demo
from sonocadx.engine.storage.project import Project
from sonocadx.engine.study.runs import MAX_SEED


class Study(
    FrameMethods,
    ImportMethods,
    ExportMethods,
    CaseMethods,
    OutlineMethods,
    RepeatabilityMethods,
    ModelMethods,
    ObserverMethods,
    AgreementMethods,
    ComparisonMethods,
    PlanningMethods,
    StoredResultMethods,
    ReportMethods,
    SafekeepingMethods,
):
    """A study is a project. It is locked only while a call runs, so the window can have it open too."""


def open_project(path: FilePath) -> Study:
    """Open a project that exists."""
    return Study(path)


def create_project(path: FilePath) -> Study:
    """Make an empty project in a new folder, for `Study.import_images` to fill."""
    Project.create(full_path(path)).close()
    return Study(path)


def demo(path: FilePath, seed: int = 0) -> Study:
    """Make the simulated study in a new folder, as `sonocadx demo` does, and open it."""
    if not 0 <= seed <= MAX_SEED:
        raise InputError(f"The seed must be from 0 to {MAX_SEED}.")
    finish(write_demo(full_path(path), seed))
    return Study(path)
