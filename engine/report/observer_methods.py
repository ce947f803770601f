"""The observer study's methods, worded from its protocol and from what was read."""

from sonocadx.engine.agreement.wording import methods, study_size
from sonocadx.engine.core.wording import count_of, listed
from sonocadx.engine.report.blocks import Draft, Heading
from sonocadx.engine.report.contents import Observed
from sonocadx.engine.study.observer import Extra, ObserverProtocol, Shown

_EXTRAS = {
    Extra.CATEGORY: "an assessment category",
    Extra.LIKELIHOOD: "a likelihood of malignancy",
    Extra.DIFFICULTY: "a rating of difficulty",
    Extra.CLICK: "a click on the lesion's centre",
    Extra.SIZE: "the lesion's size, by calipers",
}


def write_methods(draft: Draft, observed: Observed, title: str) -> None:
    answers = observed.results.answers
    imported = (
        "The readings were imported from a table, so readers count as it names them, and the records do not "
        "say how they were blinded."
    )
    draft.add(
        Heading(title),
        _conduct(observed.protocol) if observed.protocol else imported,
        methods(observed.results),
    )
    facts = {
        "readers": study_size(answers),
        "lexicon": answers.source.lexicon.title,
        "protocol": observed.protocol and "Methods",
    }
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
