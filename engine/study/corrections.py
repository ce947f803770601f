"""This module keeps what a person corrected in the case table from being overwritten by a later import."""

from collections.abc import Mapping
from dataclasses import replace
from typing import NamedTuple

from sonocadx.engine.study.changes import value_text
from sonocadx.engine.study.records import Study, Truth

REMOVED_EARLIER = "removed in the case table, which can allow it again"
"""This says why an import skips an image whose fingerprint is in `Study.removed`."""
KEPT = "Corrected in the case table, and so kept against the table"


class Corrected(NamedTuple):
    study: Study
    truth: dict[str, Truth]
    kept: list[str]
    """These name each correction that the import contradicts, with both values."""


def keep_corrections(
    before: Study, truth_before: Mapping[str, Truth], after: Study, truth_after: Mapping[str, Truth]
) -> Corrected:
    """Take the study as an import would leave it, and put the corrected values back."""
    lesions, truth, kept = dict(after.lesions), dict(truth_after), []
    for name, old in before.lesions.items():
        for field in sorted(old.corrected) if name in lesions else ():
            new = lesions[name]
            if field in Truth._fields:
                ours, theirs = (getattr(known.get(name, Truth()), field) for known in (truth_before, truth))
                truth[name] = truth.get(name, Truth())._replace(**{field: ours})
            elif field == "patient":
                ours, theirs = old.patient, new.patient
                lesions[name] = new._replace(patient=ours)
            else:
                ours, theirs = old.variables.get(field), new.variables.get(field)
                variables = {**new.variables, field: ours}
                lesions[name] = new._replace(variables={key: text for key, text in variables.items() if text})
            if ours != theirs:
                kept.append(f"{name}: {field} {value_text(ours)}, not {value_text(theirs)}")
    return Corrected(replace(after, lesions=lesions), truth, kept)
