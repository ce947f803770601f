"""The comparison of aided with unaided reading takes part in the shared mechanism through this class."""

from collections.abc import Iterable

from sonocadx.engine.core.jobs import Job, Progress
from sonocadx.engine.mrmc.inputs import Settings
from sonocadx.engine.mrmc.outcome import mrmc_outcome
from sonocadx.engine.mrmc.run import MrmcStudy, analyse
from sonocadx.engine.render.outcome import Input, Outcome
from sonocadx.engine.results.analysis import Options, Source
from sonocadx.engine.results.filed import FiledAnalysis


class AidedReading(FiledAnalysis[Settings, MrmcStudy]):
    kind = "aided"
    title = "Aided reading"
    settings_type = Settings

    def inputs(self, settings: Settings) -> Iterable[Input]:
        return Input.AIDED, Input.PATHOLOGY

    def compute(self, source: Source, settings: Settings, options: Options) -> Job[MrmcStudy]:
        yield Progress("Comparing the readings", 0, 0)
        return analyse(source, settings)

    def describe(self, found: MrmcStudy) -> Outcome:
        return mrmc_outcome(found)

    def about(self, settings: Settings) -> str:
        parts = [
            " against ".join(settings.modalities),
            settings.session and f"session {settings.session}",
            "" if settings.threshold is None else f"positive from {settings.threshold:g}",
        ]
        return " · ".join(filter(None, parts)) or "all readings"


AIDED_READING = AidedReading()
