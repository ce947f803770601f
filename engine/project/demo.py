"""The simulated study is written as DICOM, masks and a sheet, and read back by the ordinary import."""

from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory

from sonocadx.engine.core.errors import InputError
from sonocadx.engine.core.jobs import Job, Progress, in_parallel
from sonocadx.engine.importing.run import Imported, import_files
from sonocadx.engine.project.demo_readers import add_observer_study
from sonocadx.engine.storage.access import opened_or_created
from sonocadx.engine.storage.folder import is_project
from sonocadx.engine.storage.project import SUFFIX
from sonocadx.engine.study.records import Pathology
from sonocadx.engine.tables.features import SIMULATED_PREFIX
from sonocadx.engine.tables.writing import write_csv
from sonocadx.imaging.io.masks import write_mask
from sonocadx.imaging.phantom.simulate import plan_lesions, render, write_dicom
from sonocadx.imaging.scan import Scan

LESIONS = 120
# Past the seeds that `sonocadx demo` accepts, so that no study has these lesions.
_UNSEEN_SEED = 2**63
SECOND_SEED = 20_001


def write_demo(path: Path, seed: int = 0, lesions: int = LESIONS) -> Job[Imported]:
    phantoms = plan_lesions(seed, lesions)
    names = [f"{SIMULATED_PREFIX}{number:03d}" for number in range(1, lesions + 1)]
    views = [(place, view) for place, phantom in enumerate(phantoms) for view in range(phantom.views)]
    with opened_or_created(path) as project, TemporaryDirectory() as temporary:
        if project.study.views:
            raise InputError(f"{path}: this project already holds images. Choose a new name for the demo.")
        folder, sheet = Path(temporary), Path(temporary, "pathology.csv")

        def write_view(item: tuple[int, int]) -> None:
            place, view = item
            scan, mask = render(phantoms[place], view)
            stem = f"{names[place]}_{view + 1}"
            write_dicom(
                folder / f"{stem}.dcm", scan, f"SIM{phantoms[place].patient:04d}", names[place], view + 1
            )
            write_mask(folder / f"{stem}_mask.png", mask)

        with closing(in_parallel(write_view, views)) as results:
            for done, _ in enumerate(results, 1):
                yield Progress("Simulating scans", done, len(views))
        labels = [Pathology.MALIGNANT if phantom.malignant else Pathology.BENIGN for phantom in phantoms]
        write_csv(
            sheet,
            ("case", "label", "age"),
            zip(names, labels, [phantom.age for phantom in phantoms], strict=True),
        )
        imported = yield from import_files(project, [folder], sheet, folder / "key.csv")
        add_observer_study(project, dict(zip(names, phantoms, strict=True)), seed)
    return imported._replace(findings=[])


def new_simulated_image(number: int) -> tuple[Scan, Pathology]:
    """Simulate the picture of a lesion that is in no demo study."""
    phantom = plan_lesions(_UNSEEN_SEED + number)[0]
    truth = Pathology.MALIGNANT if phantom.malignant else Pathology.BENIGN
    return render(phantom, 0)[0], truth


def second_demo(first: Path, lesions: int) -> Job[Path]:
    """Make another simulated study beside the first, once, to validate a model on."""
    path = first.with_name(f"{first.stem}, second study{SUFFIX}")
    if not is_project(path):
        yield from write_demo(path, SECOND_SEED, min(lesions, LESIONS))
    return path
