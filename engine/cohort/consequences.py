"""This says beforehand what an edit of the case table does to an observer study and to readers' answers."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Set
from typing import NamedTuple

from sonocadx.engine.core.wording import count_of, some
from sonocadx.engine.storage.observer_files import read_protocol, read_sessions
from sonocadx.engine.storage.project import Project
from sonocadx.engine.study.observer import Case
from sonocadx.engine.study.records import Study, Truth

_AMEND = "in sessions that have begun, and in later ones until you amend the design"


class StudyCases(NamedTuple):
    shown: set[Case]
    """These are the cases of the observer study, teaching cases included."""
    teaching: set[Case]
    answers: Counter[Case]
    """This says how many answers each case has, in sessions or from imported sheets."""
    every: set[Case]
    """These include the cases from before an amendment, which a reader elsewhere may still answer."""
    packages: int


def study_cases(project: Project) -> StudyCases:
    protocol = read_protocol(project)
    answers = Counter(session.cases[place] for session in read_sessions(project) for place in session.latest)
    if protocol is None:
        return StudyCases(set(), set(), answers, set(answers), 0)
    designs, teaching = [version.design for version in protocol.versions], set(protocol.design.teaching)
    every = {case for design in designs for case in (*design.cases, *design.teaching)} | set(answers)
    return StudyCases({*protocol.design.cases, *teaching}, teaching, answers, every, len(protocol.packages))


def reading_consequences(
    project: Project, after: Study, truth: Mapping[str, Truth], touched: Set[str]
) -> list[str]:
    """Compare the project with how it would be, for the lesions that the edit touches."""
    before, cases = project.study, study_cases(project)
    concerned = sorted(case for case in cases.every if before.lesion_of_case.get(case[0]) in touched)
    lesions_by_effect: dict[str, dict[str, int]] = {}
    first_case_of: dict[str, Case] = {}
    for case in concerned:
        name, new_name = before.lesion_of_case[case[0]], after.lesion_of_case.get(case[0])
        first = first_case_of.setdefault(new_name, case) if new_name else case
        effects = list(_effects(case, cases, project, after, truth))
        if cases.answers[case] and before.lesion_of_case[first[0]] != name and cases.answers[first]:
            effects = [
                "The {answers} for {lesions} will be kept but no longer analysed: a lesion has one set."
            ]
        for effect in effects:
            counts = lesions_by_effect.setdefault(effect, {})
            counts[name] = counts.get(name, 0) + cases.answers[case]
    sentences = [
        effect.format(lesions=some(list(counts)), answers=_answers(sum(counts.values())))
        for effect, counts in lesions_by_effect.items()
    ]
    if cases.packages and _loses_images(cases.every.intersection(concerned), before, after):
        sentences.append("A package that was written for a reader still holds the image, and still shows it.")
    return sentences


def _effects(
    case: Case, cases: StudyCases, project: Project, after: Study, truth: Mapping[str, Truth]
) -> Iterator[str]:
    """Yield sentences with places for the lesions' names and the number of their answers."""
    before, shown, answered = project.study, case in cases.shown, cases.answers[case] > 0
    name, new_name = before.lesion_of_case[case[0]], after.lesion_of_case.get(case[0])
    if new_name is None or not any(view in after.view_by_id for view in case):
        if shown:
            yield f"Readers will find no image for {{lesions}} {_AMEND}."
        if new_name is None:
            if answered:
                yield "The {answers} for {lesions} will be kept but no longer analysed."
            return
    elif shown and _loses_images([case], before, after):
        yield "Readers will see {lesions} without that image from now on, unlike in any earlier session."
    elif shown and _view_ids(before, name) != _view_ids(after, new_name):
        yield "Readers go on seeing {lesions} with the same views, so that sessions can be compared."
    if answered and new_name != name:
        yield (
            "The {answers} for {lesions} will belong to "
            + new_name.replace("{", "{{").replace("}", "}}")
            + "."
        )
    elif answered and _view_ids(before, name) != _view_ids(after, new_name):
        yield "{lesions} will keep the {answers}, given on the views as they were."
    was_excluded, is_excluded = name in before.excluded, new_name in after.excluded
    if answered and was_excluded != is_excluded:
        state = "be kept but no longer analysed" if is_excluded else "be analysed again"
        yield f"The {{answers}} for {{lesions}} will {state}."
    if shown and is_excluded and not was_excluded:
        yield f"Readers are still shown {{lesions}} {_AMEND}."
    if project.truth_of(name).pathology != truth.get(new_name, Truth()).pathology:
        if case in cases.teaching:
            yield "Teaching has shown readers the old pathology of {lesions}, and will show the new one."
        elif answered:
            yield "The {answers} for {lesions} will be judged against the new pathology."


def _answers(count: int) -> str:
    return "reader's answer" if count == 1 else count_of(count, "answer")


def _view_ids(study: Study, lesion: str) -> list[int]:
    return [view.id for view in study.views_of[lesion]]


def _loses_images(cases: Iterable[Case], before: Study, after: Study) -> bool:
    return any(view in before.view_by_id and view not in after.view_by_id for case in cases for view in case)
