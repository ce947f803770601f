"""Choices are what the user says about an import, by flags or in the preview."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

from sonocadx.engine.importing.outlines import Reference, evident
from sonocadx.engine.importing.read_files import Found
from sonocadx.engine.study.records import Pathology
from sonocadx.engine.tables.pathology import Entry
from sonocadx.imaging.geometry import Box

Target = Entry | str | None
"""A scan is moved to a row of the table, to the name of a lesion, or to nowhere."""


@dataclass(frozen=True)
class Choices:
    site: str = ""
    labels: Mapping[str, Pathology] = field(default_factory=dict)
    """This gives what a folder's name or a mask's colour means."""
    largest: bool = False
    """If so, a mask with several lesions stands for its largest."""
    outlines: Mapping[Path, int | None] = field(default_factory=dict)
    """This gives the place of the lesion that a scan stands for, among those of its masks."""
    trust_ids: bool = False
    """If so, one patient ID is one patient, whatever the names, birth dates and issuers."""
    trusted_ids: Mapping[str, bool] = field(default_factory=dict)
    copies: Mapping[str, Path] = field(default_factory=dict)
    """This gives the file to keep of those with the same fingerprint."""
    moves: Mapping[Path, Target] = field(default_factory=dict)
    patients: Mapping[str, str] = field(default_factory=dict)
    """This gives the patient code of a lesion."""
    boxes: Mapping[str, tuple[Box, ...]] = field(default_factory=dict)
    """These are to be blanked, by scanner."""

    def outline_place(self, scan: Found) -> int | None:
        if scan.path in self.outlines or not scan.references:
            return self.outlines.get(scan.path)
        place = evident(scan.references, scan.entry.centre if scan.entry else None, scan.shape)
        return 0 if place is None and self.largest else place

    def reference(self, scan: Found) -> Reference | None:
        place = self.outline_place(scan)
        return None if place is None else scan.references[place]
