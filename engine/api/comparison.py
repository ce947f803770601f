"""A `Study` compares its stored results with this method."""

from sonocadx.engine.api.base import StudyBase
from sonocadx.engine.api.result import Result
from sonocadx.engine.comparison import settings as comparison
from sonocadx.engine.project.stored_results import COMPARISON


class ComparisonMethods(StudyBase):
    def compare(
        self,
        first: Result | str,
        second: Result | str,
        *,
        prevalence: float | None = None,
        where: str = "",
        by: str = "",
    ) -> Result:
        """Run `sonocadx compare`.

        Each side is a `Result`, or a stored result's id or name with an optional `:MODEL`, or a variable
        such as "birads".
        """
        first, second = (side.id if isinstance(side, Result) else side for side in (first, second))
        return self._analyse(COMPARISON, comparison.Settings(first, second, prevalence, where, by))
