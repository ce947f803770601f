"""These functions make labels, buttons, actions and layouts, each in one call."""

from collections.abc import Callable, Container

from PySide6.QtCore import QRegularExpression, Qt
from PySide6.QtGui import QAction, QKeySequence, QRegularExpressionValidator
from PySide6.QtWidgets import (
    QAbstractItemView,
    QBoxLayout,
    QCheckBox,
    QFrame,
    QGridLayout,
    QHBoxLayout,
    QLabel,
    QLayout,
    QLineEdit,
    QPushButton,
    QScrollArea,
    QTableView,
    QVBoxLayout,
    QWidget,
)

Part = QWidget | QLayout | None
"""None is stretch."""
Titled = tuple[str, QWidget, str]
"""A title, its field and a tip."""


def label(text: str = "", role: str = "", wrap: bool = True) -> QLabel:
    """Make a label of plain text, so that a case's name is never taken for HTML."""
    widget = QLabel(text, textFormat=Qt.TextFormat.PlainText, wordWrap=wrap)
    widget.setProperty("role", role)
    return widget


def show_text(widget: QLabel, text: str) -> None:
    """Set a label's text, and hide it if that is empty."""
    widget.setText(text)
    widget.setVisible(bool(text))


def button(text: str, pressed: Callable[[], object], role: str = "") -> QPushButton:
    widget = QPushButton(text)
    widget.setProperty("role", role)
    widget.clicked.connect(lambda: pressed())
    return widget


def set_style(widget: QWidget, name: str, on: bool) -> None:
    """Switch a property that the style sheet looks at."""
    if bool(widget.property(name)) != on:
        widget.setProperty(name, on)
        widget.style().polish(widget)
        widget.update()


def seed_field() -> QLineEdit:
    """Make a field for a seed. A spin box would stop at 32 bits."""
    field = QLineEdit("0")
    field.setValidator(QRegularExpressionValidator(QRegularExpression("[0-9]{1,19}"), field))
    return field


def ticked(text: str = "") -> QCheckBox:
    box = QCheckBox(text)
    box.setChecked(True)
    return box


def action(owner: QWidget, text: str, keys: str, triggered: Callable[[], object], tip: str = "") -> QAction:
    """Make an action whose keys, separated by '; ', work while the owner is on screen."""
    made = QAction(text, owner)
    made.setShortcuts(QKeySequence.listFromString(keys) if keys else [])
    made.setToolTip(f"{tip or text} ({keys.split(';')[0]})" if keys else tip or text)
    made.triggered.connect(lambda: triggered())
    owner.addAction(made)
    return made


def _fill(layout: QBoxLayout, parts: tuple[Part, ...], grow: Part, margin: int) -> QBoxLayout:
    layout.setContentsMargins(margin, margin, margin, margin)
    for part in parts:
        if part is None:
            layout.addStretch(1)
        elif isinstance(part, QWidget):
            layout.addWidget(part, part is grow)
        else:
            layout.addLayout(part, part is grow)
    return layout


def row(*parts: Part, grow: Part = None, margin: int = 0) -> QBoxLayout:
    return _fill(QHBoxLayout(), parts, grow, margin)


def column(*parts: Part, grow: Part = None, margin: int = 0) -> QBoxLayout:
    return _fill(QVBoxLayout(), parts, grow, margin)


def panel(layout: QLayout, width: int | None = None) -> QWidget:
    widget = QWidget()
    widget.setLayout(layout)
    if width:
        widget.setFixedWidth(width)
    return widget


def titled_fields(*fields: Titled, grow: Container[QWidget] = ()) -> QWidget:
    """Set fields side by side, each under its title and with its tip."""
    grid = QGridLayout()
    grid.setContentsMargins(0, 0, 0, 0)
    grid.setVerticalSpacing(1)
    grid.setHorizontalSpacing(12)
    for place, (title, field, tip) in enumerate(fields):
        field.setToolTip(tip)
        field.setAccessibleName(title)
        grid.addWidget(label(title, "muted", wrap=False), 0, place)
        grid.addWidget(field, 1, place)
        grid.setColumnStretch(place, field in grow)
    grid.setColumnStretch(len(fields), not grow)
    grid.setRowStretch(2, 1)  # The titles stay in line with those of a taller neighbour.
    return panel(grid)


def scrolling(widget: QWidget) -> QScrollArea:
    area = QScrollArea(widgetResizable=True)
    area.setFrameShape(QFrame.Shape.NoFrame)
    area.setWidget(widget)
    return area


def table_view() -> QTableView:
    view = QTableView(showGrid=False, wordWrap=False)
    view.setAlternatingRowColors(True)
    view.setTabKeyNavigation(False)
    view.setSelectionBehavior(QAbstractItemView.SelectionBehavior.SelectRows)
    view.setSelectionMode(QAbstractItemView.SelectionMode.SingleSelection)
    view.verticalHeader().hide()
    view.verticalHeader().setMinimumSectionSize(1)
    view.verticalHeader().setDefaultSectionSize(view.fontMetrics().height() + 6)
    view.horizontalHeader().setHighlightSections(False)
    view.horizontalHeader().setStretchLastSection(True)
    view.horizontalHeader().setDefaultAlignment(Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter)
    return view
