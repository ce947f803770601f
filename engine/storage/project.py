"""A project holds a study with its marks and runs. What is in memory changes only after it is on disk."""

from collections.abc import Iterable, Mapping, Sequence, Set
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import numpy as np

from sonocadx.engine.core.atomic import PARTIAL_SUFFIX, replace_file
from sonocadx.engine.core.errors import DamagedError, InputError
from sonocadx.engine.core.file_names import is_clutter
from sonocadx.engine.storage.hdf5 import Tree, read_attributes, write_tree
from sonocadx.engine.storage.lock import LOCK_FILES, WriterLock
from sonocadx.engine.storage.marks_file import earlier_file, pack_marks, shard_file, unpack_marks
from sonocadx.engine.storage.migration import FORMAT_VERSION as FORMAT_VERSION
from sonocadx.engine.storage.project_images import ProjectImages
from sonocadx.engine.storage.run_file import pack_run, unpack_heading, unpack_run
from sonocadx.engine.storage.spare import STUDY
from sonocadx.engine.storage.study_file import (
    pack_study,
    pack_truth,
    repack_views,
    unpack_study,
    unpack_truth,
)
from sonocadx.engine.study.changes import mark_event, study_events, truth_events, view_events
from sonocadx.engine.study.history import Event
from sonocadx.engine.study.marks import Mark, Method, Status, view_status
from sonocadx.engine.study.records import Study, Truth, View
from sonocadx.engine.study.runs import Run, RunInfo, Settings
from sonocadx.imaging.geometry import Point

SUFFIX = ".sonocadx"
OTHER_DATE = "the file is not of the same date as study.h5"
REMOVING = "removing"
NEW_PROJECTS_METHOD = Method.LEARNED


class Project(ProjectImages):
    """Asking for what a damaged file held raises `DamagedError`, so that nothing takes it for empty."""

    @classmethod
    def create(cls, path: Path) -> "Project":
        _require_unused(path)
        path.mkdir(parents=True, exist_ok=True)
        lock = WriterLock(path)
        try:
            if lock.refusal:
                raise InputError(f"{path}: the project cannot be made, because {lock.refusal}.")
            _require_unused(path)  # Another program may have made it meanwhile.
            write_tree(path / STUDY, _study_tree(pack_study(Study()), 0, NEW_PROJECTS_METHOD))
        finally:
            lock.release()
        return cls(path)

    def _load(self, study: Tree) -> None:
        self.study = unpack_study(study)
        self.method = Method(study["outline_method"])
        """This says how a click is outlined."""
        self._packed: Tree = {}
        """This is the study as `save_views` last stored it, unless something else has changed it since."""
        self._revision: int = study["revision"]
        self._truth: Mapping[str, Truth] = {}
        self._shards: dict[str, dict[int, Mark]] = {}
        with suppress(DamagedError):
            if self._revision:
                if revision := self.read("truth.h5").get(str(self._revision)):
                    self._truth = unpack_truth(revision)
                else:
                    self.note_damage("truth.h5", OTHER_DATE)
        for name in self.files_in("marks"):
            with suppress(DamagedError):
                self._shards[name] = unpack_marks(self.read(name))
        self._by_status: dict[Status, set[int]] = {status: set() for status in Status}
        self._sort(self.study.views)

    def _sort(self, views: Iterable[View]) -> None:
        for view in views:
            status = self.status(view)
            for other, ids in self._by_status.items():
                (ids.add if other is status else ids.discard)(view.id)

    def _take(self, study: Study) -> None:
        before, self.study, self._packed = self.study.view_by_id, study, {}
        self._sort(view for view in study.views if before.get(view.id) is not view)
        gone = before.keys() - study.view_by_id.keys()
        for ids in self._by_status.values():
            ids -= gone

    def views_with(self, status: Status) -> Set[int]:
        """Return the ids of the views with a status. They are kept ready, as a study may be large."""
        return self._by_status[status]

    @property
    def truth(self) -> Mapping[str, Truth]:
        self.require_whole("truth.h5")
        return self._truth

    def truth_of(self, lesion: str) -> Truth:
        return self.truth.get(lesion, Truth())

    def commit(self, study: Study, truth: Mapping[str, Truth], events: Sequence[Event] = ()) -> None:
        """Replace the lesions, views and pathology together. By default the events are what differs."""
        with self.marking:
            if not events:
                events = [
                    *study_events(self.study, study),
                    *truth_events(self.study, self.truth, study, truth),
                ]
            # Both revisions are kept, so that study.h5 finds its own whether or not it gets replaced.
            revision = self._revision + 1
            self.require_writable()
            self.require_whole(STUDY)
            both = {str(revision - 1): pack_truth(self.truth), str(revision): pack_truth(truth)}
            write_tree(self.path / "truth.h5", both)
            self._write_study(pack_study(study), revision, self.method, *events)
            self._truth, self._revision = truth, revision
            self._take(study)

    def save_study(self, study: Study, author: str = "", note: str = "") -> None:
        """Save a change that keeps the lesions. Hold `marking` from reading the study to here."""
        events = _signed(study_events(self.study, study), author, note)
        self._write_study(pack_study(study), self._revision, self.method, *events)
        self._take(study)

    def save_views(self, changed: Iterable[View], author: str = "", note: str = "") -> None:
        with self.marking:
            old, new = self.study.view_by_id, {view.id: view for view in changed}
            study = replace(self.study, views=tuple({**old, **new}.values()))
            packed = repack_views(self._packed or pack_study(self.study), study, new)
            events = (event for id_, view in new.items() for event in view_events(old[id_], view))
            self._write_study(packed, self._revision, self.method, *_signed(events, author, note))
            self.study, self._packed = study, packed
            self._sort(new.values())

    def set_method(self, method: Method) -> None:
        """Choose how the clicks to come are outlined. This changes no outline."""
        with self.marking:
            if method is not self.method:
                event = Event("method", "Study", f"outline method from {self.method} to {method}")
                self._write_study(pack_study(self.study), self._revision, method, event)
                self.method = method

    def mend_study(self, reason: str) -> None:
        """Write `study.h5` again from memory. The damaged bytes are kept."""
        with self.marking:
            self.require_writable()
            if (self.path / STUDY).exists():
                replace_file(self._place_for_damaged(STUDY), (self.path / STUDY).read_bytes())
            self._forget_damage(STUDY)
            self.format_version = FORMAT_VERSION
            event = Event("project", "Study", f"{STUDY} written again, with nothing lost: {reason}")
            self._write_study(pack_study(self.study), self._revision, self.method, event)

    def _write_study(self, packed: Tree, revision: int, method: Method, *events: Event) -> None:
        self.write(STUDY, _study_tree(packed, revision, method), *events, compress=True)

    def begin_removal(self) -> None:
        """Note that images are about to be removed, so that the next opening completes it after a crash."""
        self.require_writable()
        replace_file(self.path / REMOVING, b"")

    def complete_removal(self) -> None:
        """Delete the pixels and marks that no view uses any longer, with any damaged copy of the pixels."""
        with self.marking:
            self.remove_unused_images(damaged_too=True)
            views = self.study.view_by_id
            with suppress(OSError):  # The pixels are gone, and the next opening sees to the marks.
                for name, marks in list(self._shards.items()):
                    if not marks.keys() <= views.keys():
                        kept = {id_: mark for id_, mark in marks.items() if id_ in views}
                        self.write(name, pack_marks(kept))
                        self._shards[name] = kept
                (self.path / REMOVING).unlink(missing_ok=True)

    def _sweep(self) -> None:
        super()._sweep()
        if (self.path / REMOVING).exists():
            with suppress(OSError, InputError):
                self.complete_removal()

    def mark(self, view: View) -> Mark | None:
        self.require_whole(name := shard_file(view.id))
        return self._shards.get(name, {}).get(view.id)

    def mark_is_damaged(self, view: View) -> bool:
        return shard_file(view.id) in self.damaged

    def centre(self, view: View) -> Point | None:
        """Return the mark's centre, or else the imported one."""
        return mark.centre if (mark := self.mark(view)) else view.centre

    def status(self, view: View) -> Status:
        """A view whose mark is damaged counts as unmarked here, and so is not outlined again."""
        return Status.UNMARKED if self.mark_is_damaged(view) else view_status(view, self.mark(view))

    def save_marks(self, changes: Mapping[View, Mark | None], author: str = "", note: str = "") -> None:
        """Set or remove marks. `note` tells the history how the change came about."""
        self.require_writable()
        with self.marking:
            by_file: dict[str, dict[int, Mark | None]] = {}
            for view, mark in changes.items():
                if mark is not self.mark(view):
                    by_file.setdefault(shard_file(view.id), {})[view.id] = mark
            for name, changed in by_file.items():
                old = self._shards.get(name, {})
                marks = {id_: mark for id_, mark in (old | changed).items() if mark}
                self._keep_replaced({id_: old[id_] for id_ in changed if id_ in old}, changed)
                events = (mark_event(id_, old.get(id_), mark) for id_, mark in changed.items())
                self.write(name, pack_marks(marks), *_signed(events, author, note))
                self._shards[name] = marks
                self._sort(filter(None, map(self.study.view_by_id.get, changed)))

    def add_marks(self, by_view: Mapping[int, Mark]) -> None:
        """Store the marks of views that the next commit will add. Their ids must be reserved."""
        by_file: dict[str, dict[int, Mark]] = {}
        for id_, mark in by_view.items():
            name = shard_file(id_)
            by_file.setdefault(name, dict(self._shards.get(name, {})))[id_] = mark
        for name, marks in by_file.items():
            self.write(name, pack_marks(marks))
            self._shards[name] = marks

    def _keep_replaced(self, old: Mapping[int, Mark], new: Mapping[int, Mark | None]) -> None:
        """Store the outlines that are about to be replaced, so that none is ever lost."""
        views = self.study.view_by_id
        replaced = {
            id_: mark for id_, mark in old.items() if id_ in views and not mark.same_outline(new[id_])
        }
        if replaced:
            self._prepare()
            frames = np.array([views[id_].frame for id_ in replaced], np.int64)
            tree = pack_marks(replaced) | {"frame": frames}
            write_tree(self.path / earlier_file(next(iter(replaced))), tree, compress=True)

    def give_up(self, name: str, reason: str, set_aside: bool) -> None:
        with self.marking:
            super().give_up(name, reason, set_aside)
            if name in self._shards:  # It was whole when the project was opened.
                self.write(name, pack_marks(self._shards[name]))
            elif name.startswith("marks/"):
                self._sort(self.study.views)

    def save_run(self, run: Run) -> None:
        event = Event("analysis", "Repeatability", f"run {run.info.id} saved", run.info.stamp.author)
        self.write(f"runs/{run.info.id}.h5", pack_run(run), event)

    def run_ids(self) -> list[str]:
        """List the stored runs, the newest first."""
        return [id_ for name in reversed(self.files_in("runs")) if (id_ := Path(name).stem)[0].isdecimal()]

    def run_heading(self, id_: str) -> tuple[RunInfo, Settings] | None:
        """Read a run's heading. It is None if the file is damaged; `load_run` then names it."""
        try:
            return unpack_heading(read_attributes(self.path / "runs" / f"{id_}.h5"))
        except (OSError, KeyError, ValueError, TypeError, RuntimeError):
            return None

    def load_run(self, id_: str) -> Run:
        return unpack_run(self.read(f"runs/{id_}.h5"))


def _study_tree(packed: Tree, revision: int, method: Method) -> Tree:
    heading = {"format_version": FORMAT_VERSION, "revision": revision, "outline_method": method.value}
    return heading | packed


def _signed(events: Iterable[Event], author: str, note: str) -> list[Event]:
    prefix = f"{note}: " if note else ""
    return [event._replace(author=author, detail=prefix + event.detail) for event in events]


def _require_unused(path: Path) -> None:
    names = [item.name for item in path.iterdir()] if path.exists() else []
    if not all(name in LOCK_FILES or name.endswith(PARTIAL_SUFFIX) or is_clutter(name) for name in names):
        raise InputError(f"{path}: this folder already holds files. Choose a new name for the project.")
