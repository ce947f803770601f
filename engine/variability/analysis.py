"""The sources of variability take part in the shared mechanism through this class."""

from collections.abc import Iterable

from sonocadx.engine.core.errors import InputError
from sonocadx.engine.core.jobs import Job
from sonocadx.engine.render.outcome import Input, Outcome
from sonocadx.engine.repeatability.analysis import features_in_words
from sonocadx.engine.results.analysis import Options, Rows, Source
from sonocadx.engine.results.filed import FiledAnalysis
from sonocadx.engine.storage.project import Project
from sonocadx.engine.study.runs import classifier_title
from sonocadx.engine.variability import figures, tables
from sonocadx.engine.variability.json import variability_document
from sonocadx.engine.variability.results import Sources
from sonocadx.engine.variability.settings import Settings


class Variability(FiledAnalysis[Settings, Sources]):
    kind = "variability"
    title = "Sources of variability"
    compiled = True
    settings_type = Settings

    def inputs(self, settings: Settings) -> Iterable[Input]:
        return Input.OUTLINES, Input.PATHOLOGY, Input.READINGS, Input.AIDED

    def compute(self, source: Source, settings: Settings, options: Options) -> Job[Sources]:
        from sonocadx.engine.variability.run import find_sources

        if not isinstance(source, Project):
            raise InputError(
                f"{source}: this is not a project. Clicks can be repeated only on a project's images."
            )
        return find_sources(source, settings, options.n_jobs)

    def describe(self, found: Sources) -> Outcome:
        document = variability_document(found)
        return Outcome(
            title=self.title,
            summary=tables.finding(found),
            methods=tables.methods(found),
            tables=tables.all_tables(found, document),
            charts=figures.all_charts(found),
            document=document,
            simulated=found.table.simulated,
            notes=tables.notes(found),
        )

    def case_rows(self, outcome: Outcome) -> Rows:
        plain = "case", "label", "mean", "sigma", "dice"
        return [
            {key: lesion[key] for key in plain} | lesion["variance"] for lesion in outcome.document["lesions"]
        ]

    def about(self, settings: Settings) -> str:
        clicks = f"clicks moved by {settings.jitter_mm:g} mm" if settings.jitter_mm else "the readers' clicks"
        return (
            f"{features_in_words(settings.feature_set)} · {classifier_title(settings.classifier)} · {clicks}"
        )


VARIABILITY = Variability()
