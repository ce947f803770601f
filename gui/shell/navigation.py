"""The list down the left of the window leads to the home page and to each section's pages."""

from PySide6.QtCore import QEvent, QSignalBlocker, QSize, Qt, Signal
from PySide6.QtGui import QIcon
from PySide6.QtWidgets import QFrame, QListWidget, QListWidgetItem

from sonocadx.engine.core.wording import SIMULATED
from sonocadx.gui.core import theme
from sonocadx.gui.core.controls import column, label
from sonocadx.gui.pages import HOME, PAGES, SECTIONS, pages_in

_WIDTH = 184
_PAGE, _ICON = Qt.ItemDataRole.UserRole, Qt.ItemDataRole.UserRole + 1
_INDENT = "      "


class Navigation(QFrame):
    chosen = Signal(str)

    def __init__(self) -> None:
        super().__init__()
        self.setProperty("role", "navigation")
        self.setFixedWidth(_WIDTH)
        self.list = QListWidget()
        self.list.setAccessibleName("Pages")
        self.list.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.items = {HOME: self._add_heading(PAGES[HOME].title)}
        for section in SECTIONS:
            self._add_heading(section).setFlags(Qt.ItemFlag.NoItemFlags)
            for name in pages_in(section):
                self.items[name] = self._add(_INDENT + PAGES[name].title, 7)
        for name, item in self.items.items():
            item.setData(_PAGE, name)
            item.setToolTip(PAGES[name].purpose)
        self.simulated, self.damage = label(SIMULATED, "badge", wrap=False), label("", "badge", wrap=False)
        self.damage.setToolTip("File ▸ History names them, and says what to do.")
        self.setLayout(column(self.list, self.damage, self.simulated, grow=self.list, margin=4))
        self.list.currentItemChanged.connect(self._moved)
        self._draw_icons()

    def _add(self, text: str, spare_height: int) -> QListWidgetItem:
        item = QListWidgetItem(text, self.list)
        item.setSizeHint(QSize(0, self.fontMetrics().height() + spare_height))
        return item

    def _add_heading(self, title: str) -> QListWidgetItem:
        item, font = self._add(title, 16), self.font()
        font.setBold(True)
        item.setFont(font)
        item.setData(_ICON, title)
        return item

    def _draw_icons(self) -> None:
        for item in map(self.list.item, range(self.list.count())):
            if name := item.data(_ICON):
                icon = theme.icon(name, theme.BLUE)
                icon.addPixmap(theme.icon(name, "white").pixmap(96), QIcon.Mode.Selected)
                item.setIcon(icon)

    def changeEvent(self, event: QEvent) -> None:
        if theme.changed(event):
            self._draw_icons()

    def mark_current(self, name: str) -> None:
        with QSignalBlocker(self.list):
            self.list.setCurrentRow(self.list.row(self.items[name]) if name in self.items else -1)
        self.list.viewport().update()

    def _moved(self, item: QListWidgetItem | None) -> None:
        if item and (name := item.data(_PAGE)):
            self.chosen.emit(name)
