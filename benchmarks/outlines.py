"""Measures the accuracy, margin detail, robustness and time of both one-click outlines on the public scans.

The learned outline of a lesion comes from the one member that never saw its patient, unless a row says
otherwise. SONOCADX_DATA names the folder that holds breast-usg and bus-bra (default: ../shared).
"""

import time
from argparse import ArgumentParser
from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import cache, partial

import numpy as np
from one_click_runs import outlines_of, unseen_outline, views_of
from public_scans import BREAST_USG, BUS_BRA, PublicView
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


def with_classical(views: list[PublicView], outlines: Iterable[Segmentation]) -> Outlines:
    classical = [horsch.outline_lesion(view.scan, view.click) for view in views]
    pairs = zip(outlines, classical, strict=True)
    return {"learned": [checked_against(own, other.mask) for own, other in pairs], "horsch": classical}


def by_unseen_member(views: list[PublicView]) -> Outlines:
    return with_classical(views, map(unseen_outline, views))


def by_all_members(views: list[PublicView]) -> Outlines:
    return with_classical(views, (learned.outline_lesion(view.scan, view.click) for view in views))


@cache
def real_outlines(data_set: str) -> Outlines:
    return with_classical(views_of(data_set), outlines_of(data_set))


def simulated_views(count: int, **traits: float) -> list[PublicView]:
    """Returns the first view of the demo study's lesions, which are not among the training scans."""
    views = []
    for number, phantom in enumerate(plan_lesions(0)[:count]):
        scan, truth = render(replace(phantom, **traits), 0)
        view = PublicView(
            data_set="simulated",
            patient=number,
            name=str(number),
            pixels=scan.pixels,
            spacing=scan.panes[0].spacing,
            truth=truth,
            click=centroid(truth),
            malignant=phantom.malignant,
            category="",
        )
        views.append(view)
    return views


def scores_of(views: list[PublicView], outlines: list[Segmentation]) -> np.ndarray:
    return np.array([dice(outline.mask, view.truth) for view, outline in zip(views, outlines, strict=True)])


def print_row(title: str, views: list[PublicView], outlines: Outlines | None = None) -> None:
    line = f"{title:34}"
    for method in (outlines or by_unseen_member(views)).values():
        scores, doubted = scores_of(views, method), np.mean([bool(outline.doubts) for outline in method])
        line += (
            f"{scores.mean():9.3f}{np.median(scores):7.3f}{np.mean(scores < POOR_DICE):7.1%}{doubted:8.1%}"
        )
    print(line, flush=True)


def print_heading(title: str) -> None:
    print(f"\n{title:34}" + "".join(f"{name:>9} median   poor doubted" for name in ("learned", "horsch")))


def accuracy() -> None:
    print_heading(f"mean Dice; poor is under {POOR_DICE}")
    for data_set in BUS_BRA, BREAST_USG:
        views, outlines = views_of(data_set), real_outlines(data_set)
        print_row(f"{data_set}, {len(views)} views", views, outlines)
        for title, malignant in ("benign", False), ("malignant", True):
            kept = [index for index, view in enumerate(views) if view.malignant == malignant]
            part = {name: [method[index] for index in kept] for name, method in outlines.items()}
            print_row(f"  {title}", [views[index] for index in kept], part)
    for share in 0.5, 1:
        clicked = [off_centre(view, share) for view in views_of(BREAST_USG)]
        print_row(f"  click {share} inscribed radius off", clicked)
    demo = simulated_views(40)
    print_row("simulated demo, all members", demo, by_all_members(demo))


def doubts() -> None:
    for name, method in real_outlines(BREAST_USG).items():
        print(f"\n{f'doubt, {name}':46}lesions  mean Dice  poor")
        scores = scores_of(views_of(BREAST_USG), method)
        groups = {
            doubt: [doubt in outline.doubts for outline in method]
            for outline in method
            for doubt in outline.doubts
        }
        groups |= {
            "any": [bool(outline.doubts) for outline in method],
            "none": [not outline.doubts for outline in method],
        }
        for doubt, raised in groups.items():
            some = scores[raised]
            print(f"{doubt:46}{len(some):7}{some.mean():11.3f}{np.sum(some < POOR_DICE):6}")


def margin_detail(truth: Mask, outline: Mask) -> tuple[float, ...]:
    """Returns spicule caught and in all, notch spared and in all, both concavities, and the mean gap."""
    radius = DETAIL * np.sqrt(truth.sum() / np.pi)
    near = bounding_box(truth | outline).slices
    truth, outline = (np.pad(mask[near], int(radius) + 2) for mask in (truth, outline))
    spicules, notches = truth & ~isotropic_opening(truth, radius), isotropic_closing(truth, radius) & ~truth
    counts = [
        mask.sum() / truth.sum() for mask in (spicules & outline, spicules, notches & ~outline, notches)
    ]
    edges = [mask & ~ndimage.binary_erosion(mask) for mask in (truth, outline)]
    apart = np.mean(
        [ndimage.distance_transform_edt(~edge)[other].mean() for edge, other in (edges, edges[::-1])]
    )
    return *counts, *(1 - mask.sum() / convex_hull_image(mask).sum() for mask in (truth, outline)), apart


def margins() -> None:
    print(f"\n{'margin':34}spicules in  notches out  concavity (true)      r  median gap, mm")
    spiculated = simulated_views(40, spiculation=1)
    for title, views, outlines in (
        ("BrEaST", views_of(BREAST_USG), real_outlines(BREAST_USG)),
        ("simulated, spiculated", spiculated, by_all_members(spiculated)),
    ):
        for name, method in outlines.items():
            rows = [
                margin_detail(view.truth, outline.mask) for view, outline in zip(views, method, strict=True)
            ]
            caught, spicules, spared, notches, true, found, apart = np.transpose(rows)
            print(
                f"{f'{title}, {name}':34}{caught.sum() / spicules.sum():11.0%}"
                f"{spared.sum() / notches.sum():13.0%}"
                f"{found.mean():10.3f} ({true.mean():.3f}){np.corrcoef(true, found)[0, 1]:7.2f}"
                f"{np.median(apart * [view.spacing.depth_mm for view in views]):16.2f}"
            )


def robustness() -> None:
    """Every other lesion of BrEaST is changed."""
    print_heading("a proxy for other scanners")
    for title, change in CHANGES.items():
        print_row(title, [change(view._replace(spacing=None)) for view in views_of(BREAST_USG)[::2]])


def milliseconds(step: Callable[[Scan, PublicView], object], view: PublicView) -> float:
    start = time.process_time()
    step(view.scan, view)
    return 1000 * (time.process_time() - start)


def cost() -> None:
    def measured(method: Method, scan: Scan, view: PublicView) -> object:
        return measure(scan, outline_by(method, scan, view.click).mask)

    steps = {
        "horsch": lambda scan, view: horsch.outline_lesion(scan, view.click),
        "horsch and four features": partial(measured, Method.HORSCH),
        "learned, all members": lambda scan, view: learned.outline_lesion(scan, view.click),
        "the same, compared, and features": partial(measured, Method.LEARNED),
    }
    views = views_of(BREAST_USG)[::3]
    large = [zoomed(view, 3000 / view.truth.shape[0], 4000 / view.truth.shape[1]) for view in views[:5]]
    print(f"\n{'processor time, ms':34}  median    most  4000 × 3000")
    for title, step in steps.items():
        milliseconds(step, views[0])
        times, slow = ([milliseconds(step, view) for view in group] for group in (views, large))
        print(f"{title:34}{np.median(times):8.0f}{max(times):8.0f}{np.median(slow):13.0f}")


PARTS = {part.__name__: part for part in (accuracy, doubts, margins, robustness, cost)}

if __name__ == "__main__":
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+", choices=PARTS, default=PARTS)
    with threadpool_limits(1):
        for part in parser.parse_args().only:
            PARTS[part]()
