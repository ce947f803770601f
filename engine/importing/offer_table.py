"""A pathology table that lies among the images is found here, among others such as the authors' folds."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from sonocadx.engine.core.errors import InputError
from sonocadx.engine.core.file_names import comparable
from sonocadx.engine.importing.find_files import TABLE_SUFFIXES, File
from sonocadx.engine.importing.mask_names import is_picture
from sonocadx.engine.study.records import Pathology
from sonocadx.engine.tables.mapping import SheetMapping, suggest_mapping
from sonocadx.engine.tables.reading import MAX_BYTES, NoHeaderError
from sonocadx.engine.tables.vocabulary import folded

MOST_TABLES = 50


class Offer(NamedTuple):
    mapping: SheetMapping | None = None
    """This reads the likeliest table."""
    doubt: str = ""
    """This says why no table should be used without asking, if that is so."""


def offer_table(
    files: Sequence[File],
    memory: Mapping[str, str],
    columns: Mapping[str, str] | None = None,
    labels: Mapping[str, Pathology] | None = None,
) -> Offer:
    """Choose the table that names the most images, and of those the one that says the most about them."""
    tables = [
        file for file in files if file.path.suffix.lower() in TABLE_SUFFIXES and file.path.name[0] not in "~."
    ]
    mappings, faults = [], []
    for file in tables[:MOST_TABLES]:
        try:
            mapping = suggest_mapping(file.path, memory, columns, labels, _content(file))
        except NoHeaderError:
            continue
        except (InputError, OSError) as error:
            faults.append(str(error))
        else:
            if "label" in mapping.columns or mapping.undecided.get("label"):
                mappings.append(with_image_column(mapping, files))
    if not mappings:
        return Offer(doubt=faults[0] if faults else "")
    names = _names(files)
    best = max(mappings, key=lambda mapping: _merit(mapping, names))
    return Offer(best, _doubt(best, [mapping for mapping in mappings if mapping is not best], names))


def with_image_column(mapping: SheetMapping, files: Sequence[File]) -> SheetMapping:
    """Give the role of the image to an unused column that names a file in most rows, whatever its heading."""
    table, names = mapping.table, _names(files)
    if "image" in mapping.columns or "image" in mapping.undecided or mapping.remembered:
        return mapping
    for column in table.columns:
        cells = set(map(comparable, table.texts(column)))
        # Ages and counts are the names of numbered files by chance.
        naming = {cell for cell in cells & names if not cell.isdigit()}
        if column not in mapping.columns.values() and 2 * len(naming) > len(table.rows):
            return mapping.with_column("image", column)
    return mapping


def _content(file: File) -> bytes | None:
    if isinstance(file.content, Path):
        return None
    with file.content() as member:
        if len(content := member.read(MAX_BYTES + 1)) > MAX_BYTES:
            raise InputError(f"{file.path}: the table is larger than the limit of {MAX_BYTES // 10**6} MB.")
        return content


def _names(files: Sequence[File]) -> set[str]:
    pictures = (file.path for file in files if is_picture(file.path))
    return {comparable(name) for path in pictures for name in (path.name, path.stem)}


def _labels(mapping: SheetMapping) -> dict[str, Pathology | None]:
    """Return the pathology of each image that a table names, or else of each case."""
    table, columns = mapping.table, mapping.columns
    named = table.texts(columns.get("image") or columns.get("case", ""))
    return {
        comparable(name).replace("\\", "/").rpartition("/")[2]: mapping.labels.get(folded(label))
        for name, label in zip(named, table.texts(columns.get("label", "")), strict=True)
    }


def _merit(mapping: SheetMapping, names: set[str]) -> tuple[bool, int, int]:
    return bool(mapping.layout.name), len(_labels(mapping).keys() & names), len(mapping.columns)


def _doubt(best: SheetMapping, others: Sequence[SheetMapping], names: set[str]) -> str:
    try:
        best.require_settled()
    except InputError as error:
        return str(error)
    labels = _labels(best)
    for other in others:
        theirs, both = _labels(other), f"{best.table.path} and {other.table.path}"
        if any(label and labels.get(name, label) != label for name, label in theirs.items()):
            return f"{both} give different pathologies."
        rival = _merit(other, names)[1] or not _merit(best, names)[1]
        if other.layout.name or (rival and not best.layout.name and theirs.keys() - labels.keys()):
            return f"{both} each hold cases of their own. Import with one at a time."
    return ""
