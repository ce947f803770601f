"""This module trains a classifier and sets its threshold without each site in turn, and tests it there."""

from dataclasses import replace

import numpy as np

from sonocadx.engine.cohort.levels import MISSING
from sonocadx.engine.core.arrays import Counts, Flags, Floats, Keys
from sonocadx.engine.core.blas import one_blas_thread
from sonocadx.engine.core.errors import InputError
from sonocadx.engine.core.jobs import Job, Progress, in_parallel
from sonocadx.engine.core.wording import count_of
from sonocadx.engine.instability.results import Retrainings
from sonocadx.engine.repeatability.bootstrap import SCORE_VIEWS, Bootstrap
from sonocadx.engine.repeatability.checks import check_cases, check_settings
from sonocadx.engine.repeatability.retrainings import risk_scale
from sonocadx.engine.repeatability.run import analyse_table
from sonocadx.engine.repeatability.sources import load
from sonocadx.engine.results.analysis import Source
from sonocadx.engine.sites.settings import CLASSIFIERS, Settings, Site, Sites
from sonocadx.engine.stats.resampling import iteration_keys
from sonocadx.engine.storage.project import Project
from sonocadx.engine.study.features import IN_SAMPLE, FeatureTable, flagged_warning

MAX_CELLS = 50_000_000


def leave_sites_out(source: Source, settings: Settings, n_jobs: int | None = None) -> Job[Sites]:
    if settings.classifier not in CLASSIFIERS:
        raise InputError(
            f"There is no classifier '{settings.classifier}' here. Choose from {', '.join(CLASSIFIERS)}."
        )
    if not settings.by:
        raise InputError("Choose what to leave out in turn, such as site or scanner.")
    check_settings(settings.of_run())
    loaded = yield from load(source, settings.of_run(), n_jobs)
    table, notes = loaded.table, loaded.notes
    check_cases(table)
    assert loaded.variable
    settings = replace(settings, by=loaded.variable.name)
    if (
        not loaded.variable.values
        or not (grouping := loaded.grouping)
        or len(set(grouping.levels) - {MISSING}) < 2
    ):
        raise InputError(
            f"The lesions have fewer than two values of '{settings.by}', so none can be left out. Set it in "
            "the case table, or leave out by another variable, such as scanner."
        )
    if settings.iterations * len(table.cases) > MAX_CELLS:
        raise InputError(f"Iterations × cases is past the limit of {MAX_CELLS:,}. Ask for fewer iterations.")
    known = np.array(grouping.levels)[grouping.of_case] != MISSING
    if not known.all():
        notes.append(f"Left out: {count_of(int((~known).sum()), 'lesion')} with no {settings.by}.")
    sites, untested, patients = [], [], np.array(table.patients)
    for place, name in enumerate(level for level in grouping.levels if level != MISSING):
        tested = grouping.of_case == place
        seen = known & ~tested & np.isin(patients, patients[tested & (patients != "")])
        if seen.any():
            notes.append(
                f"Lesions kept out of training for {name}, as their patients were seen there: {seen.sum():,}."
            )
        try:
            site = yield from _leave_out(
                table, name, tested, known & ~tested & ~seen, settings, notes, n_jobs
            )
        except InputError as error:
            untested.append(name)
            notes.append(f"{name} was not tested, as the other lesions cannot train a model. {error}")
        else:
            sites.append(site)
    if not sites:
        raise InputError(notes[-1])
    notes += filter(None, [table.left_out_sentence()])
    warnings = [note for note in loaded.notes if note.startswith(IN_SAMPLE)]
    warnings += filter(None, [flagged_warning(table.left_out, len(table.cases))])
    if untested:
        warnings.append(f"Not tested, as the others were too few to train on: {', '.join(untested)}.")
    return Sites(
        settings, sites, list(dict.fromkeys(notes)), table.simulated, isinstance(source, Project), warnings
    )


def _leave_out(
    table: FeatureTable,
    name: str,
    tested: Flags,
    training: Flags,
    settings: Settings,
    notes: list[str],
    n_jobs: int | None,
) -> Job[Site]:
    """The bootstrap at home sets the threshold. Its models, and one of all its lesions, are then tested."""
    classifier, at_home = settings.classifier, table.among(training)
    home = yield from analyse_table(at_home, settings.of_run(len(at_home.cases)), n_jobs)
    notes += home.run.info.notes
    (protocol,), site = home.run.settings.protocols, table.among(tested)
    engine = Bootstrap(at_home, home.run.settings)

    def scores(counts: Counts, keys: Keys) -> Floats:
        views = SCORE_VIEWS[classifier](engine.weights(classifier, counts, keys), site.values)
        return np.asarray(np.add.reduceat(views, site.starts[:-1], axis=1) / np.diff(site.starts))

    def retrained(batch: slice) -> Floats:
        return scores(engine.draw(protocol, batch), engine.keys(protocol, "start", batch))

    with one_blas_thread():
        original = scores(np.ones((1, protocol.n), np.int32), iteration_keys(f"{settings.seed} apparent", 1))[
            0
        ]
        parts = []
        for part in in_parallel(retrained, engine.batches(protocol), n_jobs):
            parts.append(part)
            yield Progress(f"Testing at {name}", sum(map(len, parts)), protocol.iterations)
    found, scale = home.main.classifiers[classifier], risk_scale(home.main, classifier)
    retrainings = Retrainings.of(
        scale.convert(np.vstack(parts)),
        model=name,
        cases=site.cases,
        patients=site.patients,
        malignant=site.malignant,
        threshold=float(scale.convert(np.array(found.decision_threshold))),
        reference=scale.convert(original),
        risks=scale.risks,
    )
    return Site(name, protocol.n, found.test_auc, retrainings)
