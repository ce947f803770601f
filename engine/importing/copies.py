"""Of several files with the same pixels only one is kept, so that no picture is in two lesions."""

from collections import defaultdict
from collections.abc import Callable, Sequence

from sonocadx.engine.importing.choices import Choices
from sonocadx.engine.importing.read_files import Found
from sonocadx.engine.study.records import Pathology


class Copies:
    def __init__(
        self, scans: Sequence[Found], choices: Choices, pathology_of: Callable[[Found], Pathology]
    ) -> None:
        self._pathology_of = pathology_of
        self._left_out = {scan.fingerprint for scan in scans if choices.moves.get(scan.path, "") is None}

        def preference(scan: Found) -> tuple[bool, ...]:
            unknown = pathology_of(scan) is Pathology.UNKNOWN
            return choices.copies.get(scan.fingerprint) != scan.path, not scan.entry, unknown

        self._alike: dict[str, list[Found]] = defaultdict(list)
        for scan in scans:
            self._alike[scan.fingerprint].append(scan)
        self._kept = {name: min(alike, key=preference) for name, alike in self._alike.items()}
        self.across_lesions: list[tuple[Found, Found]] = []
        """These pair the scan that is kept with a copy that another row or series has."""
        self.of_earlier_lesions: list[tuple[Found, str, Pathology]] = []

    def why_skipped(self, scan: Found) -> str:
        """Say why a scan is not used, if it is not. To leave a picture out is to leave out its copies."""
        kept = self._kept[scan.fingerprint]
        if scan.fingerprint in self._left_out:
            return "left out in the preview"
        if kept is scan:
            return ""
        reason = f"the same pixels as {kept.path}"
        if scan.entry and kept.entry and scan.entry.case != kept.entry.case:
            self.across_lesions.append((kept, scan))
            return f"{reason}, which is under another lesion"
        if not scan.entry and scan.identity.series not in ("", kept.identity.series):
            self.across_lesions.append((kept, scan))
            return f"{reason}, which is in another series"
        return reason

    def note_earlier(self, scan: Found, lesion: str, pathology: Pathology) -> None:
        self.of_earlier_lesions.append((scan, lesion, pathology))

    def contradictions(self) -> list[tuple[Found, list[Found]]]:
        """Return each kept scan whose copies have different pathologies, with all of them."""
        return [
            (self._kept[name], alike)
            for name, alike in self._alike.items()
            if name not in self._left_out
            and len(set(map(self._pathology_of, alike)) - {Pathology.UNKNOWN}) > 1
        ]
