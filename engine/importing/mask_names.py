"""Masks are told from scans, and paired with them, by the names of their files and folders.

The mask of `scan_12.png` may be `scan_12_mask.png`, `masks/scan_12.png` or `Masks/mask_12.png`.
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from sonocadx.engine.core.file_names import comparable, is_clutter
from sonocadx.engine.importing.find_files import File

ORPHAN = "a mask whose image was not found"
FURTHER_FINDING = "the mask of a further finding; only the main lesion is imported"
CUT_OUT = "a cut-out of a scan that is imported whole"

_MASK = re.compile(r"(masks?|seg|segs|segmentations?|gt|anno|annotations?|labels?|roi|tumou?r|other)(\d*)")
_MASK_FOLDER = re.compile(
    r"((train(ing)?|test|val(id(ation)?)?|tumou?r|lesion|binary|benign|malignant|png|\d)*"
    r"(masks?|seg|segmentations?|gt|groundtruths?|annotations?|labels?|rois?|outlines?))+"
    r"(train(ing)?|test|val(id(ation)?)?|tr|ts|images?|png|\d)*"
)
_FEW = 20
_SCAN_WORDS = {"image", "img", "original"}
_MASK_FORMATS = (".nii", ".nii.gz", ".nrrd", ".json")
_PLAIN_PICTURES = (".png", ".jpg", ".jpeg", ".bmp", ".tif", ".tiff")
_NO_PICTURES = (".csv", ".tsv", ".txt", ".md", ".xlsx", ".xls", ".xml", ".pdf", ".db", ".ini")

Words = tuple[str, ...]


class Mask(NamedTuple):
    file: File
    main: bool
    """This is false for a numbered mask, such as `x_mask_1.png`, which yields to `x_mask.png`."""


class Pairs(NamedTuple):
    masks: dict[Path, list[Mask]]
    """These are the masks of each scan."""
    unused: dict[Path, str]
    """This says why a file that is no scan is nobody's mask either."""


class _Name(NamedTuple):
    """This is what a file's name and place say of it."""

    file: File
    words: Words
    """These name the scan: they are those of the file's name without 'mask' and its number."""
    kind: str = ""
    """This is the word that calls it a mask, if one does."""
    numbered: bool = False


def is_picture(path: Path) -> bool:
    return path.suffix.lower() not in _NO_PICTURES and not is_clutter(path.name)


def lies_among_masks(file: File) -> bool:
    folders = {file.path.parent.name, *file.folders}
    is_named = any(_MASK_FOLDER.fullmatch(re.sub(r"[\W_]+", "", name.casefold())) for name in folders)
    return is_named or file.path.name.casefold().endswith(_MASK_FORMATS)


def pair_by_name(files: Sequence[File], scans: Iterable[Path] = ()) -> Pairs:
    """Pair the files that are named as masks with the others. Those in `scans` are known to be no masks."""
    files, known = [file for file in files if is_picture(file.path)], set(scans)
    among_masks = {file.path for file in files if file.path not in known and lies_among_masks(file)}
    # If every file lies under a folder called GT, that says nothing about any of them.
    if len(among_masks) == len(files):
        among_masks = set()
    index = _Scans([file for file in files if file.path not in among_masks])
    claims: dict[Path, list[_Name]] = defaultdict(list)
    orphans = []
    for file in files:
        names = [] if file.path in known else list(_mask_names(file, file.path in among_masks))
        if found := next(filter(None, map(index.find, names)), None):
            claims[found[0]].append(found[1])
        elif file.path in among_masks or any(name.kind == "mask" for name in names):
            orphans.append(file.path)
    # A mask in another format may yet name its image from within.
    orphans = [path for path in orphans if path.suffix.lower() in _PLAIN_PICTURES]
    pairs = Pairs({}, dict.fromkeys(orphans, ORPHAN) if len(orphans) < len(files) else {})
    for scan, names in claims.items():
        _settle(scan, names, pairs)
    pairs.unused.update(dict.fromkeys(index.cut_outs(pairs.masks.keys()), CUT_OUT))
    return pairs


def _settle(scan: Path, names: list[_Name], pairs: Pairs) -> None:
    """Of masks that claim one scan from parallel folders, such as `benign` and `malignant`, one is right."""
    nearest = max(_shared_folders(name.file.path, scan) for name in names)
    for name in names:
        if name.kind == "other":
            pairs.unused[name.file.path] = FURTHER_FINDING
        elif _shared_folders(name.file.path, scan) < nearest:
            pairs.unused[name.file.path] = "a mask for an image that has another nearer to it"
        else:
            pairs.masks.setdefault(scan, []).append(Mask(name.file, not name.numbered))


def _words(path: Path) -> Words:
    stem = re.sub(r"(\.nii\.gz|\.[a-z]\w{0,4})$", "", comparable(path.name))
    return tuple(re.findall(r"[^\W_]+", stem))


def _plain(words: Iterable[str]) -> Words:
    """Split letters from digits and drop what only says 'image', so that `img12` and `12` are one name."""
    parts = (part for word in words for part in re.findall(r"\d+|\D+", word))
    return tuple(part for part in parts if part not in _SCAN_WORDS)


def _mask_names(file: File, among_masks: bool) -> Iterator[_Name]:
    """Yield each way in which a file may be named as a mask, the likeliest first."""
    words = _words(file.path)
    if among_masks:
        yield _Name(file, _plain(words))
    for place in reversed(range(len(words))):
        if not (found := _MASK.fullmatch(words[place])):
            continue
        before, after = words[:place], tuple(filter(None, (found[2], *words[place + 1 :])))
        if before and len(after) == 1 and after[0].isdigit():
            yield _Name(file, _plain(before), found[1], numbered=True)
        yield _Name(file, _plain((*before, *after)), found[1])
        if not before and len(after) > 1 and after[-1].isdigit():
            yield _Name(file, _plain(after[:-1]), found[1], numbered=True)


class _Namesakes:
    """These are the scans of one name, such as each patient's 1.png."""

    def __init__(self) -> None:
        self.paths: list[Path] = []
        self._under: dict[str, list[Path]] = defaultdict(list)

    def add(self, scan: Path) -> None:
        self.paths.append(scan)
        for folder in set(scan.parts[:-1]):
            self._under[folder].append(scan)

    def nearest(self, mask: Path) -> Path | None:
        """Return the one scan that lies nearest to a mask. The rarest folder in common narrows the search."""
        sharing = filter(None, map(self._under.get, mask.parts[:-1]))
        scans = min(sharing, key=len, default=[]) if len(self.paths) > _FEW else self.paths
        nearness = {scan: _nearness(mask, scan) for scan in scans if scan != mask}
        best = max(nearness.values(), default=None)
        nearest = [scan for scan in nearness if nearness[scan] == best]
        return nearest[0] if len(nearest) == 1 else None


class _Scans:
    """This finds the scan that a mask is named after."""

    def __init__(self, files: Sequence[File]) -> None:
        self._by_words: dict[Words, _Namesakes] = defaultdict(_Namesakes)
        self._by_number: dict[Words, _Namesakes] = defaultdict(_Namesakes)
        self._prefixes: set[Words] = set()
        for file in files:
            words = _plain(_words(file.path))
            self._by_words[words].add(file.path)
            prefix, rest = _split_prefix(words)
            if rest and not any(map(_MASK.fullmatch, words)):
                self._by_number[rest].add(file.path)
                self._prefixes.add(prefix)

    def find(self, name: _Name) -> tuple[Path, _Name] | None:
        scans = self._by_words.get(name.words)
        prefix, rest = _split_prefix(name.words)
        # A prefix that scans have too, as `benign` in `benign_12`, is part of the name.
        is_surely_a_mask = name.kind in ("", "mask", "seg", "gt")
        if not scans and is_surely_a_mask and (not prefix or prefix not in self._prefixes):
            scans = self._by_number.get(rest)
        scan = scans.nearest(name.file.path) if scans else None
        return (scan, name) if scan else None

    def cut_outs(self, masked: Iterable[Path]) -> Iterator[Path]:
        """Yield each `12 Lesion.bmp` that lies beside a `12 Image.bmp` with a mask."""
        for scan in masked:
            words = _words(scan)
            if words and words[-1] in _SCAN_WORDS:
                for word in ("lesion", "crop", "cropped"):
                    named = self._by_words.get((*_plain(words), word), _Namesakes()).paths
                    yield from (path for path in named if path.parent == scan.parent)


def _split_prefix(words: Words) -> tuple[Words, Words]:
    start = next((place for place, word in enumerate(words) if word.isdigit()), len(words))
    return words[:start], words[start:]


def _shared_folders(mask: Path, scan: Path) -> int:
    return len(set(mask.parts[:-1]) & set(scan.parts[:-1]))


def _nearness(mask: Path, scan: Path) -> tuple[int, int, bool]:
    together = sum(map(scan.is_relative_to, mask.parents))
    return _shared_folders(mask, scan), together, mask.name.startswith(scan.stem)
