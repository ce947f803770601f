"""The examined views of a lesion combine into one opinion, or into a reason for giving none."""

from collections.abc import Collection, Sequence
from typing import NamedTuple

import numpy as np

from sonocadx.engine.frozen_model.model import Model
from sonocadx.engine.frozen_model.opinion import Description, Examination, ScoredLesion
from sonocadx.imaging.features.size import Size
from sonocadx.imaging.opinion.descriptors import stated_terms

SIMULATED_MODEL = "the model was trained on simulated lesions, so it says nothing about a real one"


class ExaminedView(NamedTuple):
    number: int
    """Views are counted from 1, those without an outline included."""
    examination: Examination
    size: Size | None
    simulated: bool
    cautions: Sequence[str] = ()


def score_lesion(
    model: Model,
    name: str,
    views: Sequence[ExaminedView],
    fingerprints: Collection[str],
    prevalence: float | None,
) -> ScoredLesion:
    """Leave out the views that cannot be judged. With none left, there is no opinion."""
    judged = [view for view in views if not view.examination.refusal]
    simulated = all(view.simulated for view in views)
    opinion, refusal = None, ""
    if judged:
        opinion = model.opinion([view.examination for view in judged], fingerprints, prevalence)
    else:
        refusal = views[0].examination.refusal
    if opinion and model.facts.simulated and not simulated:
        # A picture that was exported from a simulated study has lost its mark, but the model knows it.
        simulated = bool(opinion.scores.seen) and model.base.facts.simulated
        if not simulated:
            opinion, refusal = None, SIMULATED_MODEL
    sizes = [view.size for view in judged if view.size]
    return ScoredLesion(
        name=name,
        views=len(judged or views),
        simulated=simulated,
        opinion=opinion,
        refusal=refusal,
        descriptors=_described(judged) if opinion else {},
        size=max(sizes, key=lambda size: size.longest_mm, default=None),
        cautions=_cautions(views) if judged else [],
    )


def _described(views: Sequence[ExaminedView]) -> dict[str, Description]:
    """Average each term's probability over the views, and then choose."""
    chances = [view.examination.networks.descriptors for view in views if view.examination.networks]
    if not chances:
        return {}
    described = {}
    for descriptor, terms in chances[0].items():
        means = {term: float(np.mean([view[descriptor][term] for view in chances])) for term in terms}
        chosen, probability = stated_terms(descriptor, means)
        described[descriptor] = Description(sorted(chosen, key=means.__getitem__, reverse=True), probability)
    return described


def _cautions(views: Sequence[ExaminedView]) -> list[str]:
    alone = [view.number for view in views] == [1]
    cautions = []
    for view in views:
        title = "The image" if alone else f"View {view.number}"
        if view.examination.refusal:
            cautions.append(f"{title} was left out: {view.examination.refusal}.")
        elif view.cautions:
            cautions.append(f"{title}: {'; '.join(view.cautions)}.")
    return cautions
