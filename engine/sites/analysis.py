"""Leave-one-site-out validation takes part in the shared mechanism through this class."""

from collections.abc import Iterable

from sonocadx.engine.core.jobs import Job
from sonocadx.engine.render.outcome import Input, Outcome
from sonocadx.engine.repeatability.wording import features_in_words
from sonocadx.engine.results.analysis import Options, Source
from sonocadx.engine.results.filed import FiledAnalysis
from sonocadx.engine.sites.settings import Settings, Sites
from sonocadx.engine.sites.tables import sites_outcome
from sonocadx.engine.study.runs import classifier_title


class AcrossSites(FiledAnalysis[Settings, Sites]):
    kind = "sites"
    title = "Across sites"
    compiled = True
    settings_type = Settings

    def inputs(self, settings: Settings) -> Iterable[Input]:
        return Input.OUTLINES, Input.PATHOLOGY

    def compute(self, source: Source, settings: Settings, options: Options) -> Job[Sites]:
        from sonocadx.engine.sites.run import leave_sites_out

        return leave_sites_out(source, settings, options.n_jobs)

    def describe(self, found: Sites) -> Outcome:
        return sites_outcome(found)

    def about(self, settings: Settings) -> str:
        return f"{features_in_words(settings.feature_set)} · {classifier_title(settings.classifier)}"


SITES = AcrossSites()
