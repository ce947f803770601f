"""This module places the repeatability study's methods in the manuscript."""

from sonocadx.engine.core.wording import listed
from sonocadx.engine.render.table import TextTable
from sonocadx.engine.repeatability import methods
from sonocadx.engine.repeatability.results import Results
from sonocadx.engine.repeatability.tables import protocol_table, targets
from sonocadx.engine.report.blocks import Draft, Heading


def write_methods(draft: Draft, results: Results) -> None:
    draft.add(Heading("Inputs and classifiers"), methods.inputs_and_classifiers(results.run))
    protocols, levels = draft.table(protocol_table(results)), draft.table(_levels(results))
    draft.add(Heading("Repeatability"), f"{methods.resampling(results.run)} See {protocols}.", protocols)
    draft.add(f"{methods.measures(results)} See {levels}.", levels)
    draft.facts |= {"bootstrap": "Methods", "targets": listed(targets(results))}


def _levels(results: Results) -> TextTable:
    rows = [
        ("One case", "The SD σ of its test outputs, and their histogram"),
        ("All cases", "The mean, SD and histogram of σ"),
        ("By output", "σ against the mean output: the repeatability profile"),
        (f"Constant {' or '.join(targets(results))}", "The median and 95 % interval of the threshold"),
        ("Constant threshold", "The median and 95 % interval of the sensitivity and the specificity"),
    ]
    return TextTable("Table 2. Levels of the case-based analysis", ("Level", "What was measured"), rows)
