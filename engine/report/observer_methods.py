"""The observer study's methods, worded from its protocol and from what was read."""

from collections import Counter

from sonocadx.engine.agreement.bayes import WITH_AGE
from sonocadx.engine.agreement.results import Agreement
from sonocadx.engine.core.wording import count_of, listed
from sonocadx.engine.report.blocks import Draft, Heading
from sonocadx.engine.report.contents import Observed
from sonocadx.engine.stats.kappa import RESAMPLES
from sonocadx.engine.study.observer import Extra, ObserverProtocol, Shown

_EDITIONS = {
    "BI-RADS ultrasound, 4th edition": "American College of Radiology 2003",
    "BI-RADS ultrasound, 5th edition": "American College of Radiology 2013",
}
_EXTRAS = {
    Extra.CATEGORY: "an assessment category",
    Extra.LIKELIHOOD: "a likelihood of malignancy",
    Extra.DIFFICULTY: "a rating of difficulty",
    Extra.CLICK: "a click on the lesion's centre",
    Extra.SIZE: "the lesion's size, by calipers",
}


def write_methods(draft: Draft, one: Observed, title: str) -> None:
    results, answers = one.results, one.results.answers
    sessions, lexicon = Counter(reading.reader for reading in answers.readings), answers.source.lexicon.title
    fewest, most = min(sessions.values()), max(sessions.values())
    size = (
        f"{count_of(len(answers.cases), 'lesion')}, {count_of(len(sessions), 'reader')} and "
        f"{f'{fewest} to ' * (fewest < most)}{count_of(most, 'session')}{' each' * (len(sessions) > 1)}"
    )
    cited = f" ({_EDITIONS[lexicon]})" if lexicon in _EDITIONS else ""
    asked = listed([descriptor.title.lower() for descriptor in answers.descriptors])
    design = (
        f"The analysis follows Sultan et al. (2015). It had {size}; a reading is one reader's one session. "
        f"The lexicon was {lexicon}{cited}, with the descriptors {asked}. "
    )
    imported = (
        "The readings were imported from a table, so readers count as it names them, and the records do not "
        "say how they were blinded."
    )
    draft.add(Heading(title), design + (_conduct(one.protocol) if one.protocol else imported))
    draft.add(_agreement(results) if results.pairs else "", _diagnosis(results) if results.diagnosed else "")
    facts = {"readers": size, "lexicon": lexicon, "protocol": one.protocol and "Methods"}
    draft.facts = {name: fact for name, fact in facts.items() if fact} | draft.facts


def _conduct(protocol: ObserverProtocol) -> str:
    design, amendments = protocol.design, len(protocol.versions) - 1
    shown = {item for version in protocol.versions for item in version.design.shows}
    told = [item for item in (Shown.AGE, Shown.INDICATION) if item in shown]
    hidden = "the pathology" if Shown.AGE in shown else "the pathology, the age"
    sentences = [
        f"The protocol planned {count_of(len({*design.readers} - {*design.aided_only}), 'reader')}, "
        f"{count_of(design.sessions, 'session')} each, and {count_of(len(design.cases), 'lesion')}.",
        f"Readers first saw {count_of(len(design.teaching), 'teaching case')}, which the analysis leaves out."
        * bool(design.teaching),
        f"The program hid {hidden}, the other readers' answers and the reader's own earlier "
        f"ones, and showed each session in its own random order (seed {design.seed}).",
        f"Readers were told the {listed(told)}." if told else "",
        f"The protocol set at least {count_of(design.gap_days, 'day')} between two readings of a case."
        * (design.sessions > 1 and design.gap_days > 0),
        f"Readers were also asked for {listed([_EXTRAS[extra] for extra in design.extras])}."
        * bool(design.extras),
        "Sessions with the computer's aid came last, and are not part of this analysis."
        * bool(design.aided_sessions),
        f"The protocol was amended {count_of(amendments, 'time')} after it was frozen." * bool(amendments),
    ]
    return " ".join(filter(None, sentences))


def _agreement(results: Agreement) -> str:
    sentences = [
        "Agreement between two readings was Cohen's κ (Cohen 1960), read on the scale of Landis and Koch "
        '(1977). "Cannot assess" counted as missing. Overall κ pooled the observed and the chance agreement '
        f"over the descriptors; its interval came from {RESAMPLES:,} resamples of the lesions (seed "
        f"{results.seed}). Percent agreement, PABAK (Byrt et al. 1993) and AC1 (Gwet 2008) accompany it.",
        "Where terms combine, two answers agreed only if their sets were equal."
        * any(one.ticks for one in results.answers.descriptors),
        "The assessment category also had a weighted κ over its full scale (Cohen 1968)."
        * bool(results.answers.category),
        "Several readings together were compared by Fleiss' κ (Fleiss 1971) and α (Krippendorff 2004)."
        * bool(results.groups),
    ]
    return " ".join(filter(None, sentences))


def _diagnosis(results: Agreement) -> str:
    aged = any(not results.diagnoses[at].bayes[WITH_AGE].auc.reason for at in results.diagnosed)
    sentences = [
        "A naive Bayes classifier with Laplace smoothing was trained anew on each reading's descriptors, "
        "leaving out one case at a time; a missing answer contributed nothing.",
        "A second version added age, as a Gaussian in each class." * aged,
        "AUCs have the standard errors and intervals of DeLong et al. (1988), and exact intervals (Clopper "
        "and Pearson 1934).",
        "Readings were compared by DeLong's paired test, without adjustment for the number of pairs, and "
        "their probabilities by limits of agreement (Bland and Altman 1986) and by the intraclass "
        "correlation for the absolute agreement of single measures, ICC(A,1) (McGraw and Wong 1996). "
        f"Changed decisions were counted at a probability of {results.threshold:.3f}, "
        f"{results.threshold_origin}." * (len(results.diagnosed) > 1),
    ]
    return " ".join(filter(None, sentences))
