"""Gives the ensemble's opinion of one view of a lesion. It is for research, not diagnosis."""

from collections.abc import Sequence
from typing import NamedTuple

from scipy.special import logit

from sonocadx.imaging.geometry import Mask
from sonocadx.imaging.opinion.card import read_card
from sonocadx.imaging.opinion.crop import CLOSE, Lesion
from sonocadx.imaging.opinion.descriptors import term_chances
from sonocadx.imaging.opinion.evidence import Evidence
from sonocadx.imaging.opinion.members import MEMBERS, ask_members
from sonocadx.imaging.opinion.refusal import refusal_of
from sonocadx.imaging.opinion.targets import MALIGNANT
from sonocadx.imaging.opinion.training_images import TrainingImage, find_training_image
from sonocadx.imaging.scan import Scan


class ViewOpinion(NamedTuple):
    logits: tuple[float, ...]
    """Each member's log odds of malignancy, at the training prevalence. Their mean is the view's score."""
    members: tuple[int, ...]
    descriptors: dict[str, dict[str, float]]
    """The probability of each term of each descriptor; see `term_chances`."""
    evidence: Evidence
    refusal: str
    """Why the picture cannot be judged, or nothing. With a refusal, the other fields mean nothing."""
    training: TrainingImage | None


def judge_view(scan: Scan, outline: Mask, members: Sequence[int] | None = None) -> ViewOpinion:
    """By default all members are asked or, for a training image, those that never saw its patient.

    Raises ImageError for an outline that is empty or does not fit the scan.
    """
    card, lesion, training = read_card(), Lesion(scan, outline), find_training_image(scan)
    if members is None:
        members = training.members if training else MEMBERS
    maps = ask_members(lesion.patch(CLOSE), members).astype(float)
    log_odds = card.slope * maps[..., MALIGNANT] + card.intercept
    answers = maps.mean(axis=(0, 1, 2))
    return ViewOpinion(
        logits=tuple(log_odds.mean(axis=(1, 2)).tolist()),
        members=tuple(members),
        descriptors={
            descriptor: term_chances(
                descriptor, answers, lesion.depth_to_width, card.descriptor_slopes[descriptor]
            )
            for descriptor in card.kappas
        },
        evidence=Evidence(log_odds.mean(axis=0) - logit(card.prevalence), lesion.square(CLOSE)),
        refusal=refusal_of(scan, lesion),
        training=training,
    )
