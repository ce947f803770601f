"""This module counts the lesions that each result took and left out, and makes the flow diagram of that."""

from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from typing import Any

from sonocadx.engine.cohort.selection import select
from sonocadx.engine.core.wording import listed as joined
from sonocadx.engine.report.blocks import Arm, Flow, Step
from sonocadx.engine.report.contents import Contents, Intake, Origin, Reported, by_analysis, topic_of
from sonocadx.engine.report.readers import why_unread
from sonocadx.engine.results.analysis import Result
from sonocadx.engine.results.listing import Listed
from sonocadx.engine.storage.project import Project
from sonocadx.engine.study.features import LEFT_OUT
from sonocadx.engine.study.records import Pathology, exclusion


def intake_of(project: Project, listed: Listed, result: Result[Any, Any], origin: Origin) -> Intake | None:
    """Read the counts from the result's JSON keys. If it gave no reasons, they come from the project."""
    topic, outcome, document = topic_of(listed), result.outcome, result.outcome.document
    if topic.of_results:
        return None
    cases = {row["case"] for row in listed.analysis.case_rows(outcome)} if "data_set" not in document else ()
    stated = [count for key in ("lesions", "cases") if isinstance(count := document.get(key), int)]
    analysed = stated[0] if stated else len(cases)
    if not analysed:
        return None
    data_set = outside_name(result.settings, document)
    own = not (data_set or origin.of_table)
    malignant = document.get("malignant")
    if malignant is None and outcome.scores and len(outcome.scores[0].cases) == analysed:
        malignant = sum(outcome.scores[0].malignant)
    left_out = {entry["reason"]: entry["cases"] for entry in document.get("left_out", ())}
    if own and len(cases) == analysed and project.study.lesions.keys() >= set(cases):
        if malignant is None:
            malignant = sum(project.truth_of(case).pathology is Pathology.MALIGNANT for case in cases)
        if "left_out" not in document:
            left_out = _reasons_now(project, cases, getattr(result.settings, "where", ""), topic.of_readers)
    name = project.path.resolve().stem if own else data_set or "A table"
    return Intake(name, analysed, malignant, left_out)


def outside_name(settings: object, document: Mapping[str, Any]) -> str:
    """Name the data set of a result whose lesions are not the project's. Otherwise the name is empty."""
    if data_set := document.get("data_set"):
        return data_set["name"] if data_set["outside"] else ""
    # Release 0.1.0 stored only the other project's path, whose folders may name a person.
    return "Another study" if getattr(settings, "cohort", "") else ""


def _reasons_now(project: Project, cases: Collection[str], where: str, of_readers: bool) -> dict[str, int]:
    try:
        reasons = dict(select(project, where).left_out)
    except ValueError:  # The filter's variable is gone, and the result is marked stale.
        reasons = {}
    others = [name for name in project.study.lesions if name not in cases]
    if of_readers:
        reasons = why_unread(project, others) | reasons
    return Counter(
        reasons.get(name) or LEFT_OUT.get(project.truth_of(name).pathology, "not scored") for name in others
    )


def flow_diagram(contents: Contents, chosen: Sequence[Reported]) -> Flow | None:
    """Draw an arm for each data set, and a further one wherever its analyses took different lesions."""
    takers: dict[str, tuple[Intake, list[Reported]]] = {}
    for result in chosen:
        if intake := result.intake:
            key = repr((intake.data_set, intake.analysed, sorted(intake.left_out.items())))
            takers.setdefault(key, (intake, []))[1].append(result)
    arms = [_arm(intake, _whose(results, chosen)) for intake, results in takers.values()]
    if contents.truth and all(intake.data_set != contents.name for intake, _ in takers.values()):
        arms.insert(0, _arm(_project_intake(contents), ""))
    caption = "Counts are of lesions. Files that the import passed over are not counted."
    return Flow("Lesions included and left out", caption, arms) if arms else None


def _whose(results: Sequence[Reported], chosen: Sequence[Reported]) -> str:
    """Name an analysis where all its results are meant, and else the results."""
    names = []
    for group in by_analysis(chosen):
        among = [result.name for result in group if result in results]
        names += [group[0].listed.analysis.title.lower()] if len(among) == len(group) else among
    return joined(names)


def _project_intake(contents: Contents) -> Intake:
    excluded = contents.study.excluded
    kept = [truth.pathology for name, truth in contents.truth.items() if name not in excluded]
    left_out = Counter(map(exclusion, excluded.values()))
    left_out.update(LEFT_OUT[pathology] for pathology in kept if pathology in LEFT_OUT)
    analysed = len(contents.truth) - left_out.total()
    return Intake(contents.name, analysed, kept.count(Pathology.MALIGNANT), left_out)


def _arm(intake: Intake, whose: str) -> Arm:
    total = intake.analysed + sum(intake.left_out.values())
    reasons = [f"{why[0].upper()}{why[1:]}: {count:,}" for why, count in intake.left_out.items() if count]
    taken = f"{'Analysed' if whose else 'Benign or malignant'}\nn = {intake.analysed:,}"
    if intake.malignant is not None:
        taken += f"\n{intake.malignant:,} malignant"
    steps = [Step(f"In the data set\nn = {total:,}", reasons), Step(taken)]
    return Arm(f"{intake.data_set}: {whose}" if whose else intake.data_set, steps)
