"""`sonocadx design`. What no flag names stays as it is."""

from argparse import Namespace
from contextlib import closing
from dataclasses import replace
from typing import Any

from sonocadx.engine.commands.board import report
from sonocadx.engine.commands.console import Output, warn
from sonocadx.engine.errors import InputError
from sonocadx.engine.storage.project import Project
from sonocadx.engine.study.observer import Extra
from sonocadx.engine.tables.lexicons import load_lexicon
from sonocadx.engine.workflows.design import Plan, current_plan, save_plan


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
