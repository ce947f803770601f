"""Computes the opinion's calibration and accuracy from its answers, for the model card and the benchmark."""

from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
from one_click_runs import Answers, ask, outlines_of, views_of
from public_scans import BREAST_USG, BUS_BRA, PublicView
from sklearn.metrics import cohen_kappa_score, roc_auc_score

from sonocadx.imaging.geometry import bounding_box
from sonocadx.imaging.opinion.descriptors import stated_terms, term_chances
from sonocadx.imaging.opinion.members import members_without
from sonocadx.imaging.opinion.targets import MALIGNANT
from sonocadx.imaging.segmentation.sampling import Floats

SENSITIVITY = 0.94
"""The threshold aims above 90 %, since sensitivity may fall at another hospital."""


class Scores(NamedTuple):
    """These are the ensemble's outputs before calibration, with the pathology."""

    outputs: Floats
    malignant: np.ndarray

    @property
    def auc(self) -> float:
        return float(roc_auc_score(self.malignant, self.outputs))

    def threshold(self, sensitivity: float = SENSITIVITY) -> float:
        return float(np.quantile(self.outputs[self.malignant], 1 - sensitivity, method="lower"))

    def sensitivity(self, threshold: float) -> float:
        return float(np.mean(self.outputs[self.malignant] >= threshold))

    def specificity(self, threshold: float) -> float:
        return float(np.mean(self.outputs[~self.malignant] < threshold))


def by_view(views: Sequence[PublicView], answers: Sequence[Answers]) -> Scores:
    outputs = [answer.log_odds[:, MALIGNANT].mean() for answer in answers]
    return Scores(np.array(outputs), np.array([view.malignant for view in views]))


def by_lesion(views: Sequence[PublicView], answers: Sequence[Answers]) -> Scores:
    lesions = defaultdict(list)
    for view, output in zip(views, by_view(views, answers).outputs, strict=True):
        lesions[view.data_set, view.patient, view.malignant].append(output)
    malignant = [malignant for _, _, malignant in lesions]
    return Scores(np.array([np.mean(outputs) for outputs in lesions.values()]), np.array(malignant))


def outside_answers(folder: Path) -> tuple[list[Answers], float]:
    """Returns what an ensemble trained on BUS-BRA alone says of BrEaST, and its threshold from BUS-BRA."""
    members = range(len(list(folder.glob("opinion-member-*.onnx"))))
    own, outside = (
        list(zip(views_of(name), outlines_of(name), strict=True)) for name in (BUS_BRA, BREAST_USG)
    )
    cancers = [(view, outline) for view, outline in own if view.malignant]
    unseen = [
        ask(view, outline.mask, sorted(set(members_without(view.patient)) & set(members)), folder)
        for view, outline in cancers
    ]
    threshold = by_view([view for view, _ in cancers], unseen).threshold()
    return [ask(view, outline.mask, members, folder) for view, outline in outside], threshold


def radiologists_terms(view: PublicView, descriptor: str) -> tuple[str, ...]:
    """BrEaST records no orientation, so it is read from the radiologist's outline."""
    if descriptor != "orientation":
        return view.descriptors[descriptor]
    box = bounding_box(view.truth)
    return ("not parallel",) if box.bottom - box.top > box.right - box.left else ("parallel",)


def chances_of(answers: Sequence[Answers], descriptor: str, slope: float) -> list[dict[str, float]]:
    return [
        term_chances(descriptor, answer.log_odds.mean(axis=0), answer.depth_to_width, slope)
        for answer in answers
    ]


def kappa_of(
    views: Sequence[PublicView], chances: Sequence[dict[str, float]], descriptor: str
) -> tuple[float, float, float]:
    """Returns Cohen's κ and its 95 % bootstrap interval. Margins agree when all their terms do."""
    theirs = np.array(["&".join(sorted(radiologists_terms(view, descriptor))) for view in views])
    ours = np.array(["&".join(sorted(stated_terms(descriptor, terms)[0])) for terms in chances])
    draws = np.random.default_rng(0).integers(len(views), size=(400, len(views)))
    low, high = np.percentile([cohen_kappa_score(theirs[draw], ours[draw]) for draw in draws], [2.5, 97.5])
    return float(cohen_kappa_score(theirs, ours)), float(low), float(high)
