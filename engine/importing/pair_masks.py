"""The files of an import are sorted here into scans and masks, and a scan gets the row that names it."""

import os
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from sonocadx.engine.core.errors import InputError
from sonocadx.engine.core.file_names import comparable
from sonocadx.engine.importing.find_files import TABLE_SUFFIXES, File, Skipped
from sonocadx.engine.importing.mask_names import FURTHER_FINDING, ORPHAN, Mask, lies_among_masks, pair_by_name
from sonocadx.engine.tables.pathology import Entry, Sheet
from sonocadx.imaging.io.read import Readable


class Source(NamedTuple):
    """A source is a `File` that should hold a scan."""

    path: Path
    folders: tuple[str, ...]
    content: Readable
    masks: tuple[Mask, ...] = ()
    entry: Entry | None = None
    """This is the row that names the file."""

    @property
    def file(self) -> File:
        return File(self.path, self.folders, self.content)


class _Finder:
    """This finds the file that a cell names, with or without its folders and its extension."""

    def __init__(self, files: Sequence[File], sheet: Sheet) -> None:
        self._sheet = sheet
        files = files if any(entry.image or entry.mask for entry in sheet.entries) else []
        self._real = {file.path: Path(os.path.realpath(file.path)) for file in files}
        self._by_real = {real: path for path, real in self._real.items()}
        self._by_name: dict[str, list[File]] = defaultdict(list)
        self._by_number: dict[str, list[File]] = defaultdict(list)
        for file in files:
            for name in {comparable(file.path.name), comparable(file.path.stem)}:
                self._by_name[name].append(file)
            if file.path.stem.isdigit():
                self._by_number[file.path.stem.lstrip("0") or "0"].append(file)

    def typed_path(self, text: str) -> Path:
        return self._sheet.path.parent / text.replace("\\", "/")

    def __call__(self, text: str, entry: Entry, mask: bool) -> Path | None:
        *folders, name = PurePosixPath(comparable(text.replace("\\", "/"))).parts or ("",)
        typed = self.typed_path(text).resolve()
        if typed in self._by_real:
            return self._by_real[typed]

        def fit(file: File) -> tuple[int, bool]:
            above = reversed(self._real[file.path].parent.parts)
            pairs = zip(above, reversed(folders), strict=False)
            return sum(comparable(real) == named for real, named in pairs), lies_among_masks(file) == mask

        # A spreadsheet makes 1 of the file name 000001.
        fits = {file.path: fit(file) for file in self._by_name.get(name) or self._by_number.get(name, [])}
        best = max(fits.values(), default=(0, False))
        found = [path for path in fits if fits[path] == best]
        # If a folder is named, it must agree: every patient may have a 1.dcm.
        if not found or (folders and not best[0]):
            return None
        if len(found) > 1:
            cause = f"'{text}' could be {found[0]} or {found[1]}. Give its path from the table's folder"
            raise InputError(f"{self._sheet.path}, row {entry.row}: {cause}.")
        return found[0]


def sort_files(files: Sequence[File], sheet: Sheet) -> tuple[list[Source], list[Skipped]]:
    """Return the scans, each with its masks and its row, and the files that will not be used."""
    sources = {file.path: Source(*file) for file in files}
    not_scans, skipped = _follow_rows(sources, sheet)
    named = [path for path, source in sources.items() if source.entry]
    pairs = pair_by_name([file for file in files if file.path not in not_scans], named)
    not_scans |= pairs.unused
    not_scans |= {
        path: "a table that was not used" for path in sources if path.suffix.lower() in TABLE_SUFFIXES
    }
    for path, masks in pairs.masks.items():
        not_scans |= {mask.file.path: FURTHER_FINDING for mask in masks}
        if not sources[path].masks:
            sources[path] = sources[path]._replace(masks=tuple(masks))
    scans = [source for path, source in sources.items() if path not in not_scans or source.entry]
    used = {scan.path for scan in scans} | {mask.file.path for scan in scans for mask in scan.masks}
    return scans, skipped + [Skipped(str(path), not_scans[path]) for path in sources if path not in used]


def _follow_rows(sources: dict[Path, Source], sheet: Sheet) -> tuple[dict[Path, str], list[Skipped]]:
    """Give each source its row and that row's mask. Return the masks that rows name, and the rows skipped."""
    find = _Finder([source.file for source in sources.values()], sheet)
    masks: dict[Path, str] = {}
    skipped = []
    for entry in sheet.entries:
        others = (find(name, entry, mask=True) for name in entry.other_masks)
        masks |= {path: FURTHER_FINDING for path in others if path}
        own: tuple[Mask, ...] = ()
        if entry.mask:
            path = find(entry.mask, entry, mask=True) or find.typed_path(entry.mask)
            masks[path] = ORPHAN
            own = (Mask(sources[path].file if path in sources else File(path, (), path), main=True),)
        if not entry.image or not (image := find(entry.image, entry, mask=False)):
            continue
        if not (earlier := sources[image].entry):
            sources[image] = sources[image]._replace(masks=own, entry=entry)
        elif earlier._replace(row=entry.row) != entry:
            _check_one_pathology(earlier, entry, sheet)
            skipped.append(Skipped(str(image), f"row {entry.row} names it again; row {earlier.row} is used"))
    return masks, skipped


def _check_one_pathology(earlier: Entry, entry: Entry, sheet: Sheet) -> None:
    """Two lesions in one image may differ, if something says which of them is meant."""
    first, second = (sheet.truth[row.case] for row in (earlier, entry))
    if "pathology" in first.conflicts(second) and not (earlier.mask or earlier.centre):
        raise InputError(
            f"{sheet.path}, row {entry.row}: '{entry.image}' is {second.pathology} here "
            f"but {first.pathology} in row {earlier.row}."
        )
