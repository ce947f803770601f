"""Where there is no table, the folder that a scan lies in, or the colour of its mask, may label it."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from sonocadx.engine.importing.choices import Choices
from sonocadx.engine.importing.read_files import Found
from sonocadx.engine.study.records import Pathology

_LABEL_FOLDER = re.compile(
    r"[\W\d_]*(benign|malignant|normal)[\W\d_]*((cases|images|scans|lesions|masses|tumou?rs)[\W\d_]*)?"
)
_MOST_PAINTS = 8


class Label(NamedTuple):
    """A label is the word that stands for a scan's pathology, with what it is taken to mean."""

    word: str
    pathology: Pathology
    of_folder: bool


def folder_word(scan: Found) -> str:
    """Return benign, malignant or normal, if one of the scan's folders is called so. The nearest counts."""
    found = (_LABEL_FOLDER.fullmatch(folder.casefold()) for folder in reversed(scan.source.folders))
    return next((match[1] for match in found if match), "")


def labels_without_table(scans: Sequence[Found], choices: Choices) -> dict[Path, Label]:
    """Label the scans. A folder means what it says, and a colour means nothing until the user says so."""
    words = {scan.path: word for scan in scans if (word := folder_word(scan))}
    if set(words.values()) - {Pathology.NORMAL}:
        return {
            path: Label(word, choices.labels.get(word, Pathology(word)), of_folder=True)
            for path, word in words.items()
        }
    paints = {reference.paint for scan in scans for reference in scan.references} - {""}
    if not 2 <= len(paints) <= _MOST_PAINTS and not paints & choices.labels.keys():
        return {}
    return {
        scan.path: Label(reference.paint, choices.labels.get(reference.paint, Pathology.UNKNOWN), False)
        for scan in scans
        if (reference := choices.reference(scan)) and reference.paint
    }
