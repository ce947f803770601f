"""The repeatability study takes part in the shared mechanism through this class.

It stores every iteration in `runs`, and not an outcome, so that thresholds can be moved afterwards.
"""

from collections.abc import Sequence
from typing import Any

from sonocadx.engine.core.errors import InputError
from sonocadx.engine.core.jobs import Job
from sonocadx.engine.core.wording import listed
from sonocadx.engine.render.json_values import spread
from sonocadx.engine.render.outcome import Outcome
from sonocadx.engine.repeatability import figures, tables
from sonocadx.engine.repeatability.json import repeatability_document
from sonocadx.engine.repeatability.results import Results, summarise
from sonocadx.engine.results.analysis import USUAL, Analysis, Heading, Options, Result, Rows, Source, Verdict
from sonocadx.engine.results.staleness import changes_between, stale_sentence
from sonocadx.engine.storage.project import Project
from sonocadx.engine.study.runs import Settings, classifier_title

_OVERALL = ("test_auc", "output_range", "mean_sigma", "sd_sigma", "sigma_ratio", "decision_threshold")


def features_in_words(feature_set: str, inputs: Sequence[str] = ("image",)) -> str:
    image = "four features" if feature_set == "classic" else f"{feature_set} features"
    return listed([image if name == "image" else name for name in inputs])


class Repeatability(Analysis[Settings, Results]):
    kind = "repeatability"
    title = "Repeatability"
    compiled = True

    def run(
        self, source: Source, settings: Settings, options: Options = USUAL
    ) -> Job[Result[Settings, Results]]:
        from sonocadx.engine.repeatability.run import study_repeatability

        project = options.keeper(source)
        found = yield from study_repeatability(
            settings,
            project,
            features=None if isinstance(source, Project) else source,
            n_jobs=options.n_jobs,
            live=options.live,
            author=options.author,
            scheduler=options.scheduler,
        )
        return self.result(found, stored=bool(project and not project.read_only))

    def result(self, found: Results, stored: bool) -> Result[Settings, Results]:
        run = found.run
        return Result(
            id=run.info.id if stored else "",
            stamp=run.info.stamp,
            settings=run.settings,
            outcome=self.describe(found),
            found=found,
        )

    def describe(self, found: Results) -> Outcome:
        return Outcome(
            title=self.title,
            summary=tables.headline(found),
            methods="",
            tables=tables.all_tables(found),
            charts=figures.all_charts(found),
            document=repeatability_document(found),
            simulated=found.run.table.simulated,
            notes=tables.notes(found),
        )

    def ids(self, project: Project) -> list[str]:
        return project.run_ids()

    def heading(self, project: Project, id_: str) -> Heading:
        if heading := project.run_heading(id_):
            info, settings = heading
        else:
            run = project.load_run(id_)  # This names the damage.
            info, settings = run.info, run.settings
        features = (
            "from a table"
            if info.source == "table"
            else features_in_words(settings.feature_set, settings.inputs)
        )
        classifiers = listed([classifier_title(name) for name in settings.classifiers])
        largest = max(settings.protocols)
        size = f"{largest.n:,} lesions, retrained {largest.iterations:,} times"
        return Heading(info.stamp, f"{features} · {classifiers} · {size} · seed {settings.seed}")

    def open(self, project: Project, id_: str) -> Result[Settings, Results]:
        return self.result(summarise(project.load_run(id_)), stored=True)

    def why_stale(self, project: Project, id_: str, options: Options = USUAL) -> Job[str]:
        """A run keeps its inputs, so they are compared with those that it would get now."""
        from sonocadx.engine.repeatability.inputs import project_table

        run = project.load_run(id_)
        if run.info.source != "project":
            return ""
        try:
            table, _ = yield from project_table(project, run.settings, options.n_jobs)
        except InputError as error:
            return f"Stale. This result could not be made now. {error}"
        return stale_sentence(changes_between(run.table, table))

    def repeat(self, project: Project, id_: str, options: Options = USUAL) -> Job[Verdict]:
        from sonocadx.engine.repeatability.repeat import repeat_run

        repeated = yield from repeat_run(project, id_, options.n_jobs, options.scheduler)
        return Verdict(repeated.same, repeated.sentence)

    def json(self, outcome: Outcome) -> dict[str, Any]:
        return dict(outcome.document)

    def summary_rows(self, outcome: Outcome) -> Rows:
        return [
            {"n": protocol["n"], "iterations": protocol["iterations"], "classifier": name}
            | spread("auc", found["auc"])
            | {key: found[key] for key in _OVERALL}
            for protocol in outcome.document["protocols"]
            for name, found in protocol["classifiers"].items()
        ]

    def case_rows(self, outcome: Outcome) -> Rows:
        return [
            {"n": protocol["n"], "iterations": protocol["iterations"], "classifier": name} | case
            for protocol in outcome.document["protocols"]
            for name, found in protocol["classifiers"].items()
            for case in found["cases"]
        ]


REPEATABILITY = Repeatability()
