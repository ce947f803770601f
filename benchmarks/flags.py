"""This script measures how often the caliper and colour-flow flags are right on the public data.

    python benchmarks/flags.py [../shared]

`caliper_labels.csv` holds one view of each of 320 lesions, drawn at random from BUS-BRA (Gómez-Flores et al.,
2024). They are model-labelled, from pictures of the lesion and its surroundings. The rule was set on the
design part, on every second BrEaST scan and on the DICOM files, before the held-out part was labelled.
"""

import csv
import sys
from pathlib import Path

from scipy.stats import binomtest

from sonocadx.engine.importing.read_files import examine


def report(title: str, flags: list[bool]) -> None:
    low, high = binomtest(sum(flags), len(flags)).proportion_ci(method="wilson")
    share = sum(flags) / len(flags)
    print(f"{title}: {sum(flags)} of {len(flags)} flagged, {share:.1%} ({low:.1%} to {high:.1%})")


def rows_of(path: Path) -> list[dict[str, str]]:
    return list(csv.DictReader(path.read_text("utf-8").splitlines()))


def main(data: Path) -> None:
    views = {path.stem: examine(path) for path in sorted(data.glob("bus-bra/Images/*.png"))}
    labels = rows_of(Path(__file__).with_name("caliper_labels.csv"))
    for part in ("design", "held out"):
        for label, title in (("yes", "with"), ("no", "without")):
            names = [row["view"] for row in labels if (row["part"], row["calipers"]) == (part, label)]
            report(f"Calipers, BUS-BRA {part}, {title}", [views[name].calipers for name in names])
    report("Calipers, all of BUS-BRA", [view.calipers for view in views.values()])
    clean = [examine(path) for path in sorted(data.glob("breast-usg/images/case???.png"))]
    report("Calipers, BrEaST design, without", [scan.calipers for scan in clean[::2]])
    report("Calipers, BrEaST held out, without", [scan.calipers for scan in clean[1::2]])
    report("Flow, BrEaST, without", [scan.doppler for scan in clean])
    files = [row for row in rows_of(data / "dicom/manifest.csv") if row["file"].startswith("us/")]
    for label, title in (("yes", "with"), ("no", "without")):
        paths = [data / "dicom" / row["file"] for row in files if row["has_colour"] == label]
        report(f"Flow, DICOM design, {title}", [examine(path).doppler for path in paths])


if __name__ == "__main__":
    main(Path(sys.argv[1] if sys.argv[1:] else "../shared"))
