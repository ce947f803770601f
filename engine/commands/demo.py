"""`sonocadx demo`."""

from argparse import Namespace

from sonocadx.engine.commands.console import Output, with_progress
from sonocadx.engine.commands.intake import report
from sonocadx.engine.workflows.demo import write_demo


def run(options: Namespace) -> Output:
    return report(with_progress(write_demo(options.project, options.seed)), simulated=True)
