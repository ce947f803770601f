"""These are a `Study`'s analyses of its readers."""

from sonocadx.engine.agreement.analysis import AGREEMENT, Settings
from sonocadx.engine.api.base import StudyBase
from sonocadx.engine.api.result import Result


class AgreementMethods(StudyBase):
    def agreement(
        self, *, lexicon: str | None = None, seed: int = 0, threshold: float | None = None
    ) -> Result:
        """Run `sonocadx agreement`."""
        return self._analyse(AGREEMENT, Settings.of(None, lexicon, seed, threshold))
