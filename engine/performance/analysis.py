"""The readers' performance takes part in the shared mechanism through this class."""

from collections.abc import Iterable

from sonocadx.engine.core.jobs import Job
from sonocadx.engine.performance.outcome import performance_outcome
from sonocadx.engine.performance.run import PerformanceStudy, study_performance
from sonocadx.engine.performance.settings import Settings
from sonocadx.engine.render.outcome import Input, Outcome
from sonocadx.engine.results.analysis import Options, Source
from sonocadx.engine.results.filed import FiledAnalysis


class ReadersPerformance(FiledAnalysis[Settings, PerformanceStudy]):
    kind = "performance"
    title = "Readers' performance"
    settings_type = Settings

    def inputs(self, settings: Settings) -> Iterable[Input]:
        return Input.READINGS, Input.PATHOLOGY

    def compute(self, source: Source, settings: Settings, options: Options) -> Job[PerformanceStudy]:
        return study_performance(source, settings)

    def describe(self, found: PerformanceStudy) -> Outcome:
        return performance_outcome(found)

    def about(self, settings: Settings) -> str:
        cut = f"BI-RADS {settings.cut}" if settings.threshold is None else f"{settings.threshold:g} %"
        words = [f"biopsy from {cut}", *settings.in_words()]
        if settings.session:
            words.append(f"session {settings.session}")
        if settings.prevalence:
            words.append(f"prevalence {100 * settings.prevalence:.3g} %")
        return " · ".join(words)


PERFORMANCE = ReadersPerformance()
