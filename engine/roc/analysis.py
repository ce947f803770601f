"""The ROC analysis of a table of scores takes part in the shared mechanism through this class."""

from collections.abc import Iterable
from pathlib import Path

from sonocadx.engine.core.errors import InputError
from sonocadx.engine.core.jobs import Job, Progress
from sonocadx.engine.render.outcome import Input, Outcome
from sonocadx.engine.results.analysis import Options, Source
from sonocadx.engine.results.filed import FiledAnalysis
from sonocadx.engine.roc.outcome import roc_outcome
from sonocadx.engine.roc.run import RocStudy, Settings, analyse


class RocAnalysis(FiledAnalysis[Settings, RocStudy]):
    kind = "roc"
    title = "ROC analysis"
    settings_type = Settings

    def inputs(self, settings: Settings) -> Iterable[Input]:
        return ()

    def compute(self, source: Source, settings: Settings, options: Options) -> Job[RocStudy]:
        if not isinstance(source, Path):
            raise InputError("Choose a table with the columns case and label, and one for each score.")
        yield Progress("Measuring the scores", 0, 0)
        return analyse(source, settings)

    def describe(self, found: RocStudy) -> Outcome:
        return roc_outcome(found)

    def about(self, settings: Settings) -> str:
        return "AUC of each score"


ROC = RocAnalysis()
