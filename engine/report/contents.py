"""Everything that a report says, gathered from a project."""

from collections.abc import Sequence
from typing import NamedTuple

from sonocadx.engine.agreement.results import Agreement
from sonocadx.engine.core.wording import SIMULATED, STALE
from sonocadx.engine.repeatability.results import Results
from sonocadx.engine.report.blocks import Picture
from sonocadx.engine.results.file import ResultFile
from sonocadx.engine.study.observer import ObserverProtocol
from sonocadx.engine.study.records import Study, Truth


class Observed(NamedTuple):
    """The readings in one lexicon."""

    results: Agreement
    protocol: ObserverProtocol | None
    """None if they were imported."""
    examples: Sequence[tuple[int, Picture]]
    """A case of highest agreement and one of lowest, or neither."""


class Findings(NamedTuple):
    name: str
    study: Study
    truth: dict[str, Truth]
    """Of every lesion."""
    digest: str
    repeatability: Results | None
    why_stale: str
    """Empty if the repeatability run is not."""
    observed: Sequence[Observed]
    further: Sequence[tuple[ResultFile, str]]
    """Each with why it is stale."""
    missing: Sequence[str]


def marks(simulated: bool, why_stale: str = "") -> list[str]:
    return [SIMULATED] * simulated + [STALE] * bool(why_stale)
