"""This module prepares all that the Repeatability page draws, so that the window's thread only paints."""

from collections.abc import Mapping
from typing import NamedTuple

from sonocadx.engine.core.arrays import Floats
from sonocadx.engine.instability.cases import Feature, case_means, ranked_features
from sonocadx.engine.instability.figures import instability_charts, roc_chart
from sonocadx.engine.instability.results import Retrainings
from sonocadx.engine.instability.tables import instability_table
from sonocadx.engine.render.chart import Chart
from sonocadx.engine.render.table import TextTable
from sonocadx.engine.repeatability import tables, wording
from sonocadx.engine.repeatability.results import ProtocolResults, Results
from sonocadx.engine.repeatability.retrainings import retrainings, risk_scale
from sonocadx.engine.repeatability.subgroups import breakdown
from sonocadx.engine.results.subgroups import Breakdown


class Shown(NamedTuple):
    """This is one protocol of a run, as the page shows it."""

    results: Results
    protocol: ProtocolResults
    models: Mapping[str, Retrainings]
    finding: str
    notes: list[str]
    roc: Chart
    risk_charts: list[Chart]
    main_tables: list[TextTable]
    detail_tables: list[TextTable]
    breakdown: Breakdown | None
    case_means: Floats

    def features(self, case: int) -> list[Feature]:
        return ranked_features(self.results.run.table.names, self.case_means[case], self.case_means)

    def scores(self, classifier: str, case: int) -> Floats:
        return risk_scale(self.protocol, classifier).convert(self.protocol.outputs_of(classifier, case))


def prepare(results: Results, place: int) -> Shown:
    """Prepare the protocol at this place."""
    protocol = results.protocols[place]
    models = retrainings(protocol)
    drawn = list(models.values())
    return Shown(
        results=results,
        protocol=protocol,
        models=models,
        finding=wording.finding(protocol),
        notes=wording.notes(results),
        roc=roc_chart(drawn),
        risk_charts=instability_charts(drawn)[1:],
        main_tables=[instability_table(drawn), tables.auc_table(results)],
        detail_tables=tables.detail_tables(results, protocol),
        breakdown=breakdown(results) if results.complete else None,
        case_means=case_means(results.run.table),
    )
