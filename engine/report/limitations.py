"""This module states the limitations that follow from the records, which the authors might not know of."""

import re
from collections.abc import Iterator, Sequence

from sonocadx.engine.core.wording import count_of, listed
from sonocadx.engine.report.contents import Contents, Reported, resting_on, sentences

_DESIGN_SET = "BrEaST"
_CAVEAT = re.compile(r"in-sample|not an external validation|too few lesions|alone predicts", re.IGNORECASE)
_FLAGS_MISS = (
    "Views in which calipers or colour flow had been detected were left out. Detection is imperfect, so "
    "some remain: in a model-labelled test it found 87 % of the views with calipers, and images imported "
    "before release 0.2.0 had a much weaker detector. Colour flow that was saved in grey is never found."
)
_FLAGS_KEPT = (
    "Views with calipers or colour flow were kept, and the marks may have affected outlines and scores."
)


def caveats(contents: Contents, result: Reported, notes_too: bool = False) -> list[str]:
    """List what makes a result look better than it may be. These must stay beside its finding."""
    texts = [result.outcome.summary, *(result.outcome.notes if notes_too else ())]
    found = [sentence for text in texts for sentence in sentences(text) if _CAVEAT.search(sentence)]
    if _uses_extended_features(result) and any(
        _DESIGN_SET in credit for credit in _credits(contents, result)
    ):
        found.append(
            f"The extended features were designed on {_DESIGN_SET}, so their results on it are optimistic."
        )
    return found


def limitations(contents: Contents, chosen: Sequence[Reported]) -> Iterator[str]:
    affected: dict[str, list[str]] = {}
    involved = [*chosen, *resting_on(contents, chosen)]
    for result in involved:
        for caveat in dict.fromkeys([*caveats(contents, result, notes_too=True), *_flags(result)]):
            affected.setdefault(caveat, []).append(result.name)
    for caveat, names in affected.items():
        yield f"{caveat} This concerns {listed(names)}."
    if any(map(_uses_extended_features, involved)):
        yield (
            f"The extended features were chosen from some 250 variants while looking at the {_DESIGN_SET} "
            "lesions and their pathology (Pawłowska et al. 2024), and no resampling repeats that choice."
        )
    if len(chosen) > 1 or any(getattr(result.settings, "by", "") for result in chosen):
        yield "No interval or p value is adjusted for the number of analyses and subgroups."
    if others := len(contents.results) + len(contents.damaged) - len(chosen):
        yield f"The project holds {count_of(others, 'further result')}, which the supplement lists."


def _uses_extended_features(result: Reported) -> bool:
    model = result.outcome.document.get("model")
    recipe = model.get("settings", {}) if isinstance(model, dict) else {}
    return "extended" in (recipe.get("feature_set"), getattr(result.settings, "feature_set", ""))


def _credits(contents: Contents, result: Reported) -> Sequence[str]:
    """Give the sources of the lesions that a result scored."""
    if data_set := result.outcome.document.get("data_set"):
        return list(data_set["credits"])
    return () if result.origin.of_table else contents.study.credits


def _flags(result: Reported) -> list[str]:
    kept = getattr(result.settings, "keep_flagged", None)
    model = result.outcome.document.get("model")
    if kept is None or result.origin.of_table or result.outcome.simulated:
        return []
    return [_FLAGS_KEPT if kept or (isinstance(model, dict) and model.get("builtin")) else _FLAGS_MISS]
