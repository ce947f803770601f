"""This dialog is a list to look things up in: the keys, or the statistics."""

import html
from collections.abc import Iterable, Mapping

from PySide6.QtWidgets import QDialog, QDialogButtonBox, QTextBrowser, QWidget

from sonocadx.gui.core.controls import column


class ReferenceDialog(QDialog):
    def __init__(self, parent: QWidget, title: str, sections: Mapping[str, Iterable[Iterable[str]]]) -> None:
        """Each section has rows of a term and its meaning."""
        super().__init__(parent)
        self.setWindowTitle(title)
        self.text, buttons = QTextBrowser(), QDialogButtonBox(QDialogButtonBox.StandardButton.Close)
        self.text.setAccessibleName(title)
        rows = []
        for heading, entries in sections.items():
            if heading:
                rows.append(f"<tr><td colspan=2><h3>{html.escape(heading)}</h3></td></tr>")
            for term, meaning in (map(html.escape, entry) for entry in entries):
                rows.append(f"<tr><td width=190><b>{term}</b></td><td>{meaning}</td></tr>")
        self.text.setHtml(f"<table cellpadding=3>{''.join(rows)}</table>")
        buttons.rejected.connect(self.reject)
        self.finished.connect(self.deleteLater)
        self.setLayout(column(self.text, buttons, margin=8))
        self.resize(720, 600)
