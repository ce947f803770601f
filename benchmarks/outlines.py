"""Accuracy, margin detail, robustness, time and size of both one-click outlines, on the BrEaST scans.

The learned outline of a lesion comes from the one member that never saw its patient, unless a row says
otherwise. SONOCADX_DATA names the folder that holds breast-usg (default: ../shared).
"""

import time
from argparse import ArgumentParser
from collections.abc import Callable
from dataclasses import replace
from functools import cache, partial
from importlib.resources import files

import numpy as np
from breast_usg import Case, load_cases
from scan_changes import CHANGES, off_centre, zoomed
from scipy import ndimage
from skimage.morphology import convex_hull_image, isotropic_closing, isotropic_opening
from threadpoolctl import threadpool_limits

from sonocadx.engine.outlining.one_click import checked_against, outline_by
from sonocadx.engine.study.marks import Method
from sonocadx.imaging.features.classic import measure
from sonocadx.imaging.geometry import Mask, bounding_box, centroid, dice
from sonocadx.imaging.phantom.simulate import plan_lesions, render
from sonocadx.imaging.scan import Scan
from sonocadx.imaging.segmentation import horsch, learned
from sonocadx.imaging.segmentation.horsch import Segmentation

POOR_DICE = 0.75
DETAIL = 0.3
"""Spicules and notches are what a disc of this share of the lesion's radius cannot enter."""

Outlines = dict[str, list[Segmentation]]
real_cases = cache(load_cases)


def outline_all(cases: list[Case], out_of_fold: bool = True) -> Outlines:
    outlines: Outlines = {"learned": [], "horsch": []}
    for case in cases:
        scan = Scan.whole(case.pixels, case.spacing)
        members = [learned.fold_of(case.number)] if out_of_fold else learned.MEMBERS
        classical = horsch.outline_lesion(scan, case.click)
        outlines["horsch"].append(classical)
        outlines["learned"].append(
            checked_against(learned.outline_lesion(scan, case.click, members), classical.mask)
        )
    return outlines


@cache
def real_outlines() -> Outlines:
    return outline_all(real_cases())


def simulated_cases(count: int, **traits: float) -> list[Case]:
    """The first view of the demo study's lesions, which are not among the training scans."""
    cases = []
    for number, phantom in enumerate(plan_lesions(0)[:count]):
        scan, truth = render(replace(phantom, **traits), 0)
        cases.append(
            Case(number, scan.pixels, scan.panes[0].spacing, truth, centroid(truth), phantom.malignant)
        )
    return cases


def scores_of(cases: list[Case], outlines: list[Segmentation]) -> np.ndarray:
    return np.array([dice(one.mask, case.truth) for case, one in zip(cases, outlines, strict=True)])


def print_row(title: str, cases: list[Case], outlines: Outlines | None = None) -> None:
    line = f"{title:34}"
    for method in (outlines or outline_all(cases)).values():
        scores, doubted = scores_of(cases, method), np.mean([bool(one.doubts) for one in method])
        line += (
            f"{scores.mean():9.3f}{np.median(scores):7.3f}{np.mean(scores < POOR_DICE):7.1%}{doubted:8.1%}"
        )
    print(line, flush=True)


def print_heading(title: str) -> None:
    print(f"\n{title:34}" + "".join(f"{name:>9} median   poor doubted" for name in ("learned", "horsch")))


def accuracy() -> None:
    cases, outlines = real_cases(), real_outlines()
    print_heading(f"mean Dice; poor is under {POOR_DICE}")
    print_row(f"all {len(cases)} lesions", cases, outlines)
    groups = {
        "benign": [not case.malignant for case in cases],
        "malignant": [case.malignant for case in cases],
    }
    groups |= {
        f"fold {fold}": [learned.fold_of(case.number) == fold for case in cases] for fold in learned.MEMBERS
    }
    for title, chosen in groups.items():
        kept = np.flatnonzero(chosen)
        part = {name: [method[index] for index in kept] for name, method in outlines.items()}
        print_row(f"  {title}", [cases[index] for index in kept], part)
    for share in 0.5, 1:
        print_row(f"click {share} inscribed radius off", [off_centre(case, share) for case in cases])
    print_row("all members, so in-sample", cases, outline_all(cases, out_of_fold=False))
    demo = simulated_cases(120)
    print_row("simulated demo, all members", demo, outline_all(demo, out_of_fold=False))
    scores = scores_of(cases, outlines["learned"])
    print(f"standard error of the learned mean: {scores.std(ddof=1) / len(scores) ** 0.5:.3f}")


def doubts() -> None:
    for name, method in real_outlines().items():
        print(f"\n{f'doubt, {name}':46}lesions  mean Dice  poor")
        scores = scores_of(real_cases(), method)
        groups = {doubt: [doubt in one.doubts for one in method] for one in method for doubt in one.doubts}
        groups |= {"any": [bool(one.doubts) for one in method], "none": [not one.doubts for one in method]}
        for doubt, raised in groups.items():
            some = scores[raised]
            print(f"{doubt:46}{len(some):7}{some.mean():11.3f}{np.sum(some < POOR_DICE):6}")


def margin_detail(truth: Mask, outline: Mask) -> tuple[float, ...]:
    """Area of spicule caught and in all, of notch spared and in all; both concavities; the mean gap."""
    radius = DETAIL * np.sqrt(truth.sum() / np.pi)
    near = bounding_box(truth | outline).slices
    truth, outline = (np.pad(mask[near], int(radius) + 2) for mask in (truth, outline))
    spicules, notches = truth & ~isotropic_opening(truth, radius), isotropic_closing(truth, radius) & ~truth
    counts = [
        mask.sum() / truth.sum() for mask in (spicules & outline, spicules, notches & ~outline, notches)
    ]
    edges = [mask & ~ndimage.binary_erosion(mask) for mask in (truth, outline)]
    apart = np.mean(
        [ndimage.distance_transform_edt(~one)[other].mean() for one, other in (edges, edges[::-1])]
    )
    return *counts, *(1 - mask.sum() / convex_hull_image(mask).sum() for mask in (truth, outline)), apart


def margins() -> None:
    print(f"\n{'margin':34}spicules in  notches out  concavity (true)      r  median gap, mm")
    spiculated = simulated_cases(40, spiculation=1)
    for title, cases, outlines in (
        ("BrEaST", real_cases(), real_outlines()),
        ("simulated, spiculated", spiculated, outline_all(spiculated, out_of_fold=False)),
    ):
        for name, method in outlines.items():
            rows = [margin_detail(case.truth, one.mask) for case, one in zip(cases, method, strict=True)]
            caught, spicules, spared, notches, true, found, apart = np.transpose(rows)
            print(
                f"{f'{title}, {name}':34}{caught.sum() / spicules.sum():11.0%}"
                f"{spared.sum() / notches.sum():13.0%}"
                f"{found.mean():10.3f} ({true.mean():.3f}){np.corrcoef(true, found)[0, 1]:7.2f}"
                f"{np.median(apart * [case.spacing.depth_mm for case in cases]):16.2f}"
            )


def robustness() -> None:
    print_heading("a proxy for other scanners")
    for title, change in CHANGES.items():
        print_row(title, [change(case._replace(spacing=None)) for case in real_cases()])


def milliseconds(step: Callable[[Scan, Case], object], case: Case) -> float:
    start = time.process_time()
    step(Scan.whole(case.pixels, case.spacing), case)
    return 1000 * (time.process_time() - start)


def cost() -> None:
    def measured(method: Method, scan: Scan, case: Case) -> object:
        return measure(scan, outline_by(method, scan, case.click).mask)

    steps = {
        "horsch": lambda scan, case: horsch.outline_lesion(scan, case.click),
        "horsch and four features": partial(measured, Method.HORSCH),
        "learned, all members": lambda scan, case: learned.outline_lesion(scan, case.click),
        "the same, compared, and features": partial(measured, Method.LEARNED),
    }
    cases = real_cases()[::3]
    large = [zoomed(case, 3000 / case.truth.shape[0], 4000 / case.truth.shape[1]) for case in cases[:5]]
    print(f"\n{'processor time, ms':34}  median    most  4000 × 3000")
    for title, step in steps.items():
        milliseconds(step, cases[0])
        times, slow = ([milliseconds(step, case) for case in group] for group in (cases, large))
        print(f"{title:34}{np.median(times):8.0f}{max(times):8.0f}{np.median(slow):13.0f}")
    size = sum(len(file.read_bytes()) for file in (files("sonocadx.resources") / "models").iterdir())
    print(f"model files: {size / 1e6:.2f} MB")


PARTS = {part.__name__: part for part in (accuracy, doubts, margins, robustness, cost)}

if __name__ == "__main__":
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+", choices=PARTS, default=PARTS)
    with threadpool_limits(1):
        for part in parser.parse_args().only:
            PARTS[part]()
