"""The comparison takes part in the shared mechanism through this class."""

from collections.abc import Iterable, Mapping
from dataclasses import replace

from sonocadx.engine.comparison import figures, tables
from sonocadx.engine.comparison.json import comparison_document
from sonocadx.engine.comparison.results import Compared
from sonocadx.engine.comparison.run import compare
from sonocadx.engine.comparison.settings import Settings
from sonocadx.engine.comparison.sides import Analyses, find_sides
from sonocadx.engine.comparison.together import comparisons_together
from sonocadx.engine.core.errors import InputError
from sonocadx.engine.core.jobs import Job, Progress
from sonocadx.engine.render.citations import cited_in
from sonocadx.engine.render.outcome import Input, Outcome
from sonocadx.engine.results.analysis import USUAL, Options, Result, Rows, Source
from sonocadx.engine.results.filed import FiledAnalysis
from sonocadx.engine.storage.project import Project


class Comparison(FiledAnalysis[Settings, Compared]):
    kind = "comparison"
    title = "Comparison"
    compiled = True
    settings_type = Settings

    def __init__(self, analyses: Analyses) -> None:
        """It can compare the results of any of these analyses that score each lesion."""
        self.analyses = analyses

    def inputs(self, settings: Settings) -> Iterable[Input]:
        """Stored scores never change, so a result from before a correction can be set against one after."""
        return [Input.PATHOLOGY] if settings.own_lesions else []

    def variables(self, settings: Settings) -> list[str]:
        return [*super().variables(settings), settings.first, settings.second]

    def run(
        self, source: Source, settings: Settings, options: Options = USUAL
    ) -> Job[Result[Settings, Compared]]:
        """The sides are recorded by id, so that Repeat finds them after a renaming or a later run."""
        yield Progress("Opening the results", 0, 0)
        first, second = find_sides(_project(source), self.analyses, settings.first, settings.second)
        settings = replace(
            settings,
            first=first.reference,
            second=second.reference,
            names=(first.name, second.name),
            own_lesions=not (first.scores.variables or second.scores.variables),
        )
        return (yield from super().run(source, settings, options))

    def compute(self, source: Source, settings: Settings, options: Options) -> Job[Compared]:
        project = _project(source)
        yield Progress("Comparing", 0, 0)
        sides = find_sides(project, self.analyses, settings.first, settings.second)
        found = compare(project, *sides, settings)
        notes = list(found.notes)
        for side in sides:
            if side.result and (
                why := (yield from side.result.analysis.why_stale(project, side.result.id, options))
            ):
                notes.append(f"{side.name} is compared as it was stored. {why}")
        return replace(found, notes=notes)

    def describe(self, found: Compared) -> Outcome:
        methods = tables.methods(found)
        return Outcome(
            title=self.title,
            summary=tables.finding(found),
            methods=methods,
            tables=tables.all_tables(found),
            charts=figures.all_charts(found),
            document=comparison_document(found),
            simulated=found.simulated,
            notes=tables.notes(found),
            references=cited_in(methods),
            main_tables=2 if found.breakdown else 1,
            main_charts=2 if found.breakdown else 1,
        )

    def together(self, outcomes: Mapping[str, Outcome]) -> Outcome:
        return comparisons_together(outcomes)

    def about(self, settings: Settings) -> str:
        return " against ".join(settings.names)

    def case_rows(self, outcome: Outcome) -> Rows:
        return list(outcome.document["cases"])


def _project(source: Source) -> Project:
    if not isinstance(source, Project):
        raise InputError(f"{source}: this is not a project. For scores in a table, use 'sonocadx roc'.")
    return source
