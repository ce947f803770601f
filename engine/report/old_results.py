"""This module makes a result that release 0.1.0 stored fit for a manuscript, without changing a number."""

import re

from sonocadx.engine.render.citations import cited_in
from sonocadx.engine.render.outcome import Outcome
from sonocadx.engine.render.table import TextTable
from sonocadx.engine.report.contents import Topic
from sonocadx.engine.stats.measure import Measure
from sonocadx.engine.validation.tables import level_finding, spread_finding

_NUMBER_IN_THE_PAPER = re.compile(r"^(Table|Figure) \d+\. ")
_FINDINGS = {
    "Calibration intercept": ("intercept", level_finding),
    "Calibration slope": ("slope", spread_finding),
}


def brought_up_to_date(outcome: Outcome, topic: Topic) -> Outcome:
    if not outcome.methods:
        outcome = outcome._replace(methods=topic.old_methods, references=cited_in(topic.old_methods))
    return outcome._replace(tables=[_table(table, outcome) for table in outcome.tables])


def _table(table: TextTable, outcome: Outcome) -> TextTable:
    rows = [list(row) for row in table.rows if row[0] != "Frozen by"]
    if table.header[-1] == "Guide":
        for row in rows:
            if row[0] in _FINDINGS:
                key, finding = _FINDINGS[row[0]]
                row[-1] = finding(Measure.from_json(outcome.document["calibration"][key]))
    return table._replace(title=_NUMBER_IN_THE_PAPER.sub("", table.title), rows=rows)
