"""These records hold all that a report can say of a project. Which results go in is chosen afterwards."""

import tomllib
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from typing import Any, NamedTuple

from sonocadx.engine.core.wording import SIMULATED, STALE
from sonocadx.engine.render.outcome import Outcome
from sonocadx.engine.render.table import TextTable
from sonocadx.engine.report.blocks import Plate
from sonocadx.engine.results.labels import is_numbered, within_sentence
from sonocadx.engine.results.listing import Listed
from sonocadx.engine.study.observer import ObserverProtocol
from sonocadx.engine.study.records import Study, Truth


@cache
def resource(name: str) -> dict[str, Any]:
    return tomllib.loads((files("sonocadx.resources") / "report" / f"{name}.toml").read_text("utf-8"))


class Topic(NamedTuple):
    """A topic says how a manuscript speaks of one kind of analysis. They are in `topics.toml`."""

    heading: str
    subject: str = ""
    aim: str = ""
    design: str = ""
    of_readers: bool = False
    of_a_model: bool = False
    all_by_default: bool = False
    of_results: bool = False
    """If so, it is made of other results, which bring their own lesions, figures and caveats."""
    old_methods: str = ""


class Origin(NamedTuple):
    """This is what it takes to make a result again."""

    versions: Mapping[str, str]
    inputs_hash: str
    of_table: bool


class Intake(NamedTuple):
    """This counts the lesions that a result took of its data set, and those that it left out."""

    data_set: str
    analysed: int
    malignant: int | None
    left_out: Mapping[str, int]


@dataclass(frozen=True, eq=False, kw_only=True)
class Reported:
    """A result has been opened, and compared with the project."""

    listed: Listed
    outcome: Outcome
    settings: Any
    stale: str
    origin: Origin
    intake: Intake | None
    plate: Plate | None = None
    plate_tables: Sequence[TextTable] = ()

    @property
    def name(self) -> str:
        return self.listed.name

    @property
    def what(self) -> str:
        """This names the model or the features, so that no figure is taken for another model's."""
        document = self.outcome.document
        if "data_set" in document:
            return f"{within_sentence(document['model']['title'])} tested on {document['data_set']['name']}"
        return self.listed.about.partition(" · ")[0] if self.topic.of_a_model else ""

    @property
    def full_name(self) -> str:
        """A number alone would tell a reader nothing."""
        return f"{self.name} ({self.what})" if self.what and is_numbered(self.name) else self.name

    @property
    def marks(self) -> list[str]:
        return marks(self.outcome.simulated, bool(self.stale))

    @property
    def topic(self) -> Topic:
        return topic_of(self.listed)


@dataclass(frozen=True, eq=False, kw_only=True)
class Contents:
    name: str
    study: Study
    truth: Mapping[str, Truth]
    """Every lesion has an entry."""
    cohort: TextTable | None
    protocol: ObserverProtocol | None
    imported_readings: bool
    saved_here: Collection[str]
    """These identify the validated models that were trained on the project's lesions."""
    digest: str
    results: Sequence[Reported]
    """These are in the manuscript's order: by analysis, and then the oldest first."""
    damaged: Sequence[Listed]
    missing: Sequence[str] = ()
    """These sentences say what the study lacks."""


def topic_of(listed: Listed) -> Topic:
    analysis = listed.analysis
    return Topic(**{"heading": analysis.title, **resource("topics").get(analysis.kind, {})})


def by_analysis(results: Iterable[Reported]) -> list[list[Reported]]:
    groups: dict[str, list[Reported]] = {}
    for result in results:
        groups.setdefault(result.listed.analysis.kind, []).append(result)
    return list(groups.values())


def resting_on(contents: Contents, chosen: Sequence[Reported]) -> list[Reported]:
    """Find the results that were not chosen but were compared. Their caveats and credits still hold."""
    settings = " ".join(str(result.settings) for result in chosen if result.topic.of_results)
    stored = (result for result in contents.results if result.listed.id)
    return [result for result in stored if result not in chosen and result.listed.id in settings]


def marks(simulated: bool, stale: bool = False) -> list[str]:
    return [mark for mark, applies in ((SIMULATED, simulated), (STALE, stale)) if applies]


def marks_of(results: Sequence[Reported], simulated: bool = False) -> list[str]:
    simulated = simulated or any(result.outcome.simulated for result in results)
    return marks(simulated, any(result.stale for result in results))


def together(results: Sequence[Reported]) -> Outcome | None:
    """Set several results of one analysis side by side, if it has a way to."""
    outcomes = {result.name: result.outcome for result in results}
    return results[0].listed.analysis.together(outcomes) if len(results) > 1 else None
