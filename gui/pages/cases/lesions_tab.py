"""Joins the case table, the chosen lesion's views and the edits of many lesions at once."""

from collections.abc import Mapping

from PySide6.QtWidgets import QPushButton, QSplitter, QWidget

from sonocadx.engine.cohort.case_table import CaseTable
from sonocadx.gui.core.controls import action, button, column, label, panel, row
from sonocadx.gui.core.session import Session
from sonocadx.gui.pages.cases import requests
from sonocadx.gui.pages.cases.edit_dialog import EditDialog, Request
from sonocadx.gui.pages.cases.lesion_panel import LesionPanel
from sonocadx.gui.pages.cases.table import CasesTable


class LesionsTab(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session, self._project = session, session.project
        self._steps: Mapping[str, str] = {}
        self.table, self.panel = CasesTable(session), LesionPanel(session)
        self.correct = button(
            "Correct…", lambda: self._ask(requests.correction(self.table.table, self.table.chosen))
        )
        self.exclude = button(
            "Exclude…", lambda: self._ask(requests.exclusion(self._project.study, self._names))
        )
        self.include = button("Include…", lambda: self._ask(requests.inclusion(self._names)))
        self.merge = button("Merge…", self._ask_to_merge)
        self.allow = button(
            "Removed images…", lambda: self._ask(requests.allowing_removed(self._project.study))
        )
        self.undo, self.redo = self._stepper("Undo", "Ctrl+Z"), self._stepper("Redo", "Ctrl+Shift+Z; Ctrl+Y")
        self.selected = label(role="muted", wrap=False)
        for widget, keys in ((self.correct, "F2"), (self.exclude, "Del")):
            widget.setToolTip(action(self.table.view, widget.text(), keys, widget.click).toolTip())
        edits = row(self.correct, self.exclude, self.include, self.merge, self.selected, None)
        for widget in (self.allow, self.undo, self.redo):
            edits.addWidget(widget)
        sides = QSplitter(childrenCollapsible=False, handleWidth=12)
        sides.addWidget(panel(column(self.table, edits, grow=self.table)))
        sides.addWidget(self.panel)
        sides.setSizes([3000, 1100])
        self.setLayout(column(sides, margin=6))
        self.table.chosen_changed.connect(self._chosen_changed)
        self.table.view.doubleClicked.connect(lambda _: self.correct.click())
        self._chosen_changed()

    def _stepper(self, verb: str, keys: str) -> QPushButton:
        widget = button(verb, lambda: self._ask(requests.stepping(verb, self._steps[verb.lower()])))
        action(self, verb, keys, widget.click)
        return widget

    def show_table(self, table: CaseTable, steps: Mapping[str, str]) -> None:
        """`steps` has the titles of what can be undone and redone."""
        self._steps = steps
        self.table.show_table(table)

    @property
    def _names(self) -> list[str]:
        return [case.case for case in self.table.chosen]

    def _ask(self, request: Request) -> None:
        EditDialog(self._session, request, self).open()

    def _ask_to_merge(self) -> None:
        self._ask(requests.merging({case.case: case.pathology for case in self.table.chosen}))

    def _chosen_changed(self) -> None:
        chosen, writable = self.table.chosen, not self._project.read_only
        self.selected.setText(f"{len(chosen):,} selected" if len(chosen) > 1 else "")
        for widget in (self.correct, self.exclude):
            widget.setEnabled(writable and bool(chosen))
        self.include.setEnabled(writable and any(case.excluded for case in chosen))
        self.merge.setEnabled(writable and len(chosen) > 1)
        self.allow.setVisible(writable and bool(self._project.study.removed))
        for widget, verb in ((self.undo, "undo"), (self.redo, "redo")):
            widget.setEnabled(writable and verb in self._steps)
        self.panel.show_lesion(self.table.current)
