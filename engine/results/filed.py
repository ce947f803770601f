"""`FiledAnalysis` stores, opens and repeats the results of any analysis that says how to compute one."""

import math
from abc import abstractmethod
from collections.abc import Iterable, Mapping
from dataclasses import asdict
from itertools import repeat
from typing import Any, Protocol, cast, runtime_checkable

from sonocadx.engine.cohort.variables import known_name, variable_names
from sonocadx.engine.core.errors import DamagedError, InputError
from sonocadx.engine.core.jobs import Job, Progress
from sonocadx.engine.core.versions import versions_of
from sonocadx.engine.core.wording import count_of, repeat_verdict
from sonocadx.engine.render.outcome import Input
from sonocadx.engine.results.analysis import (
    USUAL,
    Analysis,
    FoundT,
    Heading,
    Options,
    Result,
    SettingsT,
    Source,
    Verdict,
)
from sonocadx.engine.results.file import (
    Record,
    ResultFile,
    analysis_ids,
    kind_of,
    read_record,
    read_result,
    write_result,
)
from sonocadx.engine.results.staleness import (
    Snapshot,
    changes_since,
    snapshot,
    stale_sentence,
    variable_input,
)
from sonocadx.engine.storage.hdf5 import Tree
from sonocadx.engine.storage.project import Project
from sonocadx.engine.study.records import Stamp, result_id

ROUNDING = 1e-9
"""Sums that are added in another order differ by less than this."""


@runtime_checkable
class Filtered(Protocol):
    """Settings with a filter are marked stale by the lesions that fit it, and told apart by it."""

    @property
    def where(self) -> str: ...


@runtime_checkable
class BrokenDown(Protocol):
    """Settings with a variable are marked stale by its values, and told apart by it."""

    @property
    def by(self) -> str: ...


class FiledAnalysis(Analysis[SettingsT, FoundT]):
    """A subclass gives `kind`, `title`, `settings_type`, `inputs`, `compute`, `describe` and `about`.

    Its module should import numba and scikit-learn only inside `compute`, so that a page opens without them.
    """

    settings_type: type[SettingsT]
    """This is a frozen dataclass of plain values.

    Its field names are stored, so a new field needs a default.
    """
    no_longer_stored: frozenset[str] = frozenset()
    """An earlier release stored these keys in the document, and a repeat passes them over."""

    @abstractmethod
    def inputs(self, settings: SettingsT) -> Iterable[Input]:
        """Name the parts of a project whose change makes the result stale."""

    @abstractmethod
    def compute(self, source: Source, settings: SettingsT, options: Options) -> Job[FoundT]:
        """Work out the numbers. Wording and drawing them is left to `describe`."""

    @abstractmethod
    def about(self, settings: SettingsT) -> str:
        """Tell a result from others of its kind, in one line."""

    def variables(self, settings: SettingsT) -> list[str]:
        """Name the lesions' variables whose change makes the result stale."""
        return [settings.by] if isinstance(settings, BrokenDown) and settings.by else []

    def pack(self, found: FoundT) -> Tree | None:
        """Give what a page needs beyond the outcome, to be stored beside it."""
        return None

    def unpack(self, details: Tree) -> FoundT | None:
        """Undo `pack`."""
        return None

    def stored_settings(self, settings: SettingsT) -> dict[str, Any]:
        """Give the settings as they are stored. An analysis overrides this to leave out a path."""
        return asdict(cast(Any, settings))

    def read_settings(self, stored: Mapping[str, Any]) -> SettingsT:
        return self.settings_type(**{name: _frozen(value) for name, value in stored.items()})

    def run(
        self, source: Source, settings: SettingsT, options: Options = USUAL
    ) -> Job[Result[SettingsT, FoundT]]:
        project = options.keeper(source)
        inputs = yield from self._state_of_inputs(source, settings, options)
        found = yield from self.compute(source, settings, options)
        outcome, id_ = self.describe(found), ""
        stamp = Stamp.now(options.author or (project.author if project else ""))
        if project and project.read_only:
            outcome = outcome._replace(
                notes=[*outcome.notes, f"This was not stored, because {project.read_only}."]
            )
        elif project:
            record = Record(
                id=(id_ := result_id(self.kind)),
                stamp=stamp,
                settings=self.stored_settings(settings),
                versions=versions_of("numpy", "scipy"),
                inputs=inputs,
                source="project" if source is project else "table",
            )
            write_result(project, ResultFile(record, outcome, self.pack(found)))
        return Result(id=id_, stamp=stamp, settings=settings, outcome=outcome, found=found)

    def _state_of_inputs(self, source: Source, settings: SettingsT, options: Options) -> Job[Snapshot]:
        if not isinstance(source, Project) or source.read_only:
            return {}
        if not (inputs := list(self.inputs(settings))):
            return {}
        if Input.OUTLINES in inputs:
            from sonocadx.engine.outlining.outline import outline_pending

            yield from outline_pending(source, options.n_jobs)  # Or the analysis would make itself stale.
        known = (known_name(name, variable_names(source)) for name in self.variables(settings))
        return snapshot(
            source, [*inputs, *(variable_input(name) for name in known if name)], self._filter(settings)
        )

    def _filter(self, settings: SettingsT) -> str:
        """Give the filter on the project's own lesions."""
        return settings.where if isinstance(settings, Filtered) else ""

    def ids(self, project: Project) -> list[str]:
        return [id_ for id_ in analysis_ids(project) if kind_of(id_) == self.kind]

    def heading(self, project: Project, id_: str) -> Heading:
        record = read_record(project, id_)
        settings = self.read_settings(record.settings)
        parts = [self.about(settings)]
        if isinstance(settings, Filtered):
            parts.append(settings.where)
        if isinstance(settings, BrokenDown) and settings.by:
            parts.append(f"by {settings.by}")
        if record.source == "table":
            parts.append("from a table")
        elif lesions := max(map(len, record.inputs.values()), default=0):
            parts.append(f"of the project's {count_of(lesions, 'lesion')}")
        return Heading(record.stamp, " · ".join(filter(None, parts)))

    def open(self, project: Project, id_: str) -> Result[SettingsT, FoundT]:
        record, outcome, details = read_result(project, id_)
        return Result(
            id=id_,
            stamp=record.stamp,
            settings=self.read_settings(record.settings),
            outcome=outcome,
            found=None if details is None else self.unpack(details),
        )

    def why_stale(self, project: Project, id_: str, options: Options = USUAL) -> Job[str]:
        yield Progress("Comparing with the project", 0, 0)
        record = read_record(project, id_)
        if not record.inputs:
            return ""
        try:
            where = self._filter(self.read_settings(record.settings))
            return stale_sentence(changes_since(record.inputs, project, where))
        except DamagedError:
            raise
        except InputError as error:
            return f"Stale. This result could not be made now. {error}"

    def repeat(self, project: Project, id_: str, options: Options = USUAL) -> Job[Verdict]:
        record, outcome, _ = read_result(project, id_)
        if record.source == "table":
            raise InputError(
                "This result is of a table, which the project does not hold. Run it on that table again."
            )
        found = yield from self.compute(project, self.read_settings(record.settings), options)
        same = same_numbers(outcome.document, self.describe(found).document, self.no_longer_stored)
        return Verdict(same, repeat_verdict(same))


def same_numbers(before: Any, after: Any, ignored: frozenset[str] = frozenset()) -> bool:
    """Compare two JSON documents' numbers. A later release may word things anew, and add keys."""
    if isinstance(before, Mapping):
        return isinstance(after, Mapping) and all(
            same_numbers(item, after.get(key), ignored) for key, item in before.items() if key not in ignored
        )
    if isinstance(before, list):
        if not isinstance(after, list | tuple):
            return False
        if all(isinstance(item, str) for item in (*before, *after)):
            return True
        return len(before) == len(after) and all(map(same_numbers, before, after, repeat(ignored)))
    if isinstance(before, str):
        return isinstance(after, str)
    if before is None or after is None:
        return before is after
    return isinstance(after, int | float) and math.isclose(before, after, rel_tol=ROUNDING, abs_tol=ROUNDING)


def _frozen(value: Any) -> Any:
    return tuple(map(_frozen, value)) if isinstance(value, list) else value
