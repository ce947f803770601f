"""The planner takes part in the shared mechanism through this class."""

from collections.abc import Iterable

from sonocadx.engine.core.jobs import Job
from sonocadx.engine.core.wording import listed
from sonocadx.engine.render.outcome import Input, Outcome
from sonocadx.engine.repeatability.analysis import features_in_words
from sonocadx.engine.results.analysis import Options, Source
from sonocadx.engine.results.filed import FiledAnalysis
from sonocadx.engine.sample_size.settings import Settings, Sweep
from sonocadx.engine.sample_size.tables import plan_outcome
from sonocadx.engine.study.runs import classifier_title

_INPUTS = {"image": Input.OUTLINES, "descriptors": Input.READINGS, "age": Input.AGE}


class SampleSize(FiledAnalysis[Settings, Sweep]):
    kind = "plan"
    title = "Sample size"
    compiled = True
    settings_type = Settings

    def inputs(self, settings: Settings) -> Iterable[Input]:
        return [Input.PATHOLOGY, *(read for name, read in _INPUTS.items() if name in settings.inputs)]

    def compute(self, source: Source, settings: Settings, options: Options) -> Job[Sweep]:
        from sonocadx.engine.sample_size.run import sweep

        return sweep(source, settings, options.n_jobs, options.scheduler)

    def describe(self, found: Sweep) -> Outcome:
        return plan_outcome(found)

    def about(self, settings: Settings) -> str:
        varied = "the number of lesions" if settings.sweep == "n" else "the training prevalence"
        features = features_in_words(settings.feature_set, settings.inputs)
        classifiers = listed([classifier_title(name) for name in settings.classifiers])
        return f"{features} · {classifiers} · over {varied}, target {settings.limit:g}"


SAMPLE_SIZE = SampleSize()
