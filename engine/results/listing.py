"""Stored results are listed here, each under a name that the user can change."""

from collections.abc import Iterable
from contextlib import suppress
from typing import Any, NamedTuple

from sonocadx.engine.core.errors import DamagedError, InputError
from sonocadx.engine.results.analysis import Analysis
from sonocadx.engine.storage.project import Project
from sonocadx.engine.study.history import Event
from sonocadx.engine.study.records import Stamp

NAMES_FILE = "result_names.h5"
MAX_NAME_LENGTH = 80


class Listed(NamedTuple):
    """A stored result is listed with what tells it from the others."""

    analysis: Analysis[Any, Any]
    id: str
    name: str
    stamp: Stamp | None = None
    about: str = ""
    problem: str = ""
    """This says why it cannot be read."""


def list_results(project: Project, analysis: Analysis[Any, Any]) -> list[Listed]:
    """List an analysis's results, the newest first. Until they are renamed, they are numbered."""
    given: dict[str, str] = {}
    with suppress(DamagedError):  # The damage has been noted, and hides no result.
        given = _given_names(project)
    listed = []
    for number, id_ in enumerate(reversed(analysis.ids(project)), 1):
        name = given.get(id_, f"{analysis.title} {number}")
        try:
            heading = analysis.heading(project, id_)
            listed.append(Listed(analysis, id_, name, heading.stamp, heading.about))
        except DamagedError as error:
            listed.append(Listed(analysis, id_, name, problem=str(error)))
    return listed[::-1]


def list_all(project: Project, analyses: Iterable[Analysis[Any, Any]]) -> list[Listed]:
    """List the results of several analyses together, the newest first."""
    listed = [result for analysis in analyses for result in list_results(project, analysis)]
    return sorted(listed, key=lambda result: result.id, reverse=True)


def matching(results: list[Listed], wanted: str) -> Listed | None:
    """Find a result by its id or its name. The word 'latest' means the first in the list."""
    folded = wanted.strip().casefold()
    found = [result for result in results if folded in (result.id, result.name.casefold())]
    if len(found) > 1:
        raise InputError(f"Several results are named '{wanted}'. Give the ID of one.")
    if not found and folded == "latest":
        found = results
    return found[0] if found else None


def rename_result(project: Project, id_: str, name: str) -> None:
    name = " ".join(name.split())
    if not 0 < len(name) <= MAX_NAME_LENGTH or not name.isprintable():
        raise InputError(f"A result's name takes from 1 to {MAX_NAME_LENGTH} printable characters.")
    with project.marking:
        names = _given_names(project)
        if any(other != id_ and taken.casefold() == name.casefold() for other, taken in names.items()):
            raise InputError(f"Another result is named '{name}' already.")
        names[id_] = name
        event = Event("analysis", name, f"result {id_} given this name")
        project.write(NAMES_FILE, {"ids": list(names), "names": list(names.values())}, event)


def _given_names(project: Project) -> dict[str, str]:
    if not project.holds(NAMES_FILE):
        return {}
    tree = project.read(NAMES_FILE)
    return dict(zip(tree["ids"], tree["names"], strict=True))
