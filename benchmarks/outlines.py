"""Accuracy, robustness and time of the one-click outline and its features, on the BrEaST scans.

SONOCADX_DATA names the folder that holds breast-usg (default: ../shared).
"""

import os
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np
import openpyxl
from numpy.typing import NDArray
from PIL import Image, ImageDraw
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import RepeatedStratifiedKFold, cross_val_score
from threadpoolctl import threadpool_limits

from sonocadx.imaging.features.classic import FEATURE_NAMES, measure
from sonocadx.imaging.geometry import Mask, Point, Spacing, bounding_box, centroid, dice
from sonocadx.imaging.scan import Pixels, Scan
from sonocadx.imaging.segmentation.horsch import outline_lesion

POOR_DICE = 0.75


class Case(NamedTuple):
    number: int
    pixels: Pixels
    spacing: Spacing | None
    truth: Mask
    click: Point
    malignant: bool


class Result(NamedTuple):
    dice: float
    doubts: tuple[str, ...]
    features: tuple[float, ...]
    outline_ms: float
    features_ms: float


def load(folder: Path) -> list[Case]:
    """The 252 lesions, each clicked at the centroid of the radiologist's mask."""
    header, *rows = openpyxl.load_workbook(folder / "clinical-data.xlsx").active.values
    cases = []
    for row in (dict(zip(header, row, strict=True)) for row in rows):
        if row["Classification"] == "normal":
            continue
        pixels = np.asarray(Image.open(folder / "images" / row["Image_filename"]).convert("L"))
        truth = np.asarray(Image.open(folder / "images" / row["Mask_tumor_filename"]).convert("L")) > 0
        spacing = Spacing(10 * row["Pixel_size"], 10 * row["Pixel_size"])
        malignant = row["Classification"] == "malignant"
        cases.append(Case(row["CaseID"], pixels, spacing, truth, centroid(truth), malignant))
    return cases


def zoomed(case: Case, depth: float, width: float) -> Case:
    """Resized, keeping a calibration only if the pixels are no longer square."""
    size = round(case.truth.shape[1] * width), round(case.truth.shape[0] * depth)
    pixels = np.asarray(Image.fromarray(case.pixels).resize(size, Image.Resampling.BILINEAR))
    truth = np.asarray(Image.fromarray(case.truth).resize(size, Image.Resampling.NEAREST))
    spacing = None if depth == width else Spacing(0.1 / depth, 0.1 / width)
    return case._replace(pixels=pixels, spacing=spacing, truth=truth, click=centroid(truth))


def toned(case: Case, gamma: float = 1, gain: float = 1) -> Case:
    return case._replace(pixels=np.clip(255 * gain * (case.pixels / 255) ** gamma, 0, 255).astype(np.uint8))


def noisy(case: Case) -> Case:
    noise = np.random.default_rng(case.number).normal(1, 0.3, case.pixels.shape)
    return case._replace(pixels=np.clip(case.pixels * noise, 0, 255).astype(np.uint8))


def cropped(case: Case, share: float) -> Case:
    """Cut to the lesion, with this share of its extent left on each side."""
    top, left, bottom, right = bounding_box(case.truth)
    down, across = round(share * (bottom - top)), round(share * (right - left))
    kept = np.s_[max(top - down, 0) : bottom + down, max(left - across, 0) : right + across]
    return case._replace(pixels=case.pixels[kept], truth=case.truth[kept], click=centroid(case.truth[kept]))


def annotated(case: Case) -> Case:
    """With white calipers, dotted lines across the lesion and a label burned in."""
    top, left, bottom, right = bounding_box(case.truth)
    row, column = case.click
    image = Image.fromarray(case.pixels).copy()
    pen = ImageDraw.Draw(image)
    for ends in np.array([[(left, row), (right, row)], [(column, top), (column, bottom)]]):
        for x, y in np.linspace(*ends, int(np.ptp(ends, axis=0).max()) // 8):
            pen.rectangle((x, y, x + 1, y + 1), 255)
        for x, y in ends:
            pen.line((x - 7, y, x + 7, y), 255, 2)
            pen.line((x, y - 7, x, y + 7), 255, 2)
    pen.text((left, bottom + 10), "LT BREAST 2:00", 255, font_size=18)
    return case._replace(pixels=np.asarray(image))


def off_centre(case: Case, share: float) -> Case:
    """Clicked this share of the lesion's radius from its centroid, in a seeded direction."""
    angle = np.random.default_rng(case.number).uniform(0, 2 * np.pi)
    radii = 2 * np.argwhere(case.truth).std(axis=0)
    return case._replace(click=Point(*(case.click + share * radii * (np.sin(angle), np.cos(angle)))))


CHANGES: dict[str, Callable[[Case], Case]] = {
    "spacing withheld": lambda case: case,
    "zoom 0.5": partial(zoomed, depth=0.5, width=0.5),
    "zoom 2": partial(zoomed, depth=2, width=2),
    "pixels 2:1, calibrated": partial(zoomed, depth=1, width=0.5),
    "gamma 0.6": partial(toned, gamma=0.6),
    "gamma 1.6": partial(toned, gamma=1.6),
    "gain 0.5": partial(toned, gain=0.5),
    "gain 1.6": partial(toned, gain=1.6),
    "30 % noise": noisy,
    "calipers and text": annotated,
    "cropped, 10 % around": partial(cropped, share=0.1),
    "click 0.2 radius off": partial(off_centre, share=0.2),
    "click 0.4 radius off": partial(off_centre, share=0.4),
}


def run(case: Case) -> Result:
    start = time.process_time()
    scan = Scan.whole(case.pixels, case.spacing)
    mask, doubts = outline_lesion(scan, case.click)
    outlined = time.process_time()
    features = measure(scan, mask).values
    times = 1000 * (outlined - start), 1000 * (time.process_time() - outlined)
    return Result(dice(mask, case.truth), doubts, features, *times)


def lda_auc(features: list[tuple[float, ...]], malignant: NDArray[np.bool_]) -> float:
    """Mean over ten repeats of five-fold cross-validation."""
    folds = RepeatedStratifiedKFold(n_splits=5, n_repeats=10, random_state=0)
    model = LinearDiscriminantAnalysis()
    return float(cross_val_score(model, np.array(features), malignant, scoring="roc_auc", cv=folds).mean())


def print_accuracy(name: str, results: list[Result], malignant: NDArray[np.bool_]) -> None:
    scores = np.array([result.dice for result in results])
    found = np.mean(scores / (2 - scores) >= 0.4)
    doubted = np.mean([bool(result.doubts) for result in results])
    auc = lda_auc([result.features for result in results], malignant)
    print(f"{name:24}{scores.mean():8.3f}{np.median(scores):8.3f}{found:9.1%}{doubted:9.1%}{auc:9.3f}")


def print_doubts(results: list[Result]) -> None:
    print(f"\n{'doubt':34}lesions  mean Dice  Dice < {POOR_DICE}")
    groups = {"none": [result.dice for result in results if not result.doubts]}
    groups["any"] = [result.dice for result in results if result.doubts]
    for result in results:
        for doubt in result.doubts:
            groups.setdefault(doubt, []).append(result.dice)
    for name, scores in groups.items():
        print(f"{name:34}{len(scores):7}{np.mean(scores):11.3f}{np.less(scores, POOR_DICE).sum():13}")


def print_features(cases: list[Case], results: list[Result], malignant: NDArray[np.bool_]) -> None:
    drawn = [measure(Scan.whole(case.pixels, case.spacing), case.truth).values for case in cases]
    automatic = [result.features for result in results]
    print(f"\n{'AUC':24}automatic  radiologists'")
    for name, ours, theirs in zip(FEATURE_NAMES, np.transpose(automatic), np.transpose(drawn), strict=True):
        print(f"{name:24}{roc_auc_score(malignant, ours):9.3f}{roc_auc_score(malignant, theirs):15.3f}")
    print(f"{'LDA':24}{lda_auc(automatic, malignant):9.3f}{lda_auc(drawn, malignant):15.3f}")


def print_zoom_effect(cases: list[Case]) -> None:
    """How far a calibrated zoom moves the features of the radiologists' outlines."""
    plain = np.array([measure(Scan.whole(case.pixels, case.spacing), case.truth).values for case in cases])
    for zoom in 0.5, 2:
        values = []
        for case in cases:
            resized = zoomed(case, zoom, zoom)
            spacing = Spacing(*np.divide(case.spacing, zoom))
            values.append(measure(Scan.whole(resized.pixels, spacing), resized.truth).values)
        change = np.median(np.abs(values - plain), axis=0) / plain.std(axis=0)
        print(f"median change of each feature at zoom {zoom}, in SD between lesions: {change.round(3)}")


def print_times(cases: list[Case], results: list[Result]) -> None:
    times = np.array([(result.outline_ms, result.features_ms) for result in results])
    print(f"\n{'processor time, ms':24}{'median':>8}{'most':>8}")
    for name, column in ("outline", times[:, 0]), ("features", times[:, 1]), ("both", times.sum(axis=1)):
        print(f"{name:24}{np.median(column):8.1f}{column.max():8.1f}")
    large = [run(zoomed(case, 3000 / case.truth.shape[0], 4000 / case.truth.shape[1])) for case in cases[:10]]
    totals = [result.outline_ms + result.features_ms for result in large]
    print(f"{'both, 4000 × 3000':24}{np.median(totals):8.1f}{max(totals):8.1f}")


def main() -> None:
    cases = load(Path(os.environ.get("SONOCADX_DATA", Path(__file__).parents[2] / "shared")) / "breast-usg")
    malignant = np.array([case.malignant for case in cases])
    results = [run(case) for case in cases]
    print(f"{f'Dice, {len(cases)} lesions':24}    mean  median  IoU≥0.4  doubted  LDA AUC")
    print_accuracy("calibrated", results, malignant)
    print_accuracy("  tuning half", results[::2], malignant[::2])
    print_accuracy("  other half", results[1::2], malignant[1::2])
    for name, change in CHANGES.items():
        print_accuracy(name, [run(change(case._replace(spacing=None))) for case in cases], malignant)
    print_doubts(results)
    print_features(cases, results, malignant)
    print_zoom_effect(cases)
    print_times(cases, results)


if __name__ == "__main__":
    with threadpool_limits(1):
        main()
