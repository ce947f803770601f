"""This module puts the chosen results in a manuscript's order."""

from collections.abc import Sequence
from datetime import date
from importlib.metadata import version

from sonocadx.engine.core.wording import NOTICE, SIMULATED, STALE, listed
from sonocadx.engine.report import abstract, guidelines
from sonocadx.engine.report.blocks import Heading, LesionData, Manuscript, Paragraph, Part
from sonocadx.engine.report.contents import Contents, Reported, marks, marks_of
from sonocadx.engine.report.limitations import limitations
from sonocadx.engine.report.methods import write_methods
from sonocadx.engine.report.provenance import every_result_table, provenance_table
from sonocadx.engine.report.sections import write_results


def compose(contents: Contents, chosen: Sequence[Reported]) -> Manuscript:
    text, supplement = Part(), Part("S")
    all_marks = marks_of(chosen, contents.study.simulated)
    _write_warnings(text, contents, chosen)
    abstract.write_abstract(text, contents, chosen)
    write_methods(text, contents, chosen)

    listing = supplement.table(every_result_table(contents, chosen), all_marks, whole=True)
    provenance = supplement.table(provenance_table(contents, chosen), all_marks, whole=True)
    supplement.add(Heading("Supplement", 1, new_page=True), Heading("What was run"), listing, provenance)
    text.add(
        Heading("Software and reporting"),
        f"The analyses were made with sonocadx. {listing} lists every one that was run, and {provenance} "
        "the seeds, versions and inputs of those reported here. The checklists at the end set this report "
        "against STARD 2015 (Bossuyt et al. 2015), TRIPOD+AI (Collins et al. 2024), CLAIM (Tejani et al. "
        "2024) and GRRAS (Kottner et al. 2011).",
    )

    write_results(text, supplement, contents, chosen)
    if known := [Paragraph(sentence, "bullet") for sentence in limitations(contents, chosen)]:
        text.add(Heading("Limitations that the records show", 1), *known)
    _write_references(text, chosen)

    facts = guidelines.facts_of([*text.blocks, *supplement.blocks], chosen)
    supplement.add(Heading("Checklists", 1, new_page=True))
    supplement.add(
        *(supplement.table(table, all_marks, whole=True) for table in guidelines.checklists(facts))
    )

    page_marks = marks(SIMULATED in all_marks)
    if STALE in all_marks:
        page_marks.append("Holds stale results")
    return Manuscript(
        title=abstract.title(chosen),
        subtitle=f"{contents.name} · {date.today():%d %B %Y} · sonocadx {version('sonocadx')} · {NOTICE}",
        marks=page_marks,
        main_text=text.blocks,
        supplement=supplement.blocks,
        lesion_data=_lesion_data(chosen),
    )


def _write_warnings(text: Part, contents: Contents, chosen: Sequence[Reported]) -> None:
    if SIMULATED in marks_of(chosen, contents.study.simulated):
        text.add(Paragraph(f"{SIMULATED}: the results so marked say nothing about real patients.", "warning"))
    if stale := [result.name for result in chosen if result.stale]:
        advice = "The study has changed since; run again before use."
        text.add(Paragraph(f"{STALE}: {listed(stale)}. {advice}", "warning"))
    if contents.missing:
        text.add(Paragraph(" ".join(contents.missing), "note", lead="What this report lacks."))


def _write_references(text: Part, chosen: Sequence[Reported]) -> None:
    prose = " ".join(block.text for block in text.blocks if isinstance(block, Paragraph))
    cited = guidelines.references(prose, (full for result in chosen for full in result.outcome.references))
    text.add(Heading("References", 1), *(Paragraph(full, "reference") for full in cited))


def _lesion_data(chosen: Sequence[Reported]) -> list[LesionData]:
    each = (
        LesionData(result.name, result.listed.analysis.case_rows(result.outcome), result.marks)
        for result in chosen
    )
    return [data for data in each if data.rows]
