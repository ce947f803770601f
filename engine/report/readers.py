"""This module adds what a reader study's results do not hold: how it was conducted, and example scans."""

from collections.abc import Iterable, Iterator

from sonocadx.engine.agreement.lesions import answers_table, by_agreement
from sonocadx.engine.agreement.results import Agreement
from sonocadx.engine.core.wording import count_of, listed
from sonocadx.engine.render.table import TextTable, percent
from sonocadx.engine.report.blocks import Picture, Plate
from sonocadx.engine.storage.observer_files import read_protocol
from sonocadx.engine.storage.project import Project
from sonocadx.engine.study.observer import Extra, ObserverProtocol, Shown
from sonocadx.engine.study.records import View

IMPORTED = (
    "Readings that were imported from a table count as it names their readers, and the records do not say "
    "how those readers were blinded."
)
_EXTRAS = {
    Extra.CATEGORY: "an assessment category",
    Extra.LIKELIHOOD: "a likelihood of malignancy",
    Extra.DIFFICULTY: "a rating of difficulty",
    Extra.CLICK: "a click on the lesion's centre",
    Extra.SIZE: "the lesion's size, by calipers",
}


def conduct(protocol: ObserverProtocol) -> Iterator[str]:
    """Word the protocol, sentence by sentence."""
    design, amendments = protocol.design, len(protocol.versions) - 1
    shown = {item for version in protocol.versions for item in version.design.shows}
    yield (
        f"The protocol planned {count_of(len({*design.readers} - {*design.aided_only}), 'reader')}, "
        f"{count_of(design.sessions, 'session')} each, and {count_of(len(design.cases), 'lesion')}."
    )
    if design.teaching:
        yield f"Readers first saw {count_of(len(design.teaching), 'teaching case')}, which no analysis takes."
    hidden = "the pathology" if Shown.AGE in shown else "the pathology, the age"
    yield (
        f"The program hid {hidden}, the other readers' answers and the reader's own earlier ones, and "
        f"showed each session in its own random order (seed {design.seed})."
    )
    if told := [item for item in (Shown.AGE, Shown.INDICATION) if item in shown]:
        yield f"Readers were told the {listed(told)}."
    if design.sessions > 1 and design.gap_days:
        yield f"The protocol set at least {count_of(design.gap_days, 'day')} between two readings of a case."
    if design.extras:
        yield f"Readers were also asked for {listed([_EXTRAS[extra] for extra in design.extras])}."
    if design.aided_sessions:
        yield "Sessions with the computer's aid came last, and count only in the analysis of aided reading."
    if amendments:
        yield f"The protocol was amended {count_of(amendments, 'time')} after the study began."


def why_unread(project: Project, lesions: Iterable[str]) -> dict[str, str]:
    reasons = dict.fromkeys(lesions, "not read")
    if protocol := read_protocol(project):
        names = project.study.lesion_of_case
        planned = {names.get(case[0]) for case in protocol.design.cases}
        taught = {names.get(case[0]) for case in protocol.design.teaching}
        reasons |= {name: "not in the design" for name in reasons if name not in planned}
        reasons |= {name: "teaching case" for name in reasons if name in taught}
    return reasons


def example_lesions(project: Project, results: Agreement) -> tuple[Plate | None, list[TextTable]]:
    """Show a lesion of highest agreement and one of lowest, with the answers, if there are two to show."""
    answers, pictures = results.answers, {}
    for highest in (True, False) if results.pairs else ():
        for case in by_agreement(results, highest).cases:
            views = project.study.views_of.get(answers.cases[case])
            if views and results.lesions[case] >= 0 and not views[0].pixels_unchecked:
                level = "High" if highest else "Low"
                title = f"{level} agreement: {answers.cases[case]}, {answers.truth[case].pathology}"
                pictures[case] = _picture(project, views[0], title)
                break
    if len(pictures) != 2:
        return None, []
    readings = list(range(len(answers.readings)))
    # The note holds the readers' comments, which are free text and could name anyone.
    tables = [
        answers_table(results, case, readings)._replace(title=picture.title, note="")
        for case, picture in pictures.items()
    ]
    caption = (
        f"Of their pairs of answers, {listed([percent(results.lesions[case]) for case in pictures])} matched."
    )
    return Plate("Lesions of high and of low agreement", caption, list(pictures.values())), tables


def _picture(project: Project, view: View, title: str) -> Picture:
    scan, centre = project.scan(view), project.centre(view)
    box, spacing = next((pane for pane in scan.panes if centre and pane.box.holds(centre)), scan.panes[0])
    pixels = scan.pixels[box.slices]
    rows, columns = pixels.shape
    return Picture(title, pixels, columns * spacing.width_mm, rows * spacing.depth_mm, scan.calibrated)
