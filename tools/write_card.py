"""Calibrates the trained opinion, and writes its card and its list of training images to resources/models.

Every figure comes from one click on the public scans, by networks that never saw the patient.
"""

import json
import sys
from argparse import ArgumentParser
from collections.abc import Mapping, Sequence
from dataclasses import asdict
from pathlib import Path

import numpy as np
from scipy.optimize import minimize_scalar
from scipy.special import expit
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import log_loss

from sonocadx.imaging.networks import weights_digest
from sonocadx.imaging.opinion.card import Accuracy, Card
from sonocadx.imaging.opinion.descriptors import DESCRIPTORS
from sonocadx.imaging.opinion.members import MEMBERS, members_without
from sonocadx.imaging.opinion.training_images import picture_hash

ROOT = Path(__file__).parents[1]
sys.path.append(str(ROOT / "benchmarks"))
import opinion_figures as figures  # noqa: E402
from one_click_runs import Answers, answers_of, views_of  # noqa: E402
from public_scans import BREAST_USG, BUS_BRA  # noqa: E402

DATA_SETS = BUS_BRA, BREAST_USG
CREDITS = (
    'BUS-BRA: Gómez-Flores W., Gregorio-Calas M. J. and Pereira W. C. A., "BUS-BRA: A breast ultrasound '
    'dataset for assessing computer-aided diagnosis systems", Medical Physics 51:3110 (2024), '
    "doi:10.1002/mp.16812",
    'BrEaST: Pawłowska A. et al., "Curated benchmark dataset for ultrasound based breast lesion analysis", '
    "Scientific Data 11:148 (2024), doi:10.7937/9WKK-Q141, CC BY 4.0",
)


def accuracy(data_set: str, how: str, answers: Sequence[Answers], threshold: float) -> Accuracy:
    scores = figures.by_lesion(views_of(data_set), answers)
    shares = scores.auc, scores.sensitivity(threshold), scores.specificity(threshold)
    return Accuracy(data_set, how, len(scores.outputs), *(round(share, 3) for share in shares))


def descriptor_slope(descriptor: str) -> float:
    """Returns the slope under which the radiologists' terms are likeliest."""
    views, answers = views_of(BREAST_USG), answers_of(BREAST_USG)

    def surprise(slope: float) -> float:
        chances = figures.chances_of(answers, descriptor, slope)
        # A margin's confidence is that of its first term, circumscribed.
        terms = list(chances[0])[: 1 if descriptor == "margin" else None]
        chosen = [term in figures.radiologists_terms(view, descriptor) for view in views for term in terms]
        return log_loss(chosen, [view_chances[term] for view_chances in chances for term in terms])

    return round(float(minimize_scalar(surprise, bounds=(0.1, 20)).x), 2)


def measure_card(outside: Path) -> Card:
    views = [view for data_set in DATA_SETS for view in views_of(data_set)]
    answers = [answer for data_set in DATA_SETS for answer in answers_of(data_set)]
    # Most lesions are shown in one view, so the threshold is set on single views.
    singles, lesions = figures.by_view(views, answers), figures.by_lesion(views, answers)
    fit = LogisticRegression(C=np.inf).fit(lesions.outputs[:, None], lesions.malignant)
    slope, intercept = round(fit.coef_.item(), 4), round(fit.intercept_.item(), 4)
    threshold, specific = singles.threshold(), np.quantile(singles.outputs[~singles.malignant], 0.9)
    slopes = {descriptor: descriptor_slope(descriptor) for descriptor in DESCRIPTORS}
    kappas = {}
    for descriptor, own_slope in slopes.items():
        chances = figures.chances_of(answers_of(BREAST_USG), descriptor, own_slope)
        kappa, least, _ = figures.kappa_of(views_of(BREAST_USG), chances, descriptor)
        if least > 0:
            kappas[descriptor] = round(kappa, 2)
    return Card(
        digest=weights_digest("opinion"),
        members=len(MEMBERS),
        lesions=len(lesions.outputs),
        malignant=int(lesions.malignant.sum()),
        views=len(views),
        slope=slope,
        intercept=intercept,
        threshold=round(float(expit(slope * threshold + intercept)), 4),
        sensitivity=figures.SENSITIVITY,
        specificity_threshold=round(float(expit(slope * specific + intercept)), 4),
        accuracy=(
            *(
                accuracy(name, "cross-validated by patient", answers_of(name), threshold)
                for name in DATA_SETS
            ),
            accuracy(BREAST_USG, f"trained on {BUS_BRA} alone", *figures.outside_answers(outside)),
        ),
        kappas=kappas,
        descriptor_slopes=slopes,
        credits=CREDITS,
    )


def toml_of(value: object) -> str:
    if isinstance(value, Accuracy):
        return toml_of(value._asdict())
    if isinstance(value, Mapping):
        return "{ " + ", ".join(f"{key} = {toml_of(part)}" for key, part in value.items()) + " }"
    if isinstance(value, tuple):
        return "[\n" + "".join(f"    {toml_of(part)},\n" for part in value) + "]"
    return json.dumps(value, ensure_ascii=False)


def write(name: str, lines: Sequence[str]) -> None:
    text = "\n".join(["# Written by tools/write_card.py.", *lines, ""])
    (ROOT / "resources" / "models" / name).write_text(text, "utf-8")


def write_training_images() -> None:
    lines = ["# Each picture's hash, and the members that never saw its patient."]
    for data_set in DATA_SETS:
        lines.append(f"\n[{data_set}]")
        for view in views_of(data_set):
            lines.append(f"{picture_hash(view.scan.grey):064x} = {list(members_without(view.patient))}")
    write("opinion-training.toml", lines)


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("outside", type=Path, help="the folder WORK/outside of train_opinion.py")
    card = measure_card(parser.parse_args().outside)
    write("opinion-card.toml", [f"{key} = {toml_of(value)}" for key, value in asdict(card).items()])
    write_training_images()


if __name__ == "__main__":
    main()
