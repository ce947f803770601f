"""Turns the members' answers into the probabilities of BI-RADS terms, and those into a statement."""

from collections.abc import Mapping

import numpy as np
from scipy.special import expit, softmax

from sonocadx.imaging.opinion.targets import TARGETS, TERMS
from sonocadx.imaging.segmentation.sampling import Floats

DESCRIPTORS = "shape", "orientation", "margin", "echo_pattern", "posterior"
CIRCUMSCRIBED = "circumscribed"


def term_chances(descriptor: str, answers: Floats, depth_to_width: float, slope: float) -> dict[str, float]:
    """Returns each term's probability, from the log odds of all targets and the outline's proportions.

    They sum to 1, except for the margin: its other terms can be combined, and each has its probability given
    that the margin is not circumscribed. The `slope` makes them as sure as they proved to be.
    """
    if descriptor == "orientation":
        upright = float(expit(slope * np.log(depth_to_width)))
        return {"parallel": 1 - upright, "not parallel": upright}
    terms = TERMS[descriptor]
    logits = slope * answers[[TARGETS.index((descriptor, term)) for term in terms]]
    if descriptor == "margin":
        chances = expit(logits)
        chances[1:] /= max(1 - chances[0], chances[1:].max())
    else:
        chances = softmax(logits)
    return dict(zip(terms, chances.tolist(), strict=True))


def stated_terms(descriptor: str, chances: Mapping[str, float]) -> tuple[tuple[str, ...], float]:
    """Returns what to say, and how likely it is. For a margin, that is whether it is circumscribed."""
    if descriptor != "margin":
        likeliest = max(chances, key=chances.__getitem__)
        return (likeliest,), chances[likeliest]
    if chances[CIRCUMSCRIBED] >= 0.5:
        return (CIRCUMSCRIBED,), chances[CIRCUMSCRIBED]
    others = {term: chance for term, chance in chances.items() if term != CIRCUMSCRIBED}
    least = min(0.5, max(others.values()))
    return tuple(term for term, chance in others.items() if chance >= least), 1 - chances[CIRCUMSCRIBED]
