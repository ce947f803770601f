"""Imports a simulated clinic export through the real window, and reports speed, memory and stalls.

    python benchmarks/intake.py [--images 3000] [--kind grey|rgb|jpeg] [--zip]

The export is written by a child process, so the peak memory is that of the window and the import alone.
"""

import argparse
import io
import multiprocessing
import os
import resource
import shutil
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

SCREEN, BANNER, MARGIN = (600, 800), 60, 80
VIEWS = 3


def write_export(folder: Path, images: int, kind: str) -> None:
    from PIL import Image
    from pydicom import dcmread, uid
    from pydicom.encaps import encapsulate

    from sonocadx.engine.tables.writing import write_csv
    from sonocadx.imaging.geometry import Box, Spacing
    from sonocadx.imaging.phantom.simulate import plan_lesions, render, write_dicom
    from sonocadx.imaging.scan import Pane, Scan

    tissue = Box(BANNER, MARGIN, SCREEN[0], SCREEN[1] - MARGIN)
    size = tissue.right - tissue.left, tissue.bottom - tissue.top
    scenes = [
        np.asarray(Image.fromarray(render(lesion, 0)[0].pixels).resize(size))
        for lesion in plan_lesions(0, 12)
    ]
    screen, template = np.full(SCREEN, 40, np.uint8), folder / "template"
    write_dicom(template, Scan(screen, (Pane(tissue, Spacing(0.07, 0.07)),), True), "0", "0", 0)
    dataset = dcmread(template)
    template.unlink()
    for number in range(images):
        patient = f"{number // VIEWS:07d}"
        screen[tissue.slices] = np.roll(
            scenes[number % len(scenes)], divmod(number // len(scenes), 100), (0, 1)
        )
        dataset.update(
            {"PatientID": patient, "SeriesInstanceUID": f"1.2.{int(patient)}", "ManufacturerModelName": "One"}
        )
        if kind == "grey":
            dataset.set_pixel_data(screen, "MONOCHROME2", 8)
        elif kind == "rgb":
            dataset.set_pixel_data(np.dstack([screen] * 3), "RGB", 8)
        else:
            Image.fromarray(screen).convert("RGB").save(stream := io.BytesIO(), "JPEG", quality=90)
            dataset.update(
                {"SamplesPerPixel": 3, "PlanarConfiguration": 0, "PhotometricInterpretation": "YBR_FULL_422"}
            )
            dataset.add_new("PixelData", "OB", encapsulate([stream.getvalue()]))
            dataset.file_meta.TransferSyntaxUID = uid.JPEGBaseline8Bit
        (folder / "export" / patient).mkdir(parents=True, exist_ok=True)
        dataset.save_as(folder / "export" / patient / f"IM{number % VIEWS}")
    rows = [(f"{number:07d}", "BM"[number % 2]) for number in range(-(-images // VIEWS))]
    write_csv(folder / "sheet.csv", ("Patient ID", "Result"), rows)


def import_in_the_window(folder: Path, export: Path) -> tuple[int, float, list[float]]:
    """The views imported, the seconds taken, and the gaps between the ticks of a 10 ms timer."""
    from PySide6.QtCore import QEventLoop, QTimer
    from PySide6.QtWidgets import QApplication

    from sonocadx.gui.shell.app import open_window

    application = QApplication([])
    window = open_window(application)

    def settle() -> None:
        while window.jobs.running:
            application.processEvents(QEventLoop.ProcessEventsFlag.WaitForMoreEvents)
        application.processEvents()

    window.new_project(folder / "Study")
    settle()
    page, ticks, timer = window.workspace.page("intake"), [], QTimer(interval=10)
    timer.timeout.connect(lambda: ticks.append(time.perf_counter()))
    page.form.add([export, folder / "sheet.csv"])
    timer.start()
    start = time.perf_counter()
    for step in (page.start, page.mapping.confirm, page.preview.confirm):
        step.click()
        settle()
    seconds, views = time.perf_counter() - start, len(window.workspace.session.project.study.views)
    window.close()
    return views, seconds, np.diff([start, *ticks, start + seconds]).tolist()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--images", type=int, default=3000)
    parser.add_argument("--kind", choices=["grey", "rgb", "jpeg"], default="grey")
    parser.add_argument("--zip", action="store_true", help="import from a ZIP archive")
    options = parser.parse_args()
    with TemporaryDirectory() as temporary:
        folder = Path(temporary)
        os.environ.update(QT_QPA_PLATFORM="offscreen", XDG_CONFIG_HOME=temporary)
        writer = multiprocessing.Process(target=write_export, args=(folder, options.images, options.kind))
        writer.start()
        writer.join()
        export = folder / "export"
        if options.zip:
            export = Path(shutil.make_archive(str(export), "zip", export))
        before = time.process_time()
        views, seconds, gaps = import_in_the_window(folder, export)
    peak_mb = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3)
    usual_ms, worst_ms = 1000 * np.quantile(gaps, [0.99, 1])
    print(f"{views:,} of {options.images:,} images in {seconds:.1f} s: {views / seconds:.0f} a second")
    print(f"processor time {time.process_time() - before:.1f} s; peak memory {peak_mb:.0f} MB")
    print(f"the window's pauses: 99 % under {usual_ms:.0f} ms, the longest {worst_ms:.0f} ms")


if __name__ == "__main__":
    main()
