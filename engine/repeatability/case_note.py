"""What is said under the image of one case of a run."""

from collections.abc import Sequence

from sonocadx.engine.outlining.display import Display
from sonocadx.engine.study.runs import Run
from sonocadx.imaging.features.classic import FEATURE_NAMES
from sonocadx.imaging.features.sets import FEATURES

_MOST_FEATURES = 8


def case_note(run: Run, case: int, displays: Sequence[Display], shown: Display | None) -> str:
    """The features of the view that is shown or, failing that, the means of those in the run."""
    names, in_run = run.table.names, run.table.views_of(case)
    lines, values = ["The mean of its views:"] * (len(in_run) > 1), in_run.mean(axis=0).tolist()
    if shown is None:
        lines = [" ".join(["This case has no images here.", *lines])]
    elif names[: len(FEATURE_NAMES)] == FEATURE_NAMES:
        kept = (one.mark for one in displays if run.settings.keep_flagged or not one.view.flagged)
        same = [list(mark.features) for mark in kept if mark] == in_run[:, : len(FEATURE_NAMES)].tolist()
        lines = [] if same else ["The outlines have changed since this run."]
        values = list(shown.mark.features) if shown.mark else []
    named = (
        f"{FEATURES[name].title if name in FEATURES else name}\u00a0{value:z.2f}"
        for name, value in zip(names[:_MOST_FEATURES], values, strict=False)
    )
    return "\n".join([*lines, " · ".join(named)])
