"""A training image that was cropped, resized or written on is still recognised, by a tiny copy of it."""

from collections.abc import Sequence
from contextlib import closing
from typing import NamedTuple

from sonocadx.engine.cohort.signatures import matches, signature
from sonocadx.engine.core.jobs import Job, Progress, in_parallel
from sonocadx.engine.core.wording import some
from sonocadx.engine.frozen_model.comparability import view_fingerprints
from sonocadx.engine.frozen_model.model import Model
from sonocadx.engine.frozen_model.saved import SavedModel
from sonocadx.engine.storage.project import Project
from sonocadx.engine.study.records import View
from sonocadx.imaging.scan import Pixels

MOST_SIGNATURES = 30_000
"""More would take a model file past the size that can be read."""


class NearCopy(NamedTuple):
    lesion: str
    training_lesion: str
    fingerprint: str
    """This is the training image's."""
    similarity: float


def training_signatures(project: Project, cases: Sequence[str], n_jobs: int | None) -> Job[dict[str, Pixels]]:
    views = [view for case in cases for view in project.study.views_of[case]][:MOST_SIGNATURES]
    signatures = yield from _signatures(project, views, n_jobs)
    return {view_fingerprints(project, [view])[0]: tiny for view, tiny in zip(views, signatures, strict=True)}


def find_near_copies(
    model: Model, project: Project, views: Sequence[View], n_jobs: int | None
) -> Job[list[NearCopy]]:
    """Search a saved model's training images. The built-in networks recognise their own."""
    if not isinstance(model.base, SavedModel) or not model.base.frozen.signatures:
        return []
    frozen = model.base.frozen
    unknown = [view for view in views if view.fingerprint not in frozen.pixels]
    signatures = yield from _signatures(project, unknown, n_jobs)
    fingerprints = list(frozen.signatures)
    copies: dict[int, NearCopy] = {}
    for match in (yield from matches(signatures, list(frozen.signatures.values()))):
        fingerprint = fingerprints[match.second]
        training_lesion = frozen.table.cases[frozen.pixels[fingerprint]]
        copy = NearCopy(unknown[match.first].lesion, training_lesion, fingerprint, match.similarity)
        copies.setdefault(match.first, copy)  # The best match comes first.
    return list(copies.values())


def near_copy_notes(copies: Sequence[NearCopy]) -> list[str]:
    pairs = list(dict.fromkeys(f"{copy.lesion} (of {copy.training_lesion})" for copy in copies))
    if not pairs:
        return []
    return [
        f"Near-copies of a training image, counted as training lesions: {len(pairs)}, namely {some(pairs)}."
    ]


def _signatures(project: Project, views: Sequence[View], n_jobs: int | None) -> Job[list[Pixels]]:
    signatures = []
    with closing(in_parallel(lambda view: signature(project.scan(view)), views, n_jobs)) as results:
        for tiny in results:
            signatures.append(tiny)
            yield Progress("Reading the pictures", len(signatures), len(views))
    return signatures
