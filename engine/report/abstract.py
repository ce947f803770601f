"""This module writes the title and the structured abstract. Each finding stays with its own result."""

from collections.abc import Iterator, Sequence

from sonocadx.engine.core.wording import STALE, listed
from sonocadx.engine.report.blocks import Heading, Paragraph, Part
from sonocadx.engine.report.contents import Contents, Reported, by_analysis, sentences
from sonocadx.engine.report.limitations import caveats
from sonocadx.engine.report.methods import outside_lesions, own_lesions
from sonocadx.engine.report.sections import together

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
    methods = [own_lesions(contents), *outside_lesions(chosen), *designs]
    findings = [finding for results in groups for finding in _findings(contents, results)]
    if findings:
        findings.append("Ranges in brackets are 95 % intervals.")
    text.add(
        Heading("Abstract", 1),
        Paragraph(purpose, lead="Purpose."),
        Paragraph(" ".join(methods), lead="Methods."),
        Paragraph(" ".join(findings) or "There are none yet.", lead="Results."),
        Paragraph("[For the authors to draw.]", lead="Conclusion."),
    )


def _findings(contents: Contents, results: Sequence[Reported]) -> Iterator[str]:
    if joint := together(results):
        stale = f" [{STALE.lower()}]" if any(result.stale for result in results) else ""
        yield f"{results[0].topic.heading}{stale}: {_uncapitalised(joint.summary)}"
        for result in results:
            yield from (f"{result.name}: {_uncapitalised(caveat)}" for caveat in caveats(contents, result))
        return
    for result in results:
        # The part of its description that names the model, so that no figure is taken for another model's.
        model = result.listed.about.partition(" · ")[0] if result.topic.of_a_model else ""
        label = result.name if len(results) > 1 else result.topic.heading
        label += f" ({model})" if model else ""
        label += f" [{STALE.lower()}]" if result.stale else ""
        said = dict.fromkeys([*sentences(result.outcome.summary)[:_SENTENCES], *caveats(contents, result)])
        yield f"{label}: {_uncapitalised(' '.join(said))}"


def _uncapitalised(text: str) -> str:
    """Lower the first letter, unless the word is an abbreviation such as AUC."""
    return text[:1].lower() + text[1:] if text[1:2].islower() else text
