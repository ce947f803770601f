"""A page of analysis is made of a form for its settings and a view of its result."""

from pathlib import Path
from typing import Generic

from PySide6.QtWidgets import QWidget

from sonocadx.engine.results.analysis import FoundT, Result, SettingsT


class SettingsForm(QWidget, Generic[SettingsT]):
    def settings(self) -> SettingsT:
        """Read the form. This may raise `InputError`."""
        raise NotImplementedError

    def restore(self, settings: SettingsT) -> None:
        """Show the settings of a result that was opened."""
        raise NotImplementedError

    def chosen_table(self) -> Path | None:
        """Give the table that is to be analysed in place of the project, if there is one."""
        return None

    def scheduler(self) -> str | None:
        return None


class ResultView(QWidget, Generic[SettingsT, FoundT]):
    live = False
    """Whether it draws what has been found so far, while the analysis runs."""

    def show_result(self, result: Result[SettingsT, FoundT]) -> None:
        raise NotImplementedError

    def show_partial(self, found: FoundT) -> None:
        raise NotImplementedError
