"""These methods check a project's pixels for names, and write the study out for other programs."""

from collections.abc import Sequence

from sonocadx.engine.api.base import FilePath, StudyBase, full_path, names
from sonocadx.engine.core.jobs import finish
from sonocadx.engine.importing.burned_in_text import sign_off_sheet, write_contact_sheet
from sonocadx.engine.project.export import PARTS, Exported, export_study


class ExportMethods(StudyBase):
    def contact_sheet(self, out: FilePath) -> int:
        """Write pages of the images that await a sign-off into a new folder, and return how many."""
        with self._opened() as project:
            return finish(write_contact_sheet(project, full_path(out)))

    def sign_off(self, code: str) -> None:
        """Record that the contact sheet shows no identifier. The code is on its last page."""
        with self._opened() as project:
            sign_off_sheet(project, code)

    def export(self, out: FilePath, only: Sequence[str] = PARTS, keep_flagged: bool = False) -> Exported:
        """Write masks, dicom, features and readings, or `only` some of them, into a new or empty folder."""
        with self._opened() as project:
            return finish(export_study(project, full_path(out), names(only), keep_flagged))
