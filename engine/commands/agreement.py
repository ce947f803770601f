"""`sonocadx agreement`."""

from argparse import Namespace

from sonocadx.engine.commands.console import Output, warn, with_progress
from sonocadx.engine.reports.agreement_document import agreement_document, all_tables
from sonocadx.engine.reports.agreement_tables import headline, notes
from sonocadx.engine.storage.project import project_or_table
from sonocadx.engine.wording import NOTICE
from sonocadx.engine.workflows.agreement import study_agreement


def run(options: Namespace) -> Output:
    with project_or_table(options.source) as source:
        results = with_progress(
            study_agreement(source, options.truth, options.lexicon, options.seed, options.threshold)
        )
    for note in notes(results):
        warn(note)
    text = "\n\n".join(map(str, [headline(results), *all_tables(results), NOTICE]))
    return Output(agreement_document(results) if options.json else {}, text)
