"""`sonocadx report` writes the manuscript."""

from argparse import ArgumentParser, Namespace
from contextlib import closing
from pathlib import Path

from sonocadx.engine.commands.console import Output, warn, with_progress
from sonocadx.engine.commands.flags import add_jobs, jobs_of, keywords
from sonocadx.engine.report.write import FORMATS, write_report
from sonocadx.engine.storage.project import Project


def add_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("project", type=Path, metavar="PROJECT")
    add("--out", type=Path, required=True, metavar="DIR", help="a new or empty folder")
    add(
        "--results",
        nargs="+",
        action="extend",
        metavar="RESULT",
        help="the stored results that go in, by ID or name; the supplement lists the others (default: every "
        "validation and comparison, what was compared, and the latest of each other analysis)",
    )
    add("--formats", metavar=",".join(FORMATS), help="which files to write (default: all)")
    add("--run", metavar="ID", help="the stored repeatability run to report (default: the latest)")
    add_jobs(parser)


def run(options: Namespace) -> Output:
    formats = FORMATS if options.formats is None else keywords(options.formats)
    with closing(Project(options.project)) as project:
        job = write_report(project, options.out, formats, options.run, jobs_of(options), options.results)
        written = with_progress(job)
    warn(*written.stale, *written.missing)
    return Output(written._asdict() | {"folder": str(written.folder)}, str(written))
