"""Puts a study's findings in a manuscript's order."""

from datetime import date
from importlib.metadata import version

from sonocadx.engine.core.wording import NOTICE, SIMULATED, STALE, listed
from sonocadx.engine.report import (
    cases,
    observer_methods,
    observer_results,
    repeatability_methods,
    repeatability_results,
)
from sonocadx.engine.report.blocks import Block, Draft, Heading, Manuscript, Paragraph
from sonocadx.engine.report.contents import Findings, marks
from sonocadx.engine.report.guidelines import checklists, references
from sonocadx.engine.report.provenance import provenance_table
from sonocadx.engine.results.file import ResultFile, kind_of

_TITLE = "Repeatability and observer agreement in computer-aided diagnosis on breast ultrasound"
_MAIN_ROWS = 40


def compose(found: Findings) -> Manuscript:
    draft, stale = Draft(), stale_results(found)
    simulated = (
        found.study.simulated
        or bool(found.repeatability and found.repeatability.run.table.simulated)
        or any(one.outcome.simulated for one, _ in found.further)
    )
    warnings = [f"{SIMULATED}: the results so marked say nothing about real patients."] * simulated
    warnings += [
        f"{STALE}: {listed(list(stale))}. The study has changed since; run again before use."
    ] * bool(stale)
    draft.add(*(Paragraph(one, "warning") for one in warnings))
    _write_summary(draft, found)
    _write_methods(draft, found)
    _write_results(draft, found)
    draft.marks = marks(simulated, " ".join(stale))
    draft.facts["provenance"] = provenance = draft.table(provenance_table(found))
    draft.add(
        Heading("Reproducibility", 1),
        f"{provenance} records what each result was made from. The checklists at the end set this report "
        "against STARD 2015 (Bossuyt et al. 2015) and GRRAS (Kottner et al. 2011).",
        provenance,
    )
    text = " ".join(one.text for one in draft.blocks if isinstance(one, Paragraph))
    cited = references(text, (one for analysis, _ in found.further for one in analysis.outcome.references))
    draft.add(Heading("References", 1), *(Paragraph(one, "reference") for one in cited))
    if draft.supplement:
        draft.add(Heading("Supplement", 1, new_page=True), *draft.supplement)
    draft.add(Heading("Checklists", 1, new_page=True))
    draft.add(*(draft.table(one, supplement=True) for one in checklists(draft.facts)))
    subtitle = f"{found.name} · {date.today():%d %B %Y} · sonocadx {version('sonocadx')} · {NOTICE}"
    return Manuscript(
        _TITLE, subtitle, marks(simulated) + ["Holds stale results"] * bool(stale), draft.blocks
    )


def stale_results(found: Findings) -> dict[str, str]:
    """Why each is stale, by its title."""
    reasons = [("Repeatability", found.why_stale), *((one.outcome.title, why) for one, why in found.further)]
    return {title: why for title, why in reasons if why}


def _write_summary(draft: Draft, found: Findings) -> None:
    draft.add(Heading("Summary", 1), cases.described(found))
    if found.repeatability:
        draft.add(f"[{STALE}] " * bool(found.why_stale) + repeatability_results.summary(found.repeatability))
    draft.add(*(observer_results.summary(one.results) for one in found.observed))
    draft.add(*(f"[{STALE}] " * bool(why) + analysis.outcome.summary for analysis, why in found.further))
    if found.missing:
        draft.add(Heading("What this report lacks"), *(Paragraph(one, "bullet") for one in found.missing))


def _write_methods(draft: Draft, found: Findings) -> None:
    draft.add(Heading("Methods", 1))
    cases.write_methods(draft, found)
    if results := found.repeatability:
        draft.marks = marks(results.run.table.simulated, found.why_stale)
        repeatability_methods.write_methods(draft, results)
    for one in found.observed:
        observer_methods.write_methods(draft, one, cases.observer_title(one, found))
    for analysis, _ in found.further:
        draft.add(Heading(analysis.outcome.title), analysis.outcome.methods)


def _write_results(draft: Draft, found: Findings) -> None:
    draft.add(Heading("Results", 1))
    before = len(draft.blocks)
    cases.write_results(draft, found)
    if results := found.repeatability:
        draft.marks = marks(results.run.table.simulated, found.why_stale)
        repeatability_results.write_results(draft, results, found.why_stale)
    for one in found.observed:
        draft.marks = marks(one.results.answers.source.simulated)
        observer_results.write_results(draft, one, cases.observer_title(one, found))
    for analysis, why_stale in found.further:
        _write_further(draft, analysis, why_stale)
    draft.add("There are none yet." * (len(draft.blocks) == before))


def _write_further(draft: Draft, analysis: ResultFile, why_stale: str) -> None:
    outcome = analysis.outcome
    draft.marks = marks(outcome.simulated, why_stale)
    # A table with a row for each lesion would bury the others.
    short = [one for one in outcome.tables if len(one.rows) <= _MAIN_ROWS]
    shown: list[Block] = [*map(draft.figure, outcome.charts), *map(draft.table, short)]
    long = [
        draft.table(one, supplement=True, most_rows=_MAIN_ROWS) for one in outcome.tables if one not in short
    ]
    names = [str(one) for one in (*shown, *long)]
    draft.add(Heading(outcome.title), *[Paragraph(why_stale, "warning")] * bool(why_stale))
    draft.add(outcome.summary + f" See {listed(names)}." * bool(names), *shown)
    draft.add(*[Paragraph(" ".join(outcome.notes), "note")] * bool(outcome.notes))
    draft.facts[kind_of(analysis.record.id)] = f'"{outcome.title}"'
