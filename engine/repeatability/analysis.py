"""The repeatability study takes part in the shared mechanism through this class.

It stores every iteration in `runs`, and not an outcome, so that thresholds can be moved afterwards.
"""

from collections.abc import Mapping
from typing import Any

import numpy as np

from sonocadx.engine.core.errors import InputError
from sonocadx.engine.core.jobs import Job
from sonocadx.engine.render.json_values import spread
from sonocadx.engine.render.outcome import Outcome, Scores
from sonocadx.engine.repeatability import figures, methods, tables, wording
from sonocadx.engine.repeatability.json import repeatability_document
from sonocadx.engine.repeatability.results import Results, summarise
from sonocadx.engine.repeatability.retrainings import retrainings, risk_scale
from sonocadx.engine.repeatability.subgroups import breakdown
from sonocadx.engine.repeatability.together import model_label, runs_together
from sonocadx.engine.repeatability.wording import features_in_words as features_in_words
from sonocadx.engine.results.analysis import USUAL, Analysis, Heading, Options, Result, Rows, Source, Verdict
from sonocadx.engine.results.subgroups import subgroup_summary
from sonocadx.engine.storage.project import Project
from sonocadx.engine.study.runs import Run, Settings

_OVERALL = (
    *("test_auc", "output_range", "mean_sigma", "sd_sigma", "sigma_ratio"),
    *("decision_threshold", "unstable_share"),
)


class Repeatability(Analysis[Settings, Results]):
    kind = "repeatability"
    title = "Repeatability"
    compiled = True

    def run(
        self, source: Source, settings: Settings, options: Options = USUAL
    ) -> Job[Result[Settings, Results]]:
        from sonocadx.engine.repeatability.elsewhere import study_predictions
        from sonocadx.engine.repeatability.run import study_repeatability

        project = options.keeper(source)
        if settings.predictions:
            found = yield from study_predictions(settings, project, options.author)
            if not isinstance(found, Results):
                raise InputError(
                    f"{settings.predictions}: each case needs a label, or a project that has it."
                )
        else:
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

    def resume(self, project: Project, key: str, options: Options = USUAL) -> Job[Result[Settings, Results]]:
        """Finish one of the project's interrupted runs."""
        from sonocadx.engine.repeatability.run import resume_run

        found = yield from resume_run(
            project, key, options.n_jobs, options.live, options.author, options.scheduler
        )
        return self.result(found, stored=not project.read_only)

    def recount(self, run: Run, thresholds: Mapping[str, float], options: Options = USUAL) -> Job[Results]:
        """Count a run's reversed decisions at other thresholds. Nothing is stored."""
        from sonocadx.engine.repeatability.run import recount

        return (yield from recount(run, thresholds, options.n_jobs, options.scheduler))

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
        summary, text, by_subgroup = wording.finding(found.main), methods.methods(found), breakdown(found)
        return Outcome(
            title=self.title,
            summary=f"{summary} {subgroup_summary(by_subgroup)}" if by_subgroup else summary,
            methods=text,
            tables=tables.all_tables(found),
            charts=figures.all_charts(found),
            document=repeatability_document(found),
            simulated=found.run.table.simulated,
            notes=list(filter(None, [found.run.table.left_out_sentence(), *wording.notes(found)])),
            references=methods.references(text),
            scores=_scores(found),
            main_tables=2,
            main_charts=3 if by_subgroup else 2,
        )

    def ids(self, project: Project) -> list[str]:
        return project.run_ids()

    def heading(self, project: Project, id_: str) -> Heading:
        if heading := project.run_heading(id_):
            info, settings = heading
        else:
            run = project.load_run(id_)  # This names the damage.
            info, settings = run.info, run.settings
        return Heading(info.stamp, wording.about(info, settings))

    def open(self, project: Project, id_: str) -> Result[Settings, Results]:
        return self.result(summarise(project.load_run(id_)), stored=True)

    def why_stale(self, project: Project, id_: str, options: Options = USUAL) -> Job[str]:
        from sonocadx.engine.repeatability.sources import why_stale

        return (yield from why_stale(project, project.load_run(id_), options.n_jobs))

    def repeat(self, project: Project, id_: str, options: Options = USUAL) -> Job[Verdict]:
        from sonocadx.engine.repeatability.repeat import repeat_run

        repeated = yield from repeat_run(project, id_, options.n_jobs, options.scheduler)
        return Verdict(repeated.same, repeated.sentence)

    def together(self, outcomes: Mapping[str, Outcome]) -> Outcome:
        return runs_together(outcomes)

    def model_label(self, outcome: Outcome, scores: Scores) -> str:
        return model_label(outcome, scores)

    def json(self, outcome: Outcome) -> dict[str, Any]:
        return dict(outcome.document)

    def summary_rows(self, outcome: Outcome) -> Rows:
        if "mape" in (document := outcome.document):  # It is of predictions.
            overall = {key: document[key] for key in ("threshold", "mape", "unstable_share")}
            return [overall | spread("mean_sigma", document["mean_sigma"])]
        return [
            {"n": protocol["n"], "iterations": protocol["iterations"], "classifier": name}
            | spread("auc", found["auc"])
            | {key: found[key] for key in _OVERALL}
            for protocol in outcome.document["protocols"]
            for name, found in protocol["classifiers"].items()
        ]

    def case_rows(self, outcome: Outcome) -> Rows:
        if "cases" in outcome.document:
            return list(outcome.document["cases"])
        return [
            {"n": protocol["n"], "iterations": protocol["iterations"], "classifier": name} | case
            for protocol in outcome.document["protocols"]
            for name, found in protocol["classifiers"].items()
            for case in found["cases"]
        ]


def _scores(results: Results) -> list[Scores]:
    """Score each lesion by its mean output over the models that were not trained on it."""
    table, scores = results.run.table, []
    for name, model in retrainings(results.main).items():
        values = risk_scale(results.main, name).convert(results.main.classifiers[name].mean)
        tested = np.flatnonzero(~np.isnan(values))
        scores.append(
            Scores(
                name=model.model,
                cases=[table.cases[case] for case in tested],
                patients=[table.patients[case] for case in tested],
                malignant=table.malignant[tested].tolist(),
                values=values[tested].tolist(),
                sigma=model.per_case.sigma[tested].tolist(),
                threshold=None if np.isnan(model.threshold) else model.threshold,
                probabilities=model.risks,
            )
        )
    return scores


REPEATABILITY = Repeatability()
