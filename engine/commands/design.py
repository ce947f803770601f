"""`sonocadx design`. What no flag names stays as it is."""

from argparse import ArgumentParser, BooleanOptionalAction, Namespace
from contextlib import closing
from dataclasses import replace
from pathlib import Path
from typing import Any

from sonocadx.engine.commands.board import report
from sonocadx.engine.commands.console import Output, warn, with_progress
from sonocadx.engine.commands.flags import whole_number
from sonocadx.engine.core.errors import InputError
from sonocadx.engine.frozen_model.aid import compute_aid
from sonocadx.engine.observer.design import Plan, current_plan, save_plan
from sonocadx.engine.storage.project import Project
from sonocadx.engine.study.observer import Extra
from sonocadx.engine.tables.lexicons import load_lexicon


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
    add("--aided", type=whole_number, metavar="N", help="aided sessions, after the others (default: 0)")
    add("--model", type=Path, metavar="FILE", help="the frozen model whose outputs they show")
    add("--prevalence", type=float, metavar="P", help="at which its outputs hold (default: the model's)")
    add("--interval", action=BooleanOptionalAction, help="show the output's interval too (default: yes)")
    add("--aided-only", metavar="A,B", help="the readers who take no unaided session")
    add("--reason", default="", metavar="TEXT", help="for an amendment, once reading has begun")


def run(options: Namespace) -> Output:
    with closing(Project(options.project)) as project:
        plan = _changed(current_plan(project), options)
        if not plan.design.aided_sessions and (
            options.model or options.aided_only or options.interval is not None
        ):
            raise InputError("There is no aided session for these flags to apply to. Add --aided 1.")
        if options.model:
            aid = with_progress(compute_aid(project, options.model, options.prevalence))
            plan = replace(plan, design=replace(plan.design, aid=aid))
        elif options.prevalence is not None:
            raise InputError("--prevalence changes the computer's outputs, so it needs --model.")
        warn(*save_plan(project, plan, reason=options.reason))
        return report(project)


def _changed(plan: Plan, options: Namespace) -> Plan:
    given: dict[str, Any] = {
        "lexicon": options.lexicon and load_lexicon(options.lexicon),
        "readers": _items(options.readers),
        "sessions": options.sessions,
        "gap_days": options.gap,
        "extras": _extras(options.ask),
        "seed": options.seed,
        "aided_sessions": options.aided,
        "show_interval": options.interval,
        "aided_only": _items(options.aided_only),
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
