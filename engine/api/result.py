"""A `Result` gives what an analysis found as data frames and figures."""

from collections.abc import Iterator
from functools import cached_property
from json import loads
from typing import TYPE_CHECKING, Any

import pandas as pd

from sonocadx.engine.core.errors import InputError
from sonocadx.engine.core.wording import SIMULATED
from sonocadx.engine.project.frames import row_frame, table_frame
from sonocadx.engine.repeatability.frames import iteration_frame, output_frame
from sonocadx.engine.repeatability.results import Results
from sonocadx.engine.results import analysis as mechanism

if TYPE_CHECKING:
    from matplotlib.figure import Figure


class Result:
    """A result is what an analysis found. `print(result)` shows its finding and its tables."""

    def __init__(self, analysis: mechanism.Analysis[Any, Any], result: mechanism.Result[Any, Any]) -> None:
        self._analysis, self._result, self._outcome = analysis, result, result.outcome

    @property
    def id(self) -> str:
        """This names the result in its project. It is empty if the result is not stored."""
        return self._result.id

    @property
    def finding(self) -> str:
        """This is the answer, in a sentence or two."""
        return self._outcome.summary

    @property
    def notes(self) -> list[str]:
        """These say what was left out or assumed, and why."""
        return list(self._outcome.notes)

    @cached_property
    def json(self) -> dict[str, Any]:
        """This is everything that the command prints with `--json`."""
        document = self._analysis.full_json(self._result)
        return {
            key: list(map(loads, value)) if isinstance(value, Iterator) else value
            for key, value in document.items()
        }

    @cached_property
    def summary(self) -> pd.DataFrame:
        """This data frame holds the headline figures."""
        return row_frame(self._analysis.summary_rows(self._outcome), self._outcome.simulated)

    @cached_property
    def cases(self) -> pd.DataFrame:
        """This data frame holds each lesion's figures, where the analysis has any."""
        return row_frame(self._analysis.case_rows(self._outcome), self._outcome.simulated)

    @cached_property
    def iterations(self) -> pd.DataFrame:
        """This data frame holds each iteration's AUCs and thresholds, of a repeatability run."""
        return iteration_frame(self._run())

    @cached_property
    def outputs(self) -> pd.DataFrame:
        """This data frame holds each test case's output in each iteration, of a repeatability run."""
        return output_frame(self._run())

    def _run(self) -> Results:
        if not isinstance(found := self._result.found, Results):
            raise InputError("Only a repeatability run keeps its iterations.")
        return found

    @cached_property
    def tables(self) -> dict[str, pd.DataFrame]:
        """These are the printed tables by title, with full precision, and intervals' ends as columns."""
        return {table.title: table_frame(table, self._outcome.simulated) for table in self._outcome.tables}

    @property
    def figures(self) -> list[str]:
        """These are the titles of the figures."""
        return [chart.title for chart in self._outcome.charts]

    def figure(self, which: int | str = 0) -> "Figure":
        """Draw a matplotlib figure, chosen by its place in `figures` or by words of its title."""
        from sonocadx.engine.render.chart_matplotlib import draw

        charts = self._outcome.charts
        if isinstance(which, str):
            found = [chart for chart in charts if which.casefold() in chart.title.casefold()]
        else:
            found = [charts[which]] if -len(charts) <= which < len(charts) else []
        if not found:
            raise InputError(f"There is no figure {which!r}. There are: {'; '.join(self.figures) or 'none'}.")
        return draw(found[0], [SIMULATED] if self._outcome.simulated else [])

    def __repr__(self) -> str:
        return str(self._outcome)
