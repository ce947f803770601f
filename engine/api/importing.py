"""Images, masks and pathology are imported from Python here."""

from collections.abc import Mapping, Sequence
from os import PathLike

from sonocadx.engine.api.base import FilePath, StudyBase, full_path, names
from sonocadx.engine.core.errors import InputError
from sonocadx.engine.core.jobs import finish
from sonocadx.engine.importing.choices import Choices
from sonocadx.engine.importing.run import Imported, import_files
from sonocadx.engine.tables.mapping import checked_labels, checked_roles


class ImportMethods(StudyBase):
    def import_images(
        self,
        paths: FilePath | Sequence[FilePath] = (),
        table: FilePath | None = None,
        *,
        site: str = "",
        keep: Sequence[str] = (),
        columns: Mapping[str, str] | None = None,
        labels: Mapping[str, str] | None = None,
        no_table: bool = False,
        largest: bool = False,
        trust_ids: bool = False,
        recode: bool = False,
        key: FilePath | None = None,
    ) -> Imported:
        """Import files, folders or ZIP archives, a pathology table, or both, as `sonocadx import` does.

        Without `table`, one that lies among the images is used, unless `no_table`. `columns` gives the
        heading of a role, as in `{"case": "Number"}`, and `labels` the meaning of a label, a folder or a
        mask's colour, as in `{"B5": "malignant"}`. `keep` names columns that become variables. `largest`
        takes the largest of a mask's lesions, and `trust_ids` takes one patient ID for one patient.
        Read the result's `notes`: the gravest comes first.
        """
        given = [full_path(path) for path in ([paths] if isinstance(paths, str | PathLike) else paths)]
        if not given and not table:
            raise InputError("Give the images to import, a table, or both.")
        with self._opened() as project:
            job = import_files(
                project,
                given,
                table=full_path(table) if table else None,
                key_path=full_path(key) if key else None,
                recode=recode,
                columns=checked_roles(columns or {}),
                labels=checked_labels(labels or {}),
                keep=names(keep),
                no_table=no_table,
                choices=Choices(site=site, largest=largest, trust_ids=trust_ids),
            )
            return finish(job)
