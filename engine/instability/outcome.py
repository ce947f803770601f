"""This module gives the outcome of a model whose lesions have no known pathology."""

from collections.abc import Sequence

from sonocadx.engine.instability import tables
from sonocadx.engine.instability.figures import instability_charts
from sonocadx.engine.instability.json import instability_document
from sonocadx.engine.instability.results import Retrainings
from sonocadx.engine.render.outcome import Outcome


def instability_outcome(retrainings: Retrainings, notes: Sequence[str], simulated: bool) -> Outcome:
    return Outcome(
        title="Instability",
        summary=tables.finding(retrainings),
        methods=tables.METHODS,
        tables=[tables.instability_table([retrainings]), tables.least_stable_table(retrainings)],
        charts=instability_charts([retrainings]),
        document={"simulated": simulated, "notes": list(notes), **instability_document(retrainings)},
        simulated=simulated,
        notes=notes,
        references=[tables.REFERENCE],
    )
