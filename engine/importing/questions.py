"""Questions are what an import cannot know, and asks in its preview. Each has an answer that risks little."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator, Mapping
from dataclasses import replace
from typing import NamedTuple

from sonocadx.engine.core.wording import count_of, listed, some
from sonocadx.engine.importing.notes import described
from sonocadx.engine.importing.outlines import Reference
from sonocadx.engine.importing.preview import Preview
from sonocadx.engine.study.records import Pathology

_MEANINGS = {
    "Benign": Pathology.BENIGN,
    "Malignant": Pathology.MALIGNANT,
    "Normal: leave out": Pathology.NORMAL,
    "Not known": Pathology.UNKNOWN,
}


class Question(NamedTuple):
    text: str
    options: Mapping[str, object]
    """This gives the value of each answer, by its title."""
    value: object
    """This is the value that holds now."""
    field: str
    """The answer is kept in this field of `Choices`, under `subject`."""
    subject: Hashable

    @property
    def answer(self) -> str:
        return next(title for title, value in self.options.items() if value == self.value)


def questions(preview: Preview) -> list[Question]:
    return [*_labels(preview), *_copies(preview), *_patients(preview), *_outlines(preview)]


def answered(preview: Preview, question: Question, answer: str) -> Preview:
    answers = {**getattr(preview.choices, question.field), question.subject: question.options[answer]}
    return preview.choosing(replace(preview.choices, **{question.field: answers}))  # type: ignore[arg-type]


def _labels(preview: Preview) -> Iterator[Question]:
    for label, count in sorted(Counter(preview.grouping.labels.values()).items()):
        which = f"in the folder '{label.word}'" if label.of_folder else f"with a mask of class '{label.word}'"
        text = f"What is the pathology of the {count_of(count, 'image')} {which}?"
        yield Question(text, _MEANINGS, label.pathology, "labels", label.word)


def _copies(preview: Preview) -> Iterator[Question]:
    for kept, alike in preview.grouping.copies.contradictions():
        text = f"{listed([scan.path.name for scan in alike])} are the same picture. Which pathology is right?"
        options = {f"{scan.path.name}: {described(preview, scan)}": scan.path for scan in [*alike, kept]}
        yield Question(text, options, kept.path, "copies", kept.fingerprint)


def _patients(preview: Preview) -> Iterator[Question]:
    patients, lesions = preview.grouping.patients, defaultdict[str, dict[str, None]](dict)
    for scan, name in preview.grouping.given:
        lesions[scan.identity.patient_id.casefold()][name] = None
    for patient_id, traits in patients.doubts.items():
        if lesions[patient_id]:
            text = (
                f"The patient ID of {some(list(lesions[patient_id]))} comes with different "
                f"{listed(sorted(traits))}. Is it one patient?"
            )
            options = {"Different patients": False, "One patient": True}
            yield Question(text, options, patients.trusts(patient_id), "trusted_ids", patient_id)


def _outlines(preview: Preview) -> Iterator[Question]:
    several = [(scan, name) for scan, name in preview.grouping.given if len(scan.references) > 1]
    for scan, name in several:
        options: dict[str, int | None] = {
            f"{place + 1}: {_where(reference, scan.shape)}": place
            for place, reference in enumerate(scan.references)
        }
        options["None: I will mark it"] = None
        text = f"{len(scan.references)} lesions are outlined on {scan.path.name}. Which is {name}?"
        yield Question(text, options, preview.choices.outline_place(scan), "outlines", scan.path)


def _where(reference: Reference, shape: tuple[int, int]) -> str:
    depth = ("upper", "middle", "lower")[int(3 * reference.centre.row / shape[0])]
    side = ("left", "centre", "right")[int(3 * reference.centre.column / shape[1])]
    return f"{depth} {side}, {reference.area:,} pixels"
