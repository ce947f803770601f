"""This module writes the title and the structured abstract. Each finding stays with its own result."""

from collections.abc import Iterator, Sequence

from sonocadx.engine.core.wording import STALE, listed, uncapitalised
from sonocadx.engine.report.blocks import Heading, Paragraph, Part
from sonocadx.engine.report.contents import Contents, Reported, by_analysis, resting_on, together
from sonocadx.engine.report.limitations import warnings
from sonocadx.engine.report.methods import outside_lesions, own_lesions, training
from sonocadx.engine.results.caveats import paragraphs, sentences

_SENTENCES = 2
_MOST_SUBJECTS = 3


def title(chosen: Sequence[Reported]) -> str:
    subjects = list(dict.fromkeys(filter(None, (result.topic.subject for result in chosen))))
    about = listed(subjects[:_MOST_SUBJECTS]) or "a study"
    return f"Computer-aided diagnosis of breast lesions on ultrasound: {about}"


def write_abstract(text: Part, contents: Contents, chosen: Sequence[Reported]) -> None:
    groups = by_analysis(chosen)
    aims = [results[0].topic.aim for results in groups if results[0].topic.aim]
    designs = [results[0].topic.design for results in groups if results[0].topic.design]
    purpose = f"To measure {listed(aims)}." if aims else "[For the authors to state.]"
    methods = [own_lesions(contents), *training(contents, chosen), *outside_lesions(chosen), *designs]
    findings = [finding for results in groups for finding in _findings(results)]
    if findings:
        findings.append("Ranges in brackets are 95 % intervals.")
    findings += warnings(contents, [*chosen, *resting_on(contents, chosen)], said=findings)
    text.add(
        Heading("Abstract", 1),
        Paragraph(purpose, lead="Purpose."),
        Paragraph(" ".join(methods), lead="Methods."),
        Paragraph(" ".join(findings) or "There are none yet.", lead="Results."),
        Paragraph("[For the authors to draw.]", lead="Conclusion."),
    )


def _findings(results: Sequence[Reported]) -> Iterator[str]:
    if joint := together(results):
        stale = f"[{STALE}] " if any(result.stale for result in results) else ""
        yield stale + paragraphs(joint.summary)[0]
        return
    for result in results:
        label = result.name if len(results) > 1 else result.topic.heading
        label += f" ({result.what})" if result.what and "data_set" not in result.outcome.document else ""
        label += f" [{STALE.lower()}]" if result.stale else ""
        yield f"{label}: {uncapitalised(' '.join(sentences(result.outcome.summary)[:_SENTENCES]))}"
