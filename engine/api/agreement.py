"""These are the analyses of readers and of scores: methods of a `Study`, and functions for a table."""

from collections.abc import Sequence
from typing import Any

from sonocadx.engine.agreement.analysis import AGREEMENT
from sonocadx.engine.agreement.run import Settings as AgreementSettings
from sonocadx.engine.api.base import FilePath, StudyBase, full_path
from sonocadx.engine.api.result import Result
from sonocadx.engine.core.jobs import finish
from sonocadx.engine.mrmc.analysis import AIDED_READING
from sonocadx.engine.mrmc.inputs import Settings as MrmcSettings
from sonocadx.engine.performance.analysis import PERFORMANCE
from sonocadx.engine.performance.settings import Settings as PerformanceSettings
from sonocadx.engine.results.analysis import Analysis, SettingsT
from sonocadx.engine.roc.analysis import ROC
from sonocadx.engine.roc.run import Settings as RocSettings
from sonocadx.engine.storage.access import project_or_table


class AgreementMethods(StudyBase):
    def agreement(
        self,
        *,
        truth: FilePath | None = None,
        lexicon: FilePath | None = None,
        seed: int = 0,
        threshold: float | None = None,
        where: str = "",
        by: str = "",
    ) -> Result:
        """Measure how far the project's readings agree. The arguments are those of `agreement`."""
        return agreement(
            self.path, truth=truth, lexicon=lexicon, seed=seed, threshold=threshold, where=where, by=by
        )

    def performance(
        self,
        *,
        cut: str | int = "4a",
        threshold: float | None = None,
        prevalence: float | None = None,
        session: str | int = "",
        truth: FilePath | None = None,
        lexicon: FilePath | None = None,
        where: str = "",
        by: str = "",
    ) -> Result:
        """Set the project's readers against the pathology. The arguments are those of `performance`."""
        return performance(
            self.path,
            cut=cut,
            threshold=threshold,
            prevalence=prevalence,
            session=session,
            truth=truth,
            lexicon=lexicon,
            where=where,
            by=by,
        )

    def mrmc(
        self, *, threshold: float | None = None, session: str | int = "", where: str = "", by: str = ""
    ) -> Result:
        """Compare the readers' aided answers with their unaided ones. The arguments are those of `mrmc`."""
        return mrmc(self.path, threshold=threshold, session=session, where=where, by=by)


def agreement(
    source: FilePath,
    *,
    truth: FilePath | None = None,
    lexicon: FilePath | None = None,
    seed: int = 0,
    threshold: float | None = None,
    where: str = "",
    by: str = "",
) -> Result:
    """Measure how far readings agree, and what that does to a classifier, from a project or a ratings table.

    `truth` is a table that overrules the pathology, and `lexicon` an edition, such as 'birads5', or a file.
    `threshold` is the classifier's. `where` is a filter, such as 'site=A and size>=20', and `by` a variable
    whose subgroups are compared.
    """
    which = _which_readings(truth, lexicon, where, by)
    return _run(AGREEMENT, source, AgreementSettings(seed=seed, threshold=threshold, **which))


def performance(
    source: FilePath,
    *,
    cut: str | int = "4a",
    threshold: float | None = None,
    prevalence: float | None = None,
    session: str | int = "",
    truth: FilePath | None = None,
    lexicon: FilePath | None = None,
    where: str = "",
    by: str = "",
) -> Result:
    """Set the readers' own judgements against the pathology, from a project or a ratings table.

    Category `cut` or above calls for biopsy, or else a likelihood of `threshold` per cent. PPV and NPV
    hold at `prevalence`. The readers' mean takes `session`, by default each one's first. The other arguments
    are those of `agreement`.
    """
    which = _which_readings(truth, lexicon, where, by)
    settings = PerformanceSettings(
        cut=str(cut), threshold=threshold, prevalence=prevalence, session=str(session), **which
    )
    return _run(PERFORMANCE, source, settings)


def mrmc(
    source: FilePath,
    *,
    modalities: Sequence[str] = (),
    threshold: float | None = None,
    session: str | int = "",
    where: str = "",
    by: str = "",
) -> Result:
    """Compare two modalities over readers and cases, from a project or a table.

    `modalities` chooses two of a table's, and `session` one of a project's aided sessions. A score of
    `threshold` or more is a positive decision. `where` is a filter, such as 'site=A and size>=20', and `by`
    a variable whose subgroups are compared.
    """
    settings = MrmcSettings(tuple(map(str, modalities)), threshold, str(session), where, by)
    return _run(AIDED_READING, source, settings)


def roc(scores: FilePath, *, where: str = "", by: str = "") -> Result:
    """Give the AUC of each score in a table, and the paired tests between them.

    The table has the columns case, label, optionally patient, and one for each score or BI-RADS category.
    `where` filters the cases by any column, and `by` names a column whose subgroups are compared.
    """
    return _run(ROC, scores, RocSettings(where, by))


def _which_readings(truth: FilePath | None, lexicon: FilePath | None, where: str, by: str) -> dict[str, Any]:
    return {"truth": str(truth or ""), "lexicon": str(lexicon) if lexicon else None, "where": where, "by": by}


def _run(analysis: Analysis[SettingsT, Any], path: FilePath, settings: SettingsT) -> Result:
    with project_or_table(full_path(path)) as source:
        return Result(analysis, finish(analysis.run(source, settings)))
