"""This is the one vocabulary of headings and labels that every table is read with."""

import re
import unicodedata
from collections.abc import Collection
from functools import lru_cache

from sonocadx.engine.study.records import Pathology

_ACCESSION = "accession, accession no, accession number"
_HOSPITAL_NUMBER = "mrn, hospital number, hospital no, nhs number"
_ASKS_MALIGNANT = "malignant, is malignant, malignancy, cancer, is cancer"
_STATES_TRUTH = (
    f"label, truth, ground truth, true label, reference standard, gold standard, {_ASKS_MALIGNANT}"
)
# A 1 under these may mean something else, such as that there was a biopsy.
_NEEDS_WORDS = "biopsy, histology, histopathology, path, type, tumor type, tumour type, lesion type"

# The headings of each role, in ranks: a heading of an earlier rank beats one of a later.
# Letter case, spaces and punctuation do not count.
_HEADINGS = {
    "case": (
        "case",
        "case id, case no, case number, case name, lesion, lesion id, lesion no, lesion number, "
        "study id, study no, study number, study code, record id",
        f"id, code, mass, sample id, {_ACCESSION}",
    ),
    "label": (
        "label",
        f"{_STATES_TRUTH}, {_NEEDS_WORDS}, pathology, pathology result, path result, biopsy result, "
        "result, outcome, class, classification, diagnosis, final diagnosis, dx, b/m, benign/malignant, "
        "benign, target",
    ),
    "patient": (
        "patient",
        "patient id, patient no, patient number, pat id, pt id, pid, subject, subject id, participant, "
        f"participant id, {_HOSPITAL_NUMBER}",
    ),
    "accession": (_ACCESSION,),
    "side": ("side", "laterality, breast"),
    "age": ("age", "age years, age y, age yrs, patient age, age at biopsy, age at diagnosis"),
    "histology": ("histology", "histopathology, histological type", "diagnosis, final diagnosis, pathology"),
    "verification": ("verification",),
    "image": (
        "image",
        "file, file name, image file, image file name, image name, image path, image id, scan",
    ),
    "mask": ("mask", "mask file, mask file name, mask name, mask path"),
    "x": ("x",),
    "y": ("y",),
    "spacing": ("spacing mm", "pixel size mm, pixel spacing mm, mm per pixel"),
    "site": ("site", "site id, site name, hospital, institution, study site, study centre, study center"),
    "scanner": ("scanner", "device, machine, scanner model, ultrasound machine, us machine, equipment"),
    "birads": ("birads", "birads category, birads score, birads us, us birads", "category, assessment"),
    "reader": ("reader", "reader id, reader name, rater, rater id, observer, radiologist"),
    "session": ("session", "session id, observation, reading, round, redcap event name"),
    "modality": ("modality", "modality id, treatment, treatment id, test, condition, arm"),
    "score": ("score", "rating, prediction, probability, likelihood"),
    "run": ("run", "run id, iteration, repeat, replicate, resample, bootstrap"),
    "fold": ("fold", "k fold, fold id, cv fold, split, set, subset, partition"),
    "date": ("date", "reading date, exam date, study date, scan date"),
    "comment": ("comment", "comments, note, notes, remark, remarks"),
}
_IDENTIFYING = (
    "name, patient name, pt name, pat name, full name, patient's name, subject name, surname, last name, "
    f"family name, first name, forename, given name, dob, date of birth, birth date, {_HOSPITAL_NUMBER}, "
    f"{_ACCESSION}"
)
_OPINION = re.compile(
    r"reader|rater|radiolog|observer|opinion|predict|impression|assess|suspect|guess|birads|model|sonogr|"
    r"ultraso|imaging|\b(ai|cad|us|r\d+|pred|call|read)\b"
)

MISSING = {
    *("", "-", "–", "—", "?", "na", "n/a", "#n/a", "nan", "null"),
    *("unknown", "not available", "not applicable"),
}
# Anonymisers put these in place of every patient's ID or name.
_NOBODY = re.compile(
    r"(anon(ym(ous|e|o|i[sz](ed|iert))?)?|deidentified|unknown|none|null|na|no(id|name)|removed|redacted|"
    r"patient|id|name|test|default|dummy|x|0)*"
)
LABELS = {
    **dict.fromkeys(["benign", "b", "ben", "benigne", "benigno"], Pathology.BENIGN),
    **dict.fromkeys(["malignant", "m", "mal", "malig", "maligne", "maligno", "cancer"], Pathology.MALIGNANT),
    **dict.fromkeys([*MISSING, "pending", "indeterminate"], Pathology.UNKNOWN),
    "normal": Pathology.NORMAL,
}
_CODES = {
    **dict.fromkeys(["1", "1.0", "1,0", "1.00", "true"], True),
    **dict.fromkeys(["0", "0.0", "0,0", "0.00", "false"], False),
}
YES_NO = {**_CODES, "yes": True, "y": True, "no": False, "n": False}


def folded(text: str) -> str:
    """Return the text without what a reader would not notice: case, wide forms, spacing, a full stop."""
    return " ".join(unicodedata.normalize("NFKC", text).casefold().split()).removesuffix(".")


@lru_cache(4096)
def letters(heading: str) -> str:
    """Return what counts in a heading: 'Case-ID' and 'case id' are both 'caseid'."""
    return re.sub(r"[\W_]+", "", folded(heading))


@lru_cache(256)
def _spellings(listed: str) -> frozenset[str]:
    return frozenset(map(letters, listed.split(",")))


def rank_of(heading: str, role: str) -> int | None:
    """Say how well a heading names a role: 0 is best, and None is not at all."""
    ranks = enumerate(_HEADINGS.get(role, ()))
    return next((rank for rank, listed in ranks if letters(heading) in _spellings(listed)), None)


@lru_cache(4096)
def roles_of(heading: str) -> tuple[str, ...]:
    """Return each role that a heading may name, as 'Diagnosis' may name the label or the histology."""
    return tuple(role for role in _HEADINGS if rank_of(heading, role) is not None)


def is_identifying(heading: str) -> bool:
    """Say whether the cells under a heading identify people."""
    return letters(heading) in _spellings(_IDENTIFYING)


def is_placeholder(identifier: str) -> bool:
    """Say whether a patient's ID or name is one that stands for nobody, such as Anonymous."""
    return len(identifier) < 40 and bool(_NOBODY.fullmatch(letters(identifier)))


def states_truth(heading: str) -> bool:
    """Say whether a heading can mean nothing but the truth."""
    return letters(heading) in _spellings(_STATES_TRUTH)


def is_opinion(heading: str) -> bool:
    """Say whether a heading speaks of what a reader or a model thought."""
    return bool(_OPINION.search(folded(heading).replace("_", " ").replace("-", "")))


def label_meanings(heading: str, values: Collection[str]) -> dict[str, Pathology]:
    """Return the meaning of those of a column's `folded` values that can have only one."""
    meanings = {value: LABELS[value] for value in values if value in LABELS}
    coded = sorted(set(values) - meanings.keys())
    asks_benign = letters(heading) in ("benign", "isbenign")
    if asks_benign or letters(heading) in _spellings(_ASKS_MALIGNANT):
        codes = YES_NO
    elif "label" in roles_of(heading) and letters(heading) not in _spellings(_NEEDS_WORDS):
        codes = _CODES
    else:
        return meanings
    if codes.keys() >= set(coded):  # Beside a 2, a 1 may well be benign.
        for value in coded:
            meanings[value] = Pathology.BENIGN if codes[value] == asks_benign else Pathology.MALIGNANT
    return meanings
