"""This module writes the Methods: the data sets, and then each analysis in its own words."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence

from sonocadx.engine.core.wording import count_of, listed
from sonocadx.engine.report import readers
from sonocadx.engine.report.blocks import Heading, Paragraph, Part
from sonocadx.engine.report.contents import Contents, Reported, by_analysis, resting_on, together
from sonocadx.engine.report.flow import outside_name
from sonocadx.engine.results.caveats import paragraphs, sentences
from sonocadx.engine.study.records import Pathology

_CLASSES = {
    Pathology.MALIGNANT: "malignant",
    Pathology.BENIGN: "benign",
    Pathology.NORMAL: "with no lesion",
    Pathology.UNKNOWN: "of unknown pathology",
}
_MOST_VERIFICATIONS = 6


def write_methods(text: Part, contents: Contents, chosen: Sequence[Reported]) -> None:
    text.add(Heading("Methods", 1), Heading("Data and reference standard"))
    text.add(" ".join(_own_data(contents, chosen)), " ".join(_other_data(contents, chosen)))
    if any(result.topic.of_readers for result in chosen):
        text.add(Heading("Reading"), " ".join(_reading(contents, chosen)))
    for results in by_analysis(chosen):
        text.add(Heading(results[0].topic.heading), *_paragraphs(results))


def own_lesions(contents: Contents) -> str:
    """Say in a sentence what the project holds."""
    study, counts = contents.study, Counter(truth.pathology for truth in contents.truth.values())
    if not study.lesions:
        return "The project holds no lesions."
    classes = ", ".join(f"{counts[kind]:,} {words}" for kind, words in _CLASSES.items() if counts[kind])
    patients = {lesion.patient for lesion in study.lesions.values()}
    whose = "" if "" in patients else f" from {count_of(len(patients), 'patient')}"
    cases = count_of(len(study.lesions), "simulated case" if study.simulated else "case")
    views = count_of(len(study.views), "view")
    return f"The {contents.name} data set held {cases} ({classes}){whose}, in {views}."


def training(contents: Contents, chosen: Sequence[Reported]) -> Iterator[str]:
    models = (result.outcome.document.get("model") for result in (*chosen, *resting_on(contents, chosen)))
    if saved := {model["id"] for model in models if isinstance(model, dict)} & {*contents.saved_here}:
        yield f"It was the training set of {count_of(len(saved), 'fixed model')}."


def outside_sets(chosen: Sequence[Reported]) -> dict[str, Reported]:
    """Give each outside data set's name, with the result that took the most of it."""
    counted = sorted(
        (
            result
            for result in chosen
            if result.intake and outside_name(result.settings, result.outcome.document)
        ),
        key=lambda result: result.intake.analysed if result.intake else 0,
    )
    return {outside_name(result.settings, result.outcome.document): result for result in counted}


def outside_lesions(chosen: Sequence[Reported]) -> Iterator[str]:
    for name, result in outside_sets(chosen).items():
        if intake := result.intake:
            yield (
                f"A separate data set ({name}) gave {count_of(intake.analysed, 'lesion')} "
                f"({intake.malignant:,} malignant) for testing."
            )


def credits_due(contents: Contents, chosen: Sequence[Reported]) -> list[str]:
    """List the sources of the project's lesions, of outside ones, and of the models' training."""
    credits = list(contents.study.credits)
    for result in (*chosen, *resting_on(contents, chosen)):
        for key in ("data_set", "model"):
            described = result.outcome.document.get(key)
            credits += described.get("credits", ()) if isinstance(described, dict) else ()
    works: dict[str, str] = {}
    for credit in credits:  # A model may credit a data set in other words than its import did.
        doi = re.search(r"doi:[^\s,]+", credit.removesuffix("."))
        works.setdefault(doi[0] if doi else credit.removesuffix("."), credit.removesuffix("."))
    return list(works.values())


def _own_data(contents: Contents, chosen: Sequence[Reported]) -> Iterator[str]:
    study, truths = contents.study, contents.truth.values()
    yield own_lesions(contents)
    if not study.lesions:
        return
    yield from training(contents, chosen)
    yield "A case is one lesion, and a view is one image of it."
    if study.simulated:
        yield "No patient was scanned for the simulated views."
    if study.excluded:
        yield f"The authors excluded {count_of(len(study.excluded), 'case')} from every analysis."
    if verified := Counter(truth.verification for truth in truths if truth.verification):
        yield "The reference standard came with the cases."
        yield f"Its verification was recorded as {_ways(verified)}."
    elif any(truth.pathology is not Pathology.UNKNOWN for truth in truths):
        yield "The reference standard came with the cases; the records do not say how it was verified."
    if unscaled := sum(not view.has_scale for view in study.views):
        yield f"No scale came with {count_of(unscaled, 'view')}, and each pixel was taken to be 0.1 mm."
    if flagged := sum(view.flagged for view in study.views):
        yield (
            f"Calipers or colour flow were flagged in {count_of(flagged, 'view')}, automatically or by the "
            "authors."
        )


def _ways(verified: Counter[str]) -> str:
    return listed([f"{way} ({count:,})" for way, count in verified.most_common(_MOST_VERIFICATIONS)])


def _other_data(contents: Contents, chosen: Sequence[Reported]) -> Iterator[str]:
    yield from outside_lesions(chosen)
    for name, result in outside_sets(chosen).items():
        if verified := Counter(result.outcome.document.get("data_set", {}).get("verification")):
            yield f"In {name}, the pathology's verification was recorded as {_ways(verified)}."
    if credits := credits_due(contents, chosen):
        yield f"Sources of the lesions and models: {'; '.join(credits)}."


def _reading(contents: Contents, chosen: Sequence[Reported]) -> Iterator[str]:
    of_readers = [result for result in chosen if result.topic.of_readers]
    if contents.protocol and not all(result.origin.of_table for result in of_readers):
        yield from readers.conduct(contents.protocol)
    if (
        contents.imported_readings
        or not contents.protocol
        or any(result.origin.of_table for result in of_readers)
    ):
        yield readers.IMPORTED


def _paragraphs(results: Sequence[Reported]) -> list[Paragraph]:
    """Say once what several results of an analysis have in common."""
    if (joint := together(results)) and joint.methods:
        return [Paragraph(joint.methods)]
    each = [sentences(result.outcome.methods) for result in results]
    common = {sentence for sentence in each[0] if all(sentence in others for others in each)}
    parts = (sentences(part) for part in paragraphs(results[0].outcome.methods))
    shared = [" ".join(sentence for sentence in part if sentence in common) for part in parts]
    of_all = [Paragraph(text) for text in shared if text]
    of_each = [
        Paragraph(" ".join(rest), lead=f"{result.full_name}.")
        for result, own in zip(results, each, strict=True)
        if (rest := [sentence for sentence in own if sentence not in common])
    ]
    if not of_all or each[0][0] in common:
        return [*of_all, *of_each]
    return [*of_each, of_all[0]._replace(lead="In each."), *of_all[1:]]
