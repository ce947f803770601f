"""The analyses are registered here, and a project's results of all of them make one list."""

from typing import Any, NamedTuple

from sonocadx.engine.agreement.analysis import AGREEMENT
from sonocadx.engine.comparison.analysis import Comparison
from sonocadx.engine.core.errors import DamagedError, InputError
from sonocadx.engine.core.jobs import Job, Progress
from sonocadx.engine.mrmc.analysis import AIDED_READING
from sonocadx.engine.performance.analysis import PERFORMANCE
from sonocadx.engine.repeatability.analysis import REPEATABILITY
from sonocadx.engine.results.analysis import USUAL, Analysis, Options, Verdict
from sonocadx.engine.results.listing import Listed, list_all, matching
from sonocadx.engine.roc.analysis import ROC
from sonocadx.engine.sample_size.analysis import SAMPLE_SIZE
from sonocadx.engine.sites.analysis import SITES
from sonocadx.engine.storage.project import Project
from sonocadx.engine.validation.analysis import VALIDATION
from sonocadx.engine.variability.analysis import VARIABILITY

_OF_LESIONS: tuple[Analysis[Any, Any], ...] = (
    REPEATABILITY,
    VALIDATION,
    SITES,
    VARIABILITY,
    SAMPLE_SIZE,
    PERFORMANCE,
    AGREEMENT,
    AIDED_READING,
    ROC,
)
COMPARISON = Comparison(_OF_LESIONS)
ANALYSES = (*_OF_LESIONS, COMPARISON)


class Checked(NamedTuple):
    """A stored result has been compared with the project."""

    listed: Listed
    stale: str = ""
    """This says what has changed since it was made."""

    def json(self) -> dict[str, object]:
        listed = self.listed
        return {
            "id": listed.id,
            "kind": listed.analysis.kind,
            "name": listed.name,
            "about": listed.about,
            "author": listed.stamp.author if listed.stamp else None,
            "time": listed.stamp.time if listed.stamp else None,
            "stale": None if listed.problem else bool(self.stale),
            "reason": listed.problem or self.stale or None,
        }


def all_results(project: Project) -> list[Listed]:
    """List every stored result, the newest first."""
    return list_all(project, ANALYSES)


def find_result(project: Project, wanted: str) -> Listed:
    """Find a result by its id or its name. The word 'latest' means the newest."""
    if result := matching(all_results(project), wanted):
        return result
    raise InputError(f"{project.path}: there is no stored result '{wanted}'. 'sonocadx runs' lists them.")


def check_results(project: Project, results: list[Listed]) -> Job[list[Checked]]:
    """Say which of the results are stale, and which rest on a damaged file."""
    checked = []
    for done, result in enumerate(results):
        yield Progress("Comparing with the project", done, len(results))
        try:
            checked.append(Checked(result, (yield from result.analysis.why_stale(project, result.id))))
        except DamagedError as error:
            checked.append(Checked(result._replace(problem=str(error))))
    return checked


def repeat_result(project: Project, wanted: str, options: Options = USUAL) -> Job[Verdict]:
    """Repeat a result. The sentence also says whether it is stale, which would explain a difference."""
    result = find_result(project, wanted)
    verdict = yield from result.analysis.repeat(project, result.id, options)
    stale = yield from result.analysis.why_stale(project, result.id, options)
    return verdict._replace(sentence=f"{verdict.sentence} {stale}".strip())
