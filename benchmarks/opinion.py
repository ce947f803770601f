"""Measures the built-in opinion from one click on the public scans, by networks that never saw the patient.

SONOCADX_DATA names the folder that holds breast-usg, bus-bra and dicom (default: ../shared).
"""

import time
from argparse import ArgumentParser
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import opinion_figures as figures
from one_click_runs import Answers, answers_of, ask, outlines_of, unseen_outline, views_of
from PIL import Image, ImageDraw
from public_scans import BREAST_USG, BUS_BRA, DATA, PublicView
from scan_changes import CHANGES, off_centre
from scipy import ndimage
from scipy.special import expit, logit
from sklearn.metrics import cohen_kappa_score, roc_auc_score
from threadpoolctl import threadpool_limits

from sonocadx.engine.outlining.one_click import outline_by
from sonocadx.engine.study.marks import Method
from sonocadx.imaging.geometry import Point, dice
from sonocadx.imaging.io.read import read_image
from sonocadx.imaging.networks import SHIPPED
from sonocadx.imaging.opinion.card import read_card
from sonocadx.imaging.opinion.crop import Lesion
from sonocadx.imaging.opinion.descriptors import CIRCUMSCRIBED, DESCRIPTORS
from sonocadx.imaging.opinion.members import MEMBERS, members_without
from sonocadx.imaging.opinion.refusal import refusal_of
from sonocadx.imaging.opinion.targets import MALIGNANT
from sonocadx.imaging.opinion.view import judge_view
from sonocadx.imaging.scan import Scan
from sonocadx.imaging.segmentation.learned import outline_lesion

CARD = read_card()
THRESHOLD = (logit(CARD.threshold) - CARD.intercept) / CARD.slope
DATA_SETS = BUS_BRA, BREAST_USG
TRIED_CHANGES = (
    "calipers and text",
    "zoom 0.5",
    "gamma 0.6",
    "gamma 1.6",
    "30 % noise",
    "in a wide black frame",
)
NOT_TRAINED_ON = "JPGLosslessP14SV1_1s_1f_8b", "OBXXXX1A"
TRAINED_ON = "examples_ybr_color", "gdcm-US-ALOKA-16", "GREYSCALE_IMAGE"


def probabilities(views: Sequence[PublicView], answers: Sequence[Answers]) -> np.ndarray:
    return expit(CARD.slope * figures.by_view(views, answers).outputs + CARD.intercept)


def print_scores(title: str, scores: figures.Scores, threshold: float = THRESHOLD) -> None:
    draws = np.random.default_rng(0).integers(len(scores.outputs), size=(300, len(scores.outputs)))
    areas = [roc_auc_score(scores.malignant[draw], scores.outputs[draw]) for draw in draws]
    low, high = np.percentile(areas, [2.5, 97.5])
    print(
        f"{title:40}{len(scores.outputs):6}{scores.auc:7.3f} ({low:.2f}–{high:.2f})"
        f"{scores.sensitivity(threshold):8.1%}{scores.specificity(threshold):8.1%}"
    )


def accuracy() -> None:
    print(
        f"\n{f'cross-validated; threshold {CARD.threshold:.1%}':40} count    AUC (95 %)        sens.   spec."
    )
    for name in DATA_SETS:
        print_scores(f"{name}, by lesion", figures.by_lesion(views_of(name), answers_of(name)))
    views, answers = views_of(BUS_BRA), answers_of(BUS_BRA)
    print_scores(f"{BUS_BRA}, by view", figures.by_view(views, answers))
    for scanner, _ in Counter(view.scanner for view in views).most_common(3):
        pairs = [pair for pair in zip(views, answers, strict=True) if pair[0].scanner == scanner]
        print_scores(f"  {scanner}, by lesion", figures.by_lesion(*zip(*pairs, strict=True)))
    for name in DATA_SETS:
        chances = probabilities(views_of(name), answers_of(name))
        share = np.mean([view.malignant for view in views_of(name)])
        spread = np.mean([answer.log_odds[:, MALIGNANT].var(ddof=1) for answer in answers_of(name)]) ** 0.5
        print(
            f"{name}: mean probability {chances.mean():.1%}, malignant {share:.1%}; "
            f"SD of the members' log odds {CARD.slope * spread:.2f}"
        )


def outside(folder: Path) -> None:
    answers, threshold = figures.outside_answers(folder)
    scores = figures.by_lesion(views_of(BREAST_USG), answers)
    print_scores(f"\n{BREAST_USG}, trained on {BUS_BRA} alone", scores, threshold)


def descriptors() -> None:
    print(f"\nκ against the radiologists of {BREAST_USG} (95 %)")
    views = views_of(BREAST_USG)
    for descriptor in DESCRIPTORS:
        chances = figures.chances_of(answers_of(BREAST_USG), descriptor, CARD.descriptor_slopes[descriptor])
        print(
            "{:28}{:.2f} ({:.2f} to {:.2f})".format(descriptor, *figures.kappa_of(views, chances, descriptor))
        )
        if descriptor == "margin":
            theirs = [CIRCUMSCRIBED in view.descriptors["margin"] for view in views]
            ours = [terms[CIRCUMSCRIBED] >= 0.5 for terms in chances]
            print(f"{'  circumscribed or not':28}{cohen_kappa_score(theirs, ours):.2f}")


def changes() -> None:
    """Every other lesion of BrEaST is changed, and then outlined and judged afresh."""
    views = views_of(BREAST_USG)[::2]
    before = probabilities(views, answers_of(BREAST_USG)[::2])
    print(f"\n{f'{len(views)} lesions':28}mean change  of the mean    AUC  refused")
    tried = {"none": lambda view: view, "click half a radius off": lambda view: off_centre(view, 0.5)}
    for title, change in (tried | {title: CHANGES[title] for title in TRIED_CHANGES}).items():
        changed = (change(view._replace(spacing=None)) for view in views)
        answers = [ask(view, unseen_outline(view).mask, members_without(view.patient)) for view in changed]
        shift = probabilities(views, answers) - before
        print(
            f"{title:28}{np.abs(shift).mean():11.3f}{shift.mean():+13.3f}"
            f"{figures.by_view(views, answers).auc:7.3f}{sum(bool(answer.refusal) for answer in answers):9}",
            flush=True,
        )


def refusals() -> None:
    """The other organs are clicked at nine places, with their scale withheld so that only the gate counts."""
    for name in DATA_SETS:
        refused = sum(bool(answer.refusal) for answer in answers_of(name))
        print(f"{name}: {refused} of {len(views_of(name))} views refused")
    for name in NOT_TRAINED_ON + TRAINED_ON:
        scan = Scan.whole(read_image(DATA / "dicom" / "us" / f"{name}.dcm").scan.pixels)
        shares = 0.3, 0.45, 0.6
        clicks = [Point(down * scan.shape[0], across * scan.shape[1]) for down in shares for across in shares]
        reasons = [refusal_of(scan, Lesion(scan, outline_lesion(scan, click).mask)) for click in clicks]
        seen = "trained on" if name in TRAINED_ON else "never seen"
        print(f"{name}, {seen}: {sum(map(bool, reasons))} of {len(clicks)} clicks refused")


def cost() -> None:
    times = []
    for view in views_of(BREAST_USG)[::12]:
        scan, start, busy = view.scan, time.perf_counter(), time.process_time()
        judge_view(scan, outline_by(Method.LEARNED, scan, view.click).mask, MEMBERS)
        times.append((time.perf_counter() - start, time.process_time() - busy))
    wall, processor = np.median(times[1:], axis=0)
    print(f"\nclick to outline and opinion: {wall:.2f} s, and {processor:.2f} s of processor time (medians)")
    size = sum(len(file.read_bytes()) for file in SHIPPED.iterdir())
    print(f"the first click: {times[0][0]:.2f} s; all model files: {size / 1e6:.1f} MB")


def worst(sheet: Path) -> None:
    """Lists and draws the 30 lesions whose probability lies furthest from their pathology."""
    lesions = {}
    for name in DATA_SETS:
        chances = probabilities(views_of(name), answers_of(name))
        for view, outline, chance in zip(views_of(name), outlines_of(name), chances, strict=True):
            lesions.setdefault((name, view.patient), []).append((view, outline.mask, logit(chance)))
    scored = [(*views[0][:2], expit(np.mean([odds for *_, odds in views]))) for views in lesions.values()]
    scored.sort(key=lambda lesion: -abs(lesion[0].malignant - lesion[2]))
    page = Image.new("RGB", (6 * 330, 5 * 330))
    for place, (view, outline, chance) in enumerate(scored[:30]):
        line = f"{view.name} {chance:.0%}, BI-RADS {view.category}, Dice {dice(outline, view.truth):.2f}"
        print(line, view.histology, "(malignant)" if view.malignant else "(benign)")
        colours = np.dstack([view.pixels] * 3)
        colours[ndimage.binary_dilation(outline) & ~outline] = 255, 200, 0
        tile = Image.fromarray(colours)
        tile.thumbnail((326, 326))
        ImageDraw.Draw(tile).text((2, tile.height - 14), line, "cyan")
        page.paste(tile, (place % 6 * 330, place // 6 * 330))
    page.save(sheet)


PARTS = {part.__name__: part for part in (accuracy, descriptors, changes, refusals, cost)}

if __name__ == "__main__":
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="*", choices=PARTS, default=PARTS)
    parser.add_argument("--outside", type=Path, help="the folder WORK/outside of train_opinion.py")
    parser.add_argument("--worst", type=Path, metavar="SHEET.png", help="draw the 30 worst lesions")
    options = parser.parse_args()
    with threadpool_limits(1):
        for part in options.only:
            PARTS[part]()
        if options.outside:
            outside(options.outside)
        if options.worst:
            worst(options.worst)
