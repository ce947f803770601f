"""This module states the limitations that follow from the records, which the authors might not know of."""

from collections.abc import Iterator, Mapping, Sequence

from sonocadx.engine.cohort.variables import BIRADS
from sonocadx.engine.core.wording import count_of, listed, uncapitalised
from sonocadx.engine.report.contents import Contents, Reported, resting_on
from sonocadx.engine.results.caveats import caveats_in
from sonocadx.engine.results.labels import is_numbered

_DESIGN_SET = "BrEaST"
_DESIGNED_ON_IT = (
    f"The extended features were designed on {_DESIGN_SET}, so their results on it are optimistic."
)
_CLINICAL_CATEGORY = (
    "The radiologists' category came with the data. They may have seen more than these images, and their "
    "category may have decided which lesions were verified, so the comparison with it is not like for like."
)
_FLAGS_MISS = (
    "Views in which calipers or colour flow had been detected were left out. Detection is imperfect, so "
    "some remain: in a model-labelled test it found 87 % of the views with calipers, and images imported "
    "before release 0.2.0 had a much weaker detector. Colour flow that was saved in grey is never found."
)
_FLAGS_KEPT = "Any views with calipers were kept, and the marks may have affected outlines and scores."


def warnings(contents: Contents, results: Sequence[Reported], said: Sequence[str]) -> list[str]:
    """Say which findings look better than they may be, unless the text has `said` so already."""
    each = {
        result: [
            caveat
            for caveat in (*caveats_in([result.outcome.summary]), *_design(contents, result))
            if not any(caveat in text for text in said)
        ]
        for result in results
    }
    return [f"For {whose}, {uncapitalised(caveat)}" for caveat, whose in _concerned(each).items()]


def limitations(contents: Contents, chosen: Sequence[Reported]) -> Iterator[str]:
    involved = [*chosen, *resting_on(contents, chosen)]
    each = {
        result: [
            *caveats_in([result.outcome.summary, *result.outcome.notes]),
            *_design(contents, result),
            *_flags(result),
        ]
        for result in involved
        if not result.topic.of_results
    }
    for caveat, whose in _concerned(each).items():
        yield f"{caveat} This concerns {whose}."
    unscaled = sum(not view.has_scale for view in contents.study.views)
    if unscaled and any(result.topic.of_a_model and not result.origin.of_table for result in involved):
        yield (
            f"No scale came with {count_of(unscaled, 'view')} of {contents.name}, so features that depend on "
            "size may not mean the same there as in scans with a scale."
        )
    comparisons = (result.settings for result in chosen if result.topic.of_results)
    if any(BIRADS in (settings.first, settings.second) for settings in comparisons):
        yield _CLINICAL_CATEGORY
    if any(map(_uses_extended_features, involved)):
        yield (
            f"The extended features were chosen from some 250 variants while looking at the {_DESIGN_SET} "
            "lesions and their pathology (Pawłowska et al. 2024), and no resampling repeats that choice."
        )
    if len(chosen) > 1 or any(getattr(result.settings, "by", "") for result in chosen):
        yield "No interval or p value is adjusted for the number of analyses and subgroups."
    if others := len(contents.results) + len(contents.damaged) - len(chosen):
        yield f"The project holds {count_of(others, 'further result')}, which the supplement lists."


def _concerned(caveats: Mapping[Reported, Sequence[str]]) -> dict[str, str]:
    """Name the results that each caveat concerns: by what they are, if they are few."""

    def called(result: Reported) -> str:
        alike = sum(other.what == result.what for other in caveats)
        says_enough = alike == 1 and "data_set" in result.outcome.document and is_numbered(result.name)
        return result.what if says_enough else result.full_name

    affected: dict[str, list[Reported]] = {}
    for result, own in caveats.items():
        every = f": {result.intake.analysed if result.intake else 0:,} of the lesions"
        for caveat in dict.fromkeys(own):  # Without a count, one sentence serves several results.
            affected.setdefault(caveat.replace(every, ": the lesions"), []).append(result)
    return {
        caveat: listed([result.name if len(results) > 2 else called(result) for result in results])
        for caveat, results in affected.items()
    }


def _design(contents: Contents, result: Reported) -> list[str]:
    on_design_set = _DESIGN_SET in " ".join(_credits(contents, result))
    return [_DESIGNED_ON_IT] if on_design_set and _uses_extended_features(result) else []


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
