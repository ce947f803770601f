"""Measures the bootstrap AUC of each choice of inputs on the BrEaST scans, and what each feature tells alone.

SONOCADX_DATA names the folder that holds breast-usg (default: ../shared). Each lesion is clicked at the
centroid of the radiologists' mask. A learned outline comes from the one network that never saw its patient.
"""

import time
from argparse import ArgumentParser
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from PIL import Image
from public_scans import DATA
from sklearn.metrics import roc_auc_score

from sonocadx.engine.core.jobs import finish, in_parallel
from sonocadx.engine.importing.run import import_files
from sonocadx.engine.outlining.outline import mark_outline
from sonocadx.engine.repeatability.inputs import project_table
from sonocadx.engine.repeatability.run import analyse_table
from sonocadx.engine.storage.project import Project
from sonocadx.engine.study.features import INPUTS
from sonocadx.engine.study.marks import Mark, Method
from sonocadx.engine.study.records import View
from sonocadx.engine.study.runs import Protocol, Settings
from sonocadx.imaging.features.sets import measure_set
from sonocadx.imaging.geometry import Spacing, centroid
from sonocadx.imaging.outlines import from_runs
from sonocadx.imaging.scan import Scan
from sonocadx.imaging.segmentation import horsch, learned

CHOICES = {
    "classic": {},
    "extended": {"feature_set": "extended"},
    "extended, select 4": {"feature_set": "extended", "select": 4},
    "extended, select 8": {"feature_set": "extended", "select": 8},
    "descriptors": {"inputs": ("descriptors",)},
    "extended, descriptors, age": {"feature_set": "extended", "inputs": INPUTS},
    "the same, select 8": {"feature_set": "extended", "inputs": INPUTS, "select": 8},
}


def outline_all(project: Project, method: Method) -> None:
    def mark(view: View) -> Mark:
        scan, outline = project.scan(view), project.reference(view)
        click = centroid(outline)
        if method is Method.HORSCH:
            outline = horsch.outline_lesion(scan, click).mask
        elif method is Method.LEARNED:
            outline = learned.outline_lesion(scan, click, members=[learned.fold_of(int(view.lesion))]).mask
        return mark_outline(view, scan, click, outline, method, view.imported)

    project.save_marks(dict(zip(project.study.views, in_parallel(mark, project.study.views), strict=True)))


def print_aucs(project: Project, classifiers: tuple[str, ...], iterations: int) -> None:
    print(
        f"{'inputs':28}" + "".join(f"{name.upper() + ' .632+ (95 %)':>22}{'test':>7}" for name in classifiers)
    )
    for title, choice in CHOICES.items():
        settings = Settings(classifiers, (Protocol(len(project.study.lesions), iterations),), **choice)
        table, _ = finish(project_table(project, settings))
        results = finish(analyse_table(table, settings)).protocols[0].classifiers.values()
        cells = (
            f"{result.auc[0]:10.3f} ({result.auc[1]:.2f}–{result.auc[2]:.2f}){result.test_auc:7.3f}"
            for result in results
        )
        print(f"{title:28}" + "".join(cells), flush=True)


def print_features(project: Project) -> None:
    """The zoom is tried on every fifth lesion: the median change, in SD between lesions."""
    table, _ = finish(project_table(project, Settings(feature_set="extended")))
    changes, times = {0.7: [], 2: []}, []
    for view in project.study.views[::5]:
        scan = project.scan(view)
        outline, start = from_runs(project.mark(view).runs, scan.shape), time.process_time()
        plain = measure_set(scan, outline, "extended").values
        times.append(1000 * (time.process_time() - start))
        for zoom, found in changes.items():
            size = round(scan.shape[1] * zoom), round(scan.shape[0] * zoom)
            pixels, cover = (
                np.asarray(Image.fromarray(picture).resize(size, Image.Resampling.BICUBIC))
                for picture in (scan.grey.round().astype(np.uint8), outline.astype(np.float32))
            )
            spacing = Spacing(*np.multiply(scan.panes[0].spacing, scan.shape) / pixels.shape)
            found.append(
                np.subtract(measure_set(Scan.whole(pixels, spacing), cover > 0.5, "extended")[0], plain)
            )
    shifts = np.median(np.abs(list(changes.values())), axis=1) / table.values.std(axis=0)
    print(f"\n{'feature':24}{'AUC':>6}" + "".join(f"{f'zoom {zoom}':>10}" for zoom in changes))
    for name, values, (smaller, larger) in zip(table.names, table.values.T, shifts.T, strict=True):
        print(f"{name:24}{roc_auc_score(table.malignant, values):6.2f}{smaller:10.2f}{larger:10.2f}")
    print(f"processor time for one view: median {np.median(times):.0f} ms, most {max(times):.0f} ms")


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("--outlines", choices=["learned", "horsch", "reference"], default="learned")
    parser.add_argument("--classifiers", default="lda", help="such as lda,bnn")
    parser.add_argument("--iterations", type=int, default=1000)
    options = parser.parse_args()
    data = DATA / "breast-usg"
    with TemporaryDirectory() as folder, closing(Project.create(Path(folder, "BrEaST.sonocadx"))) as project:
        finish(import_files(project, [data / "images"], data / "clinical-data.xlsx"))
        outline_all(project, Method(options.outlines))
        print(f"{len(project.study.lesions)} lesions, {options.outlines} outlines")
        print_aucs(project, tuple(options.classifiers.split(",")), options.iterations)
        print_features(project)


if __name__ == "__main__":
    main()
