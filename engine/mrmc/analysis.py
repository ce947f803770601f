"""The comparison of aided with unaided reading takes part in the shared mechanism through this class."""

from collections.abc import Iterable

from sonocadx.engine.core.jobs import Job
from sonocadx.engine.mrmc.run import Settings, analyse
from sonocadx.engine.render.outcome import Input, Outcome
from sonocadx.engine.results.analysis import Options, Source
from sonocadx.engine.results.filed import FiledAnalysis


class AidedReading(FiledAnalysis[Settings, Outcome]):
    kind = "aided"
    title = "Aided reading"
    settings_type = Settings

    def inputs(self, settings: Settings) -> Iterable[Input]:
        return Input.AIDED, Input.PATHOLOGY

    def compute(self, source: Source, settings: Settings, options: Options) -> Job[Outcome]:
        return analyse(source, settings)

    def describe(self, found: Outcome) -> Outcome:
        return found

    def about(self, settings: Settings) -> str:
        return (
            "positive from BI-RADS 4a"
            if settings.threshold is None
            else f"positive from {settings.threshold:g}"
        )


AIDED_READING = AidedReading()
