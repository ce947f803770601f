"""`sonocadx design`. What no flag names stays as it is."""

from argparse import ArgumentParser, Namespace
from contextlib import closing
from dataclasses import replace
from pathlib import Path
from typing import Any

from sonocadx.engine.commands.board import report
from sonocadx.engine.commands.console import Output, warn
from sonocadx.engine.commands.flags import whole_number
from sonocadx.engine.errors import InputError
from sonocadx.engine.storage.project import Project
from sonocadx.engine.study.observer import Extra
from sonocadx.engine.tables.lexicons import load_lexicon
from sonocadx.engine.workflows.design import Plan, current_plan, save_plan


def add_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("project", type=Path, metavar="PROJECT")
    add("--readers", metavar="A,B", help="their names")
    add("--lexicon", metavar="birads4|birads5|FILE", help="default: birads4")
    add("--sessions", type=whole_number, metavar="N", help="for each reader (default: 3)")
    add("--gap", type=whole_number, metavar="DAYS", help="between two readings of a case (default: 28)")
    add("--lesions", metavar="A,B", help="default: all that are not teaching cases")
    add("--teaching", metavar="A,B", help="lesions to teach with, which stay out of the analysis")
    add("--ask", metavar="category,likelihood,difficulty,click", help="the optional questions")
    add("--seed", type=whole_number, metavar="S", help="of the reading orders (default: 0)")
    add("--reason", default="", metavar="TEXT", help="for an amendment, once reading has begun")


def run(options: Namespace) -> Output:
    with closing(Project(options.project)) as project:
        for advice in save_plan(project, _changed(current_plan(project), options), reason=options.reason):
            warn(advice)
        return report(project)


def _changed(plan: Plan, options: Namespace) -> Plan:
    given: dict[str, Any] = {
        "lexicon": options.lexicon and load_lexicon(options.lexicon),
        "readers": _items(options.readers),
        "sessions": options.sessions,
        "gap_days": options.gap,
        "extras": _extras(options.ask),
        "seed": options.seed,
    }
    lesions, teaching = _items(options.lesions), _items(options.teaching)
    return Plan(
        replace(plan.design, **{name: value for name, value in given.items() if value is not None}),
        plan.lesions if lesions is None else lesions,
        plan.teaching if teaching is None else {name: plan.teaching.get(name, {}) for name in teaching},
    )


def _items(text: str | None) -> tuple[str, ...] | None:
    return None if text is None else tuple(filter(None, map(str.strip, text.split(","))))


def _extras(text: str | None) -> tuple[Extra, ...] | None:
    try:
        return None if text is None else tuple(map(Extra, _items(text.lower()) or ()))
    except ValueError:
        raise InputError(f"--ask '{text}': choose among {', '.join(Extra)}.") from None
