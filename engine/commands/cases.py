"""`sonocadx cases` lists a project's lesions, edits them, or reports on them."""

from argparse import ArgumentParser, Namespace
from contextlib import closing
from pathlib import Path

from sonocadx.engine.cohort import correct, regroup
from sonocadx.engine.cohort.case_table import Query, case_table, found_rows, totals
from sonocadx.engine.cohort.confounding import confounding_warnings
from sonocadx.engine.cohort.draft import Draft
from sonocadx.engine.cohort.duplicates import duplicates_sentence, duplicates_table, find_duplicates
from sonocadx.engine.cohort.filters import WHERE_HELP
from sonocadx.engine.cohort.selection import select
from sonocadx.engine.cohort.summary import project_cohort
from sonocadx.engine.cohort.take_in import take_in
from sonocadx.engine.commands.console import Output, warn, with_progress
from sonocadx.engine.core.errors import InputError
from sonocadx.engine.core.wording import SIMULATED
from sonocadx.engine.render.table import TextTable
from sonocadx.engine.storage.project import Project

_EDITS = {
    "--set": (("CASE", "NAME=VALUE"), "set label, age, patient or a variable. CASE may be A,B"),
    "--exclude": (("A,B",), "leave lesions out of every analysis and export; needs --reason"),
    "--include": (("A,B",), "take excluded lesions in again"),
    "--move": (("CASE", "VIEWS", "TO"), "move views, such as 2 or 2,3, to another lesion"),
    "--split": (("CASE", "VIEWS", "NEW"), "make a new lesion of some views"),
    "--merge": (("A,B",), "make one lesion of several, under the first name"),
    "--rename": (("CASE", "NEW"), "give a lesion another name"),
    "--remove-image": (("CASE", "VIEWS"), "delete views and their pixels for good; needs --yes"),
}


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("project", type=Path, metavar="PROJECT")
    parser.add_argument("--where", default="", metavar="FILTER", help=f"list or describe {WHERE_HELP}")
    add = parser.add_argument_group("edits", "Several are made in this order, all or none.").add_argument
    for flag, (names, purpose) in _EDITS.items():
        add(flag, nargs=len(names), metavar=names, action="append", default=[], help=purpose)
    add("--allow-removed", action="store_true", help="let the next import bring removed images back")
    add("--reason", default="", metavar="TEXT", help="why; it goes into the history")
    add("--dry-run", action="store_true", help="say what the edits would do, and change nothing")
    add("--yes", action="store_true", help="confirm --remove-image")
    add = parser.add_mutually_exclusive_group().add_argument
    add("--undo", action="store_true", help="undo the latest edit")
    add("--redo", action="store_true", help="make the latest undone edit again")
    add("--duplicates", action="store_true", help="list pictures that are copies or near-copies")
    add("--summary", action="store_true", help="print the cohort table, with a column for each site")
    add("--take-in", type=Path, metavar="OTHER", help="copy in another project, with its marks and readings")
    add = parser.add_argument
    add("--by", default="", metavar="VARIABLE", help="for --summary: a column for each level of this")
    add("--site", default="", metavar="NAME", help="for --take-in: its site (default: the project's name)")
    add("--own-site", default="", metavar="NAME", help="for --take-in: the site of the lesions already here")


def run(options: Namespace) -> Output:
    edits = any(getattr(options, flag[2:].replace("-", "_")) for flag in (*_EDITS, "--allow-removed"))
    edits = edits or options.undo or options.redo
    _refuse_idle_flags(options, edits)
    with closing(Project(options.project)) as project:
        if options.duplicates:
            return _duplicates(project)
        if options.summary:
            table = project_cohort(project, options.where, options.by)
            return Output({"simulated": project.study.simulated, "cohort": table._asdict()}, str(table))
        if options.take_in:
            taken = with_progress(take_in(project, options.take_in, options.site, options.own_site))
            warn(*taken.notes)
            return Output(taken._asdict(), str(taken))
        return _edit(project, options) if edits else _list(project, options.where)


def _refuse_idle_flags(options: Namespace, edits: bool) -> None:
    """A flag that would be passed over might be taken for done."""
    reports = options.duplicates or options.summary or options.take_in
    refusals = {
        "Make the edits in a command of their own.": edits and reports,
        "--where narrows the list or the summary only.": options.where
        and (edits or options.duplicates or options.take_in),
        "--by goes with --summary.": options.by and not options.summary,
        "--site and --own-site go with --take-in. To change a site, use --set CASE site=NAME.": (
            (options.site or options.own_site) and not options.take_in
        ),
        "--reason and --dry-run go with an edit.": (options.reason or options.dry_run) and not edits,
    }
    for message, applies in refusals.items():
        if applies:
            raise InputError(message)


def _list(project: Project, where: str) -> Output:
    table = case_table(project)
    rows = found_rows(project, table, Query(where=where))
    notes = confounding_warnings(project, select(project, where).lesions)
    warn(*notes)
    header = [column.title for column in table.columns]
    cells = list(zip(*(map(column.text, rows) for column in table.columns), strict=True))
    simulated = project.study.simulated
    return Output(
        {"simulated": simulated, "cases": [row.document() for row in rows], "notes": notes},
        str(TextTable(f"{SIMULATED}." if simulated else "", header, cells, totals(rows))),
    )


def _edit(project: Project, options: Namespace) -> Output:
    draft = _drafted(project, options)
    notes = draft.consequences()
    warn(*notes)
    if draft.removes_images and not (options.yes or options.dry_run):
        raise InputError("Nothing was changed. To delete the pixels for good, add --yes.")
    if not options.dry_run:
        draft.save()
    rows = case_table(project).rows
    told = (
        f"{'Would' if options.dry_run else 'Done:'} {draft.title}." if draft.events else "Nothing to change."
    )
    document = {
        "simulated": project.study.simulated,
        "cases": [row.document() for row in rows],
        "changed": bool(draft.events) and not options.dry_run,
        "notes": notes,
    }
    return Output(document, f"{told} The project has {totals(rows)}")


def _drafted(project: Project, options: Namespace) -> Draft:
    draft = Draft(project, options.reason)

    def names(text: str) -> list[str]:
        """A name may itself hold a comma."""
        return [text] if text in draft.study.lesions else [name.strip() for name in text.split(",")]

    for cases, assignment in options.set:
        field, equals, value = assignment.partition("=")
        if not equals:
            raise InputError(f"--set {cases} {assignment}: write NAME=VALUE, such as label=benign.")
        correct.set_value(draft, names(cases), field, value)
    excluded = [name for (cases,) in options.exclude for name in names(cases)]
    included = [name for (cases,) in options.include for name in names(cases)]
    if {name.casefold() for name in excluded} & {name.casefold() for name in included}:
        raise InputError("A lesion cannot be both excluded and included.")
    if excluded:
        correct.exclude(draft, excluded)
    correct.include(draft, included)
    _refuse_shifting_views([*options.move, *options.split, *options.remove_image], options)
    for case, views, target in options.move:
        regroup.move_views(draft, case, _numbers(views), target)
    for case, views, new_name in options.split:
        regroup.split(draft, case, _numbers(views), new_name)
    for (cases,) in options.merge:
        regroup.merge(draft, names(cases))
    for case, new_name in options.rename:
        regroup.rename(draft, case, new_name)
    for case, views in options.remove_image:
        regroup.remove_images(draft, case, _numbers(views))
    if options.allow_removed:
        regroup.allow_removed(draft)
    if options.undo:
        draft.undo()
    if options.redo:
        draft.redo()
    return draft


def _refuse_shifting_views(edits: list[list[str]], options: Namespace) -> None:
    """After one such edit a view's number would mean another image."""
    cases = [case.casefold() for case, *_ in edits]
    if len(set(cases)) < len(cases) or (options.remove_image and options.rename):
        raise InputError("Views are numbered anew after each edit of a lesion, so make those one at a time.")


def _numbers(text: str) -> list[int]:
    try:
        return [int(number) for number in text.split(",")]
    except ValueError:
        raise InputError(f"'{text}' is not the number of a view, or several such as 1,2.") from None


def _duplicates(project: Project) -> Output:
    found = with_progress(find_duplicates(project))
    document = {
        "simulated": project.study.simulated,
        "duplicates": [pair.document(project) for pair in found],
    }
    return Output(
        document, str(duplicates_table(project, found)) if found else duplicates_sentence(project, found)
    )
