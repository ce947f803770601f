"""`sonocadx import`."""

from argparse import Namespace

from sonocadx.engine.commands.console import Output, warn, with_progress
from sonocadx.engine.errors import InputError
from sonocadx.engine.storage.project import opened_or_created
from sonocadx.engine.wording import SIMULATED, count_of
from sonocadx.engine.workflows.intake import Imported, import_files


def run(options: Namespace) -> Output:
    if not options.paths and not options.table:
        raise InputError("Give the images to import, a --table, or both.")
    with opened_or_created(options.project) as project:
        imported = with_progress(
            import_files(project, options.paths, options.table, options.key, options.recode)
        )
        return report(imported, project.study.simulated)


def report(imported: Imported, simulated: bool) -> Output:
    totals, skipped, notes = imported
    for note in notes:
        warn(note)
    lines = [f"{SIMULATED}. " * simulated + f"The project holds {totals}."]
    if skipped:
        lines += [
            f"Skipped {count_of(len(skipped), 'file')}:",
            *(f"  {path}: {reason}" for path, reason in skipped),
        ]
    extras = {"skipped": [file._asdict() for file in skipped], "notes": notes, "simulated": simulated}
    return Output(totals._asdict() | extras, "\n".join(lines))
