"""Sorts the files of an import into scans and masks, and gives a scan the row that names it."""

import os
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from sonocadx.engine.core.errors import InputError
from sonocadx.engine.importing.find_files import File, Skipped
from sonocadx.engine.tables.pathology import Entry, Sheet
from sonocadx.imaging.io.read import Readable

_MASK_SUFFIX = re.compile(r"(?P<scan>.+?)[_\- .](?P<kind>mask|tumou?r|seg|gt|other)[_\- ]?(?P<number>\d*)")
_MASK_FOLDERS = {"mask", "masks", "gt", "ground_truth", "labels", "segmentations"}
_FURTHER_FINDING = "the mask of a further finding; only the main lesion is imported"


class Source(NamedTuple):
    """A `File` that should hold a scan."""

    path: Path
    folders: tuple[str, ...]
    content: Readable
    mask: File | None = None
    entry: Entry | None = None
    """The row that names this file."""


class _Finder:
    """Finds the file that a cell names, with or without its folders and its extension."""

    def __init__(self, files: Sequence[File], sheet: Sheet) -> None:
        self._sheet = sheet
        self._real = {file.path: Path(os.path.realpath(file.path)) for file in files if sheet.entries}
        self._by_real = {real: path for path, real in self._real.items()}
        self._by_name: dict[str, list[Path]] = defaultdict(list)
        for file in files:
            for name in {file.path.name.casefold(), file.path.stem.casefold()}:
                self._by_name[name].append(file.path)

    def typed_path(self, text: str) -> Path:
        return self._sheet.path.parent / text.replace("\\", "/")

    def __call__(self, text: str, entry: Entry, mask: bool) -> Path | None:
        *folders, name = PurePosixPath(text.replace("\\", "/").casefold()).parts or ("",)
        typed = self.typed_path(text).resolve()
        if typed in self._by_real:
            return self._by_real[typed]

        def fit(path: Path) -> tuple[int, bool]:
            above = reversed(self._real[path].parent.parts)
            agreeing = sum(a.casefold() == b for a, b in zip(above, reversed(folders), strict=False))
            return agreeing, _in_mask_folder(path) == mask

        fits = {path: fit(path) for path in self._by_name.get(name, [])}
        best = max(fits.values(), default=(0, False))
        found = [path for path in fits if fits[path] == best]
        # If a folder is named, it must agree: every patient may have a 1.dcm.
        if not found or (folders and not best[0]):
            return None
        if len(found) > 1:
            cause = f"'{text}' could be {found[0]} or {found[1]}. Give its path from the table's folder"
            raise InputError(f"{self._sheet.path}, row {entry.row}: {cause}.")
        return found[0]


def _in_mask_folder(path: Path) -> bool:
    return path.parent.name.casefold() in _MASK_FOLDERS


def sort_files(files: Sequence[File], sheet: Sheet) -> tuple[list[Source], list[Skipped]]:
    """The scans, each with its mask and its row, and the files that will not be used."""
    find, sources = _Finder(files, sheet), {file.path: Source(*file) for file in files}
    listed = {file.path: file for file in files}
    not_scans: dict[Path, str] = {}
    skipped = []
    for entry in sheet.entries:
        others = (find(name, entry, mask=True) for name in entry.other_masks)
        not_scans |= {path: _FURTHER_FINDING for path in others if path}
        image = find(entry.image, entry, mask=False) if entry.image else None
        mask = (find(entry.mask, entry, mask=True) or find.typed_path(entry.mask)) if entry.mask else None
        if mask:
            not_scans[mask] = "a mask whose image was not found"
        if image and (earlier := sources[image].entry):
            if earlier._replace(row=entry.row) != entry:
                skipped.append(
                    Skipped(str(image), f"row {entry.row} names it again; row {earlier.row} is used")
                )
        elif image:
            sources[image] = sources[image]._replace(
                mask=listed.get(mask, File(mask, (), mask)) if mask else None, entry=entry
            )
    unlisted = [path for path, source in sources.items() if not source.entry and path not in not_scans]
    for path, scan in list(_masks_by_name(unlisted, sources.keys() - not_scans.keys())):
        not_scans[path] = _FURTHER_FINDING
        if scan and not sources[scan].mask:
            sources[scan] = sources[scan]._replace(mask=listed[path])
    scans = [source for path, source in sources.items() if path not in not_scans or source.entry]
    used = {path for scan in scans for path in (scan.path, scan.mask and scan.mask.path)}
    return scans, skipped + [Skipped(str(path), not_scans[path]) for path in sources if path not in used]


def _masks_by_name(candidates: Iterable[Path], files: Iterable[Path]) -> Iterator[tuple[Path, Path | None]]:
    """Each file that is named as another's mask, with that scan; None if it is of a further finding."""
    by_stem: dict[str, list[Path]] = defaultdict(list)
    for path in files:
        if not _in_mask_folder(path):
            by_stem[path.stem.casefold()].append(path)
    for path in candidates:
        suffixed = _MASK_SUFFIX.fullmatch(path.stem.casefold())
        if suffixed or _in_mask_folder(path):
            scans = by_stem[suffixed["scan"] if suffixed else path.stem.casefold()]
            for folder in (path.parent, path.parent.parent):
                scans = [scan for scan in scans if scan.is_relative_to(folder)] or scans
            if len(scans) == 1:
                yield path, None if suffixed and suffixed["kind"] == "other" else scans[0]
