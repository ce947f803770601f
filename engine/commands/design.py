"""`sonocadx design` sets up or amends a reader study. What no flag names stays as it is."""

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
from sonocadx.engine.observer.computer_reader import add_computer_reader, remove_computer_reader
from sonocadx.engine.observer.design import Plan, Proposal, current_plan, propose, save_plan, summary
from sonocadx.engine.observer.reader_mode import set_password
from sonocadx.engine.observer.revision import Revision, revised
from sonocadx.engine.storage.project import Project
from sonocadx.engine.study.lexicon import Descriptor
from sonocadx.engine.tables.lexicons import own_question


def add_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("project", type=Path, metavar="PROJECT")
    add("--readers", metavar="A,B", help="their names")
    add("--sessions", type=whole_number, metavar="N", help="for each reader (default: 3)")
    add("--gap", type=whole_number, metavar="DAYS", help="between two readings of a case (default: 28)")
    add("--lesions", metavar="A,B", help="default: all that are not excluded or teaching cases")
    add("--teaching", metavar="A,B", help="lesions to teach with, which stay out of the analysis")
    add("--seed", type=whole_number, metavar="S", help="of the reading orders (default: 0)")
    add("--password", metavar="TEXT", help="for leaving reader mode; an empty one removes it")

    add = parser.add_argument_group("what readers are asked and told").add_argument
    add("--lexicon", metavar="birads4|birads5|birads2025|FILE", help="default: birads4")
    add(
        "--ask",
        metavar="A,B",
        help="of category, likelihood, difficulty, click, size, calcifications, vascularity, elasticity, "
        "associated_features, special_cases and, with birads2025, finding_type",
    )
    own: dict[str, Any] = {"action": "append", "default": [], "metavar": "'TITLE: A, B'"}
    add("--question", help="add a question of your own, with one answer", **own)
    add("--checklist", help="add one whose answers may be chosen together", **own)
    add("--drop-question", action="append", default=[], metavar="TITLE", help="remove one of your own")
    add("--briefing", metavar="TEXT", help="what readers read before they begin")
    add(
        "--show",
        metavar="A,B",
        help="of age, indication and, in aided sessions, the computer's outline, category and descriptors",
    )

    add = parser.add_argument_group("the computer").add_argument
    add("--aided", type=whole_number, metavar="N", help="aided sessions, after the others (default: 0)")
    add("--model", type=Path, metavar="FILE|builtin", help="the model whose outputs they show")
    add("--prevalence", type=float, metavar="P", help="at which its outputs hold (default: the model's)")
    add("--interval", action=BooleanOptionalAction, help="show the output's interval too (default: yes)")
    add("--aided-only", metavar="A,B", help="the readers who take no unaided session")
    add("--computer-reader", type=Path, metavar="FILE|builtin", help="add this model as one more reader")
    add("--no-computer-reader", action="store_true", help="remove it")

    add = parser.add_argument_group("amendments").add_argument
    add("--dry-run", action="store_true", help="show what would change, and record nothing")
    add("--reason", default="", metavar="TEXT", help="for an amendment, once reading has begun")
    add("--move-markers", action="store_true", help="take in the centres that have moved since")


def run(options: Namespace) -> Output:
    if options.prevalence is not None and not (options.model or options.computer_reader):
        raise InputError("--prevalence changes the computer's outputs, so it needs --model.")
    with closing(Project(options.project)) as project:
        revision, computer, changes = _revision(options), None, tuple[str, ...]()
        if options.model:
            revision = replace(
                revision, aid=with_progress(compute_aid(project, options.model, options.prevalence))
            )
        if options.dry_run:
            return _preview(propose(project, revised(current_plan(project), revision)))
        if options.computer_reader:
            computer = with_progress(compute_aid(project, options.computer_reader, options.prevalence))
        beside_design = computer or options.no_computer_reader or options.password is not None
        if revision != Revision() or not beside_design:
            changes = _save(project, revised(current_plan(project), revision), options.reason)
        if computer:
            warn(*add_computer_reader(project, computer))
        elif options.no_computer_reader:
            remove_computer_reader(project)
        if options.password is not None:
            set_password(project, options.password)
        board = report(project)
        return board._replace(document=board.document | {"changes": changes})


def _preview(proposal: Proposal) -> Output:
    warn(*proposal.advice)
    document = {"changes": proposal.changes, "amendment": proposal.is_amendment, "recorded": False}
    text = _listed("This would change:", proposal) if proposal.changes else summary(proposal.design)
    return Output(document, f"{text}\nNothing was recorded.")


def _save(project: Project, plan: Plan, reason: str) -> tuple[str, ...]:
    proposal = propose(project, plan)
    if proposal.is_amendment and proposal.changes and reason.strip():
        warn(_listed("Recording an amendment:", proposal))
    warn(*save_plan(project, plan, reason=reason, agreed=proposal.changes))
    return proposal.changes


def _listed(title: str, proposal: Proposal) -> str:
    return "\n- ".join([title, *proposal.changes])


def _revision(options: Namespace) -> Revision:
    own = [_question(text, several=False) for text in options.question]
    own += [_question(text, several=True) for text in options.checklist]
    return Revision(
        readers=_items(options.readers),
        lexicon=options.lexicon,
        sessions=options.sessions,
        gap_days=options.gap,
        lesions=_items(options.lesions),
        teaching=_items(options.teaching),
        ask=_items(options.ask),
        add_questions=tuple(own),
        drop_questions=tuple(options.drop_question),
        briefing=options.briefing,
        show=_items(options.show),
        seed=options.seed,
        aided_sessions=options.aided,
        show_interval=options.interval,
        aided_only=_items(options.aided_only),
        move_markers=options.move_markers,
    )


def _items(text: str | None) -> tuple[str, ...] | None:
    return None if text is None else tuple(filter(None, map(str.strip, text.split(","))))


def _question(text: str, several: bool) -> Descriptor:
    title, colon, answers = text.partition(":")
    if not colon:
        raise InputError(
            f"'{text}': write a question as its title, a colon and its answers: 'Depth: skin, deep'."
        )
    return own_question(title, answers.split(","), several)
