"""Who was studied, and who was left out."""

from collections import Counter

from sonocadx.engine.cohort.summary import cohort_of
from sonocadx.engine.core.wording import count_of, listed
from sonocadx.engine.repeatability.results import Results
from sonocadx.engine.report.blocks import Draft, Flow, Heading, Step
from sonocadx.engine.report.contents import Findings, Observed, marks
from sonocadx.engine.study.records import Pathology, exclusion

COHORT_ROWS = 18
"""Rare diagnoses come last, and could fill a page."""


def described(found: Findings) -> str:
    study, counts = found.study, Counter(one.pathology for one in found.truth.values())
    if not study.lesions:
        return "The project holds no lesions."
    words = {
        Pathology.MALIGNANT: "malignant",
        Pathology.BENIGN: "benign",
        Pathology.NORMAL: "with no lesion",
        Pathology.UNKNOWN: "of unknown pathology",
    }
    classes = ", ".join(f"{counts[kind]:,} {word}" for kind, word in words.items() if counts[kind])
    patients = [one.patient for one in study.lesions.values()]
    whose = f" from {count_of(len(set(patients)), 'patient')}" * all(patients)
    cases = count_of(len(study.lesions), "simulated case" if study.simulated else "case")
    sentence = f"The study holds {cases} ({classes}){whose}, in {count_of(len(study.views), 'view')}."
    return (
        f"{sentence} Excluded from every analysis: {len(study.excluded):,}." if study.excluded else sentence
    )


def write_methods(draft: Draft, found: Findings) -> None:
    verified = Counter(one.verification for one in found.truth.values() if one.verification)
    ways = listed([f"{way} ({count:,})" for way, count in verified.most_common(6)])
    standard = (
        f"The reference standard was imported with the cases. Its verification was recorded as {ways}."
        if verified
        else "The reference standard was imported with the cases; the records do not say how it was verified."
    )
    known = any(one.pathology is not Pathology.UNKNOWN for one in found.truth.values())
    sentences = [
        described(found),
        "A case is one lesion, and a view is one image of it.",
        standard * known,
        "No patient was scanned for the simulated views." * found.study.simulated,
        *(f"Source: {credit}." for credit in found.study.credits),
    ]
    draft.add(Heading("Cases and reference standard"), " ".join(filter(None, sentences)))
    if verified:
        draft.facts["verification"] = "Methods"


def write_results(draft: Draft, found: Findings) -> None:
    study, run = found.study, found.repeatability and found.repeatability.run
    arms = (
        [("Repeatability study", _bootstrap_steps(found.repeatability, found))] if found.repeatability else []
    )
    arms += [(observer_title(one, found), _observer_steps(one, found)) for one in found.observed]
    if not (arms or study.lesions):
        return
    draft.add(Heading("Cases"))
    arms = arms or [
        ("", [Step(f"Cases in the project\nn = {len(study.lesions):,}"), Step("Analysed\nn = 0")])
    ]
    draft.marks = marks(study.simulated or bool(run and run.table.simulated), found.why_stale)
    caption = "Files that the import passed over are not counted."
    draft.facts["flow"] = flow = draft.figure(Flow("Cases included and left out", caption, arms))
    draft.marks = marks(study.simulated)
    included = {name: known for name, known in found.truth.items() if name not in study.excluded}
    names = [name for name, known in included.items() if known.pathology is not Pathology.NORMAL]
    if not names:
        draft.add(f"{flow} shows how many cases entered each analysis.", flow)
        return
    truth = [found.truth[name] for name in names]
    patients = [study.lesions[name].patient for name in names]
    table = cohort_of(truth, patients, [len(study.views_of[name]) for name in names]).table
    if normal := len(included) - len(names):
        table = table._replace(note=f"{table.note} Not counted: {count_of(normal, 'normal case')}.")
    draft.facts["cohort"] = cohort = draft.table(table, most_rows=COHORT_ROWS)
    draft.add(f"{flow} shows how many cases entered each analysis, and {cohort} describes the lesions.")
    draft.add(flow, cohort)
    if any(one.histology for one in truth):
        draft.facts["histology"] = cohort


def observer_title(one: Observed, found: Findings) -> str:
    """Distinct, if there are several."""
    if len(found.observed) == 1:
        return "Observer study"
    kind = "Observer study" if one.protocol else "Imported readings"
    return f"{kind}: {one.results.answers.source.lexicon.title}"


def _reasons(counts: dict[str, int]) -> list[str]:
    return [f"{reason[0].upper()}{reason[1:]}: {count:,}" for reason, count in counts.items() if count]


def _classes(malignant: int, benign: int) -> str:
    return f"n = {malignant + benign:,}\n{malignant:,} malignant, {benign:,} benign"


def _bootstrap_steps(results: Results, found: Findings) -> list[Step]:
    table, cancers = results.run.table, int(results.run.table.malignant.sum())
    start = "Cases in the project" + " at the time" * bool(found.why_stale)
    start = start if results.run.info.source == "project" else "Cases in the features table"
    total = len(table.cases) + sum(table.left_out.values())
    return [
        Step(f"{start}\nn = {total:,}", _reasons(dict(table.left_out))),
        Step(f"In the bootstrap\n{_classes(cancers, len(table.cases) - cancers)}"),
    ]


def _observer_steps(one: Observed, found: Findings) -> list[Step]:
    answers, names = one.results.answers, found.study.lesion_of_case
    unread = found.truth.keys() - set(answers.cases) - found.study.excluded.keys()
    reasons = {"No reading": len(unread)}
    if one.protocol:
        taught, chosen = (
            {names[case[0]] for case in cases if case[0] in names}
            for cases in (one.protocol.design.teaching, one.protocol.design.cases)
        )
        reasons = {
            "Teaching cases": len(unread & taught),
            "Not in the design": len(unread - taught - chosen),
            "Not read yet": len(unread & chosen - taught),
        }
    excluded = Counter(map(exclusion, found.study.excluded.values()))
    unverified = {"Not known to be benign or malignant": int((~answers.verified).sum())}
    read = f"Read\nn = {len(answers.cases):,}\n{count_of(len(answers.readings), 'reading')}"
    return [
        Step(f"Cases in the project\nn = {len(found.truth):,}", _reasons({**excluded, **reasons})),
        Step(read, _reasons(unverified)),
        Step(f"With a reference standard\n{_classes(answers.malignant.sum(), answers.benign.sum())}"),
    ]
