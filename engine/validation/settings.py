"""These settings say which model is validated on which lesions."""

from dataclasses import dataclass, replace
from pathlib import Path, PurePath

from sonocadx.engine.study.frozen import BUILTIN, check_prevalence, is_builtin


@dataclass(frozen=True)
class Settings:
    model: str = BUILTIN
    """This is the word `builtin`, or the path of a model's file."""
    cohort: str = ""
    """This project or table is scored in place of the source, which then only keeps the result."""
    prevalence: float | None = None
    where: str = ""
    by: str = ""
    keep_flagged: bool = False

    def __post_init__(self) -> None:
        check_prevalence(self.prevalence)

    def without_folders(self) -> "Settings":
        """Keep only the names of the files, since a folder's may be a person's."""
        return replace(self, model=PurePath(self.model).name, cohort=PurePath(self.cohort).name)

    def beside(self, project: Path) -> "Settings":
        """Look for the files beside a project. A full path, as release 0.1.0 stored it, stays as it is."""
        folder = project.resolve().parent
        return replace(
            self,
            model=self.model if is_builtin(self.model) else str(folder / self.model),
            cohort=self.cohort and str(folder / self.cohort),
        )
