"""A project folder. What is in memory changes only after it is on disk."""

import shutil
import threading
from collections.abc import Iterable, Iterator, Mapping
from contextlib import AbstractContextManager, closing, contextmanager, nullcontext
from dataclasses import replace
from pathlib import Path

import numpy as np

from sonocadx.engine.errors import InputError
from sonocadx.engine.storage.atomic import PARTIAL_SUFFIX
from sonocadx.engine.storage.hdf5 import Tree, read_attributes, read_tree, write_tree
from sonocadx.engine.storage.image_file import fingerprint, pack_scan, unpack_scan
from sonocadx.engine.storage.lock import LOCK_FILES, WriterLock
from sonocadx.engine.storage.marks_file import VIEWS_PER_SHARD, pack_marks, unpack_marks
from sonocadx.engine.storage.run_file import pack_run, unpack_heading, unpack_run
from sonocadx.engine.storage.study_file import pack_study, pack_truth, unpack_study, unpack_truth
from sonocadx.engine.study.marks import Mark, Status, view_status
from sonocadx.engine.study.records import Study, Truth, View
from sonocadx.engine.study.runs import Run, RunInfo, Settings
from sonocadx.imaging.geometry import Mask, Point
from sonocadx.imaging.scan import Scan

FORMAT_VERSION = 1
SUFFIX = ".sonocadx"


def is_project(path: Path) -> bool:
    return (path / "study.h5").is_file()


class Project:
    def __init__(self, path: Path) -> None:
        """Open a project: for writing, unless `read_only` then says why not."""
        if not is_project(path):
            raise InputError(f"{path}: {'this is not a' if path.exists() else 'there is no such'} project.")
        self.path = path
        self._read_study()  # Before the lock, so that a newer project is refused untouched.
        self.marking = threading.RLock()
        """Hold this to save a mark or a study that depends on the one before."""
        self._lock = WriterLock(path)
        self.read_only = self._lock.refusal
        try:
            self._load()
        except BaseException:
            self.close()
            raise

    @classmethod
    def create(cls, path: Path) -> "Project":
        if path.exists() and any(
            item.name not in LOCK_FILES and item.suffix != PARTIAL_SUFFIX for item in path.iterdir()
        ):
            raise InputError(f"{path}: this folder already holds files. Choose a new name for the project.")
        path.mkdir(parents=True, exist_ok=True)
        _write_study(path, Study(), 0)
        return cls(path)

    def _read_study(self) -> Tree:
        tree = read_tree(self.path / "study.h5")
        if tree["format_version"] > FORMAT_VERSION:
            raise InputError(f"{self.path}: a newer sonocadx made this project. Update sonocadx to open it.")
        return tree

    def _load(self) -> None:
        tree = self._read_study()
        self.study = unpack_study(tree)
        self._revision: int = tree["revision"]
        self.truth: Mapping[str, Truth] = {}
        if self._revision:
            revisions = read_tree(self.path / "truth.h5")
            if str(self._revision) not in revisions:
                raise InputError(f"{self.path / 'truth.h5'}: this file is not of the same date as study.h5.")
            self.truth = unpack_truth(revisions[str(self._revision)])
        self._shards = {
            int(file.stem): unpack_marks(read_tree(file)) for file in self.path.glob("marks/[0-9]*.h5")
        }

    def close(self) -> None:
        self._lock.release()

    def require_writable(self) -> None:
        if self.read_only:
            raise InputError(f"{self.path}: the project cannot be changed, because {self.read_only}.")

    def commit(self, study: Study, truth: Mapping[str, Truth]) -> None:
        """Replace the lesions, views and pathology together."""
        self.require_writable()
        # Both revisions are kept, so that study.h5 finds its own whether or not it gets replaced.
        revision = self._revision + 1
        write_tree(
            self.path / "truth.h5",
            {str(revision - 1): pack_truth(self.truth), str(revision): pack_truth(truth)},
        )
        _write_study(self.path, study, revision)
        self.truth, self.study, self._revision = truth, study, revision

    def truth_of(self, lesion: str) -> Truth:
        return self.truth.get(lesion, Truth())

    def save_study(self, study: Study) -> None:
        """For a change that leaves the lesions as they are. Hold `marking` from reading the study to here."""
        self.require_writable()
        _write_study(self.path, study, self._revision)
        self.study = study

    def save_views(self, changed: Iterable[View]) -> None:
        with self.marking:
            views = {**self.study.view_by_id, **{view.id: view for view in changed}}
            self.save_study(replace(self.study, views=tuple(views.values())))

    def add_frame(self, name: str, index: int, scan: Scan) -> None:
        self.require_writable()
        write_tree(self._image_path(name, index), pack_scan(scan), compress=True)

    def add_mask(self, mask: Mask) -> str:
        scan = Scan.whole(mask.view(np.uint8))
        self.add_frame(name := fingerprint(scan.pixels), 0, scan)
        return name

    def remove_unused_images(self) -> None:
        # From the file, not from memory: a commit can fail after its rename.
        views = read_tree(self.path / "study.h5")["views"]
        used = {*views["image"], *filter(None, views["reference"])}
        for file in list(self.path.glob("images/*")):
            if file.suffix in (".h5", PARTIAL_SUFFIX) and file.name.partition(".")[0] not in used:
                file.unlink()

    def scan(self, view: View) -> Scan:
        """The frame to measure."""
        return self.frame(view, view.frame)

    def frame(self, view: View, index: int) -> Scan:
        """Each frame is a file of its own, so this reads and checks no other."""
        return unpack_scan(read_tree(self._image_path(view.image, index))).rescaled(view.spacing)

    def reference(self, view: View) -> Mask | None:
        if not view.reference or view.frame:
            return None
        return unpack_scan(read_tree(self._image_path(view.reference))).pixels > 0

    def _image_path(self, name: str, index: int = 0) -> Path:
        return self.path / "images" / (f"{name}.{index:04d}.h5" if index else f"{name}.h5")

    def mark(self, view: View) -> Mark | None:
        return self._shards.get(view.id // VIEWS_PER_SHARD, {}).get(view.id)

    def centre(self, view: View) -> Point | None:
        """The mark's, or else the imported one."""
        return mark.centre if (mark := self.mark(view)) else view.centre

    def status(self, view: View) -> Status:
        return view_status(view, self.mark(view))

    def save_marks(self, changes: Mapping[View, Mark | None]) -> None:
        self.require_writable()
        with self.marking:
            for shard in {view.id // VIEWS_PER_SHARD for view in changes}:
                changed = {
                    view.id: mark for view, mark in changes.items() if view.id // VIEWS_PER_SHARD == shard
                }
                marks = {id_: mark for id_, mark in (self._shards.get(shard, {}) | changed).items() if mark}
                write_tree(self.path / "marks" / f"{shard:04d}.h5", pack_marks(marks))
                self._shards[shard] = marks

    def save_run(self, run: Run) -> None:
        self.require_writable()
        write_tree(self.path / "runs" / f"{run.info.id}.h5", pack_run(run))

    def run_ids(self) -> list[str]:
        """The newest first."""
        return sorted((file.stem for file in self.path.glob("runs/[0-9]*.h5")), reverse=True)

    def run_heading(self, id_: str) -> tuple[RunInfo, Settings] | None:
        """None if the file is damaged; `load_run` then names it."""
        try:
            return unpack_heading(read_attributes(self.path / "runs" / f"{id_}.h5"))
        except (OSError, KeyError, ValueError, TypeError, RuntimeError):
            return None

    def load_run(self, id_: str) -> Run:
        return unpack_run(read_tree(self.path / "runs" / f"{id_}.h5"))


def _write_study(path: Path, study: Study, revision: int) -> None:
    write_tree(
        path / "study.h5", {"format_version": FORMAT_VERSION, "revision": revision, **pack_study(study)}
    )


def project_or_table(path: Path) -> AbstractContextManager[Project | Path]:
    """The source of an analysis: a project, opened, or the path of a table."""
    return closing(Project(path)) if path.is_dir() or path.suffix == SUFFIX else nullcontext(path)


@contextmanager
def opened_or_created(path: Path) -> Iterator[Project]:
    """A project that was made for a job does not outlive the job's failure."""
    existed, was_project = path.exists(), is_project(path)
    project = Project(path) if was_project else Project.create(path)
    try:
        with closing(project):
            yield project
    except BaseException:
        if not was_project:
            shutil.rmtree(path)
            if existed:
                path.mkdir()
        raise
