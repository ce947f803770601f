"""A side of a comparison is one model's scores in a stored result, or a variable of the lesions."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from sonocadx.engine.cohort.variables import BIRADS, TITLES, Variable, known_name, variable, variable_names
from sonocadx.engine.core.errors import InputError
from sonocadx.engine.core.wording import count_of, some, uncapitalised
from sonocadx.engine.render.outcome import Scores
from sonocadx.engine.results.analysis import Analysis
from sonocadx.engine.results.caveats import caveats_in
from sonocadx.engine.results.labels import is_numbered
from sonocadx.engine.results.listing import Listed, list_all, matching
from sonocadx.engine.storage.project import Project
from sonocadx.engine.study.records import Pathology
from sonocadx.engine.study.runs import CLASSIFIERS
from sonocadx.engine.tables.categories import RANKS, parse_category

Analyses = Sequence[Analysis[Any, Any]]


class Side(NamedTuple):
    reference: str
    """This finds the side again, whatever its result is renamed to."""
    name: str
    scores: Scores
    simulated: bool
    result: Listed | None = None
    notes: Sequence[str] = ()
    model: str = ""
    """This names the model or reader without its result."""
    data_set: str = ""
    """This names the lesions' data set, if they are not the project's."""


def find_sides(project: Project, analyses: Analyses, first: str, second: str) -> tuple[Side, Side]:
    """A variable is looked up among the lesions of the other side, which may be another hospital's."""
    results = list_all(project, analyses)
    left, right = (_stored_side(project, results, wanted) for wanted in (first, second))
    sides = left or _variable_side(project, first, right), right or _variable_side(project, second, left)
    if sides[0].reference == sides[1].reference:
        raise InputError(f"Both sides are {sides[0].name}. Choose two that differ.")
    return sides


def sides_of(project: Project, result: Listed) -> list[Side]:
    """Give a side for each model or reader that a stored result scored the lesions with."""
    outcome = result.analysis.open(project, result.id).outcome
    # A name that the user gave is enough, if the result has only one model.
    named = len(outcome.scores) == 1 and not is_numbered(result.name)
    data_set = outcome.document.get("data_set", {})
    caveats = caveats_in([outcome.summary, *outcome.notes])
    models = [result.analysis.model_label(outcome, scores) for scores in outcome.scores]
    return [
        Side(
            reference=f"{result.id}:{scores.name}",
            name=result.name if named else f"{result.name} ({model})",
            scores=scores,
            simulated=outcome.simulated,
            result=result,
            notes=[f"{result.name}: {uncapitalised(caveat)}" for caveat in caveats],
            model=model,
            data_set=data_set["name"] if data_set.get("outside") else "",
        )
        for scores, model in zip(outcome.scores, models, strict=True)
    ]


def _stored_side(project: Project, results: list[Listed], wanted: str) -> Side | None:
    # A result's name and a model's may each hold a colon.
    for cut in [len(wanted), *(place for place, letter in enumerate(wanted) if letter == ":")]:
        if result := matching(results, wanted[:cut]):
            return _chosen_model(result, sides_of(project, result), wanted[cut + 1 :].strip())
    return None


def _chosen_model(result: Listed, sides: list[Side], model: str) -> Side:
    if not sides:
        raise InputError(f"'{result.name}' holds no score for each lesion, so it cannot be compared.")
    models = [side.scores.name for side in sides]
    if not model:
        return sides[0]
    spellings = {model.casefold(), CLASSIFIERS.get(model.casefold(), model).casefold()}
    for side in sides:
        if side.scores.name.casefold() in spellings:
            return side
    raise InputError(f"'{result.name}' has no scores of '{model}'. It has: {some(models, 12)}.")


def outside_variables(scores: Scores) -> dict[str, Variable]:
    """Give the variables that came with scores of lesions that are not the project's own."""
    return {
        name: Variable.of(name, dict(zip(scores.cases, values, strict=True)))
        for name, values in scores.variables.items()
    }


def _variable_side(project: Project, wanted: str, other: Side | None) -> Side:
    outside = outside_variables(other.scores) if other else {}
    names = list(outside) or variable_names(project)
    name = known_name(wanted, names)
    if other and name is None and (usual := known_name(wanted, list(TITLES))):
        raise InputError(_no_values(usual, other.name))
    if name is None:
        raise InputError(
            f"{project.path}: '{wanted}' is neither a stored result ('sonocadx runs' lists them) "
            f"nor a variable ({', '.join(names)})."
        )
    if other and outside:
        found, lesions = outside[name], other.scores
        truth = dict(zip(lesions.cases, lesions.malignant, strict=True))
        patients = dict(zip(lesions.cases, lesions.patients, strict=True))
    else:
        found, truth = variable(project, name), known_pathology(project)
        patients = {case: lesion.patient for case, lesion in project.study.lesions.items()}
    values, notes = _ranks(found) if name == BIRADS else (_numbers(found), [])
    cases = [case for case in truth if case in values]
    if not cases:
        raise InputError(_no_values(name, other.name if other and outside else ""))
    title = "Radiologists' BI-RADS" if name == BIRADS else found.title
    scores = Scores(
        name=title,
        cases=cases,
        patients=[patients[case] for case in cases],
        malignant=[truth[case] for case in cases],
        values=[values[case] for case in cases],
        threshold=RANKS["4"] if name == BIRADS else None,
    )
    simulated = other.simulated if other and outside else project.study.simulated
    return Side(name, title, scores, simulated, notes=notes, model=title)


def _no_values(name: str, outside_result: str) -> str:
    whose = f"the lesions of {outside_result}" if outside_result else "the project's lesions"
    if name != BIRADS:
        return f"None of {whose} has a value of '{name}', so there is nothing to compare with."
    return (
        f"None of {whose} has a radiologist's BI-RADS category from 1 to 5. Import a table with a BI-RADS "
        "column, or enter them in the case table. To compare with those who read the lesions here, choose a "
        "result of Readers' performance."
    )


def known_pathology(project: Project) -> dict[str, bool]:
    """Say of each benign or malignant lesion whether it is malignant."""
    pathology = {case: project.truth_of(case).pathology for case in project.study.lesions}
    known = Pathology.BENIGN, Pathology.MALIGNANT
    return {case: found is Pathology.MALIGNANT for case, found in pathology.items() if found in known}


def _numbers(found: Variable) -> Mapping[str, float]:
    if not found.numeric:
        raise InputError(f"The variable '{found.name}' is not a number, so it cannot rank the lesions.")
    return {case: float(value) for case, value in found.values.items()}


def _ranks(found: Variable) -> tuple[Mapping[str, float], list[str]]:
    categories = {case: parse_category(str(value)) for case, value in found.values.items()}
    assessed = {case: category for case, category in categories.items() if category and category in RANKS}
    notes = []
    if unranked := len(categories) - len(assessed):
        notes.append(f"The category of {count_of(unranked, 'lesion')} is 0, 6 or none that ranks.")
    used = set(assessed.values())
    if "4" in used and used & {"4a", "4b", "4c"}:
        assessed = {case: category[0] for case, category in assessed.items()}
        notes.append("Categories 4a, 4b and 4c were merged to 4, since an undivided 4 is used too.")
    return {case: RANKS[category] for case, category in assessed.items()}, notes
