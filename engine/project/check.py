"""This module verifies every file of a project. It takes no lock and changes nothing."""

from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any, NamedTuple

from sonocadx.engine.core.errors import MISSING, DamagedError, InputError
from sonocadx.engine.core.jobs import Job, Progress, in_parallel
from sonocadx.engine.core.wording import count_of
from sonocadx.engine.observer.sync_copies import SyncCopy, sync_copies
from sonocadx.engine.storage.folder import original_of, require_project
from sonocadx.engine.storage.hdf5 import (
    Tree,
    decode_foreign_tree,
    looks_sealed,
    read_attributes,
    read_seal,
    verify_seal,
)
from sonocadx.engine.storage.image_file import image_file
from sonocadx.engine.storage.migration import FORMAT_1_FILES, ORIGINALS, names_in, require_known
from sonocadx.engine.storage.project import OTHER_DATE, Project
from sonocadx.engine.storage.snapshot import Snapshot, take_snapshot
from sonocadx.engine.storage.spare import SPARE, STUDY
from sonocadx.engine.storage.study_file import unpack_study
from sonocadx.engine.storage.trail import ANCHOR, CUT_SHORT, Anchor, Part, part_name, unpack_part
from sonocadx.engine.storage.trail_check import ALTERED, OLDER, given_up, trail_problems

_MAX_BYTES = 1_000_000_000  # Of one table, unpacked. A study of 28,500 views takes 8 MB.

Keep = Callable[[str, bytes], object]


class Checked(NamedTuple):
    files: int
    problems: dict[str, str]
    """This says what is wrong, by the file's path within the project."""
    given_up: list[str]
    copies: list[SyncCopy]
    """A sync program left these conflicted copies. They are no damage, but may hold work."""

    def __str__(self) -> str:
        if self.problems:
            verdict = f"Damaged or missing: {count_of(len(self.problems), 'file')}."
        elif unmerged := sum(copy.answers for copy in self.copies):
            verdict = f"The files are whole, but the project lacks {count_of(unmerged, 'answer')}."
        else:
            verdict = f"No damage found in {count_of(self.files, 'file')}."
        if self.given_up:
            verdict += f" Given up earlier: {count_of(len(self.given_up), 'file')}."
        return verdict

    def document(self) -> dict[str, Any]:
        return {
            "ok": not self.problems,
            "problems": [{"path": name, "reason": reason} for name, reason in self.problems.items()],
            "files": self.files,
            "given_up": self.given_up,
            "copies": [copy.document() for copy in self.copies],
        }


def check_project(path: Path, keep: Keep = lambda *_: None, stage: str = "Checking") -> Job[Checked]:
    """Verify a project. `keep` is handed each whole file; together they are the project at one moment."""
    yield Progress(stage, 0, 0)
    if not (path / "history").is_dir() and not (path / "images").is_dir():
        require_project(path)
    inspection = _Inspection(snapshot := take_snapshot(path))
    names, files = inspection.names(), 0
    with closing(in_parallel(inspection.verified, names)) as contents:
        for done, (name, content) in enumerate(zip(names, contents, strict=True), 1):
            if content:
                keep(name, content)
                files += 1
            yield Progress(stage, done, len(names))
    for name in snapshot.pending:
        keep(name, b"")
    problems, lost = inspection.problems, given_up(inspection.parts)
    found = {name: reason for name, reason in problems.items() if not (name in lost and reason == MISSING)}
    for name, reason in trail_problems(inspection.parts, inspection.anchors):
        if name not in lost:
            found.setdefault(name, reason)
    images_went = any(name.startswith("images/") and reason == MISSING for name, reason in found.items())
    if images_went and not snapshot.held.get(STUDY, b"").startswith(read_seal(path / STUDY)):
        raise InputError(f"{path}: its images were changed meanwhile. Try again.")
    return Checked(files, dict(sorted(found.items())), sorted(lost), sync_copies(path))


class _Inspection:
    def __init__(self, snapshot: Snapshot) -> None:
        self._snapshot, self._folder = snapshot, snapshot.folder
        self.problems: dict[str, str] = {}
        self.anchors: dict[str, Anchor] = {}
        self.parts: dict[int, Part] = {}
        self._expected = {STUDY}
        self._images_known = False
        with self._noting(STUDY):
            self._follow_study()
        for name in snapshot.names:
            if (number := Path(name).stem).isdecimal() and name == part_name(int(number)):
                self._expected.add(name)
                with self._noting(name):
                    self.parts[int(number)] = unpack_part(int(number), self._tree(name), snapshot.pending)
        self.parts = dict(sorted(self.parts.items()))
        if self.parts:
            self._expected |= self.parts[max(self.parts)].files

    def names(self) -> list[str]:
        """An image that no view uses is a leftover."""
        found = self._snapshot.names
        kept = {name for name in found if not (self._images_known and name.startswith("images/"))}
        for name in self._expected.difference(found):
            self.problems[name] = MISSING
        return sorted(kept | self._expected.intersection(found))

    def verified(self, name: str) -> bytes:
        """Return a file's content, which is empty if it is damaged or is not one of ours."""
        with self._noting(name):
            content = self._snapshot.content(name)
            if name in self._expected or looks_sealed(content):
                verify_seal(content, self._folder / name)
                if not name.startswith(("images/", "history/", ORIGINALS)) and not original_of(name):
                    self.anchors[name] = Anchor.of(read_attributes(content))
                return content
        return b""

    def _follow_study(self) -> None:
        tree = self._tree(STUDY)
        require_known(tree, self._folder)
        if tree["format_version"] == 1:
            self._expected.update(names_in(self._folder, FORMAT_1_FILES))
        elif ANCHOR in tree:  # The spare comes with the first change.
            self._expected.add(SPARE)
        found = set(self._snapshot.names)
        for view in unpack_study(tree).views:
            if view.reference:
                self._expected.add(image_file(view.reference))
            for frame in range(min(view.frames, len(found) + 1)):
                self._expected.add(image_file(view.image, frame))
        self._images_known = True
        if tree["revision"]:
            self._expected.add("truth.h5")
            with self._noting("truth.h5"):
                if str(tree["revision"]) not in self._tree("truth.h5"):
                    self.problems["truth.h5"] = OTHER_DATE

    def _tree(self, name: str) -> Tree:
        return decode_foreign_tree(self._snapshot.content(name), self._folder / name, _MAX_BYTES)

    @contextmanager
    def _noting(self, name: str) -> Iterator[None]:
        try:
            yield
        except DamagedError as error:
            self.problems[name] = error.reason
        except InputError:
            raise
        except FileNotFoundError:  # A checkpoint goes when its run is saved.
            if name in self._expected:
                self.problems[name] = MISSING
        except OSError as error:
            self.problems[name] = f"the file cannot be read ({error.strerror or error})"
        except (KeyError, ValueError, TypeError, AttributeError):
            self.problems[name] = "sonocadx did not write this file"


def give_up_damaged(project: Project) -> Job[dict[str, str]]:
    """For want of a backup, go on without the damaged files. Returns them."""
    project.require_writable()
    problems = (yield from check_project(project.path)).problems
    mended = {STUDY: problems[STUDY]} if problems.get(STUDY, OLDER) != OLDER else {}
    if mended:
        project.mend_study(mended[STUDY])
        problems = (yield from check_project(project.path)).problems
        if STUDY in problems:
            raise DamagedError(project.path / STUDY, problems[STUDY])
    for name, reason in problems.items():
        project.give_up(name, reason, set_aside=reason not in (OLDER, ALTERED, CUT_SHORT))
    if "truth.h5" in problems:
        project.commit(project.study, project.truth)
    unseen = {name.removeprefix("images/").partition(".")[0] for name in problems if "images/" in name}
    views = [view for view in project.study.views if view.image in unseen or view.reference in unseen]
    if views:  # No analysis can use a view without its picture.
        note = "image lost"
        project.save_marks({view: None for view in views if view.image in unseen}, note=note)
        project.save_views(
            (
                view._replace(centre=None) if view.image in unseen else view._replace(reference="")
                for view in views
            ),
            note=note,
        )
    return mended | problems
