from PySide6.QtCore import Qt
from PySide6.QtGui import QAccessible
from PySide6.QtWidgets import (
    QAbstractButton,
    QAbstractItemView,
    QAbstractSlider,
    QAbstractSpinBox,
    QComboBox,
    QLineEdit,
    QPlainTextEdit,
    QWidget,
)

from sonocadx.gui.pages.workspace import PAGES

INPUTS = (
    QAbstractButton,
    QAbstractItemView,
    QAbstractSlider,
    QAbstractSpinBox,
    QComboBox,
    QLineEdit,
    QPlainTextEdit,
)


def inputs_of(page):
    return [
        one
        for one in page.findChildren(QWidget)
        if isinstance(one, INPUTS)
        and one.isVisible()
        and one.focusPolicy() != Qt.FocusPolicy.NoFocus
        and not one.focusProxy()
    ]


def is_named(field):
    """By itself or by a label. Qt gives a combo box's value as its name, which does not count."""
    spoken = QAccessible.queryAccessibleInterface(field)
    if isinstance(field, QComboBox):
        return bool(field.accessibleName() or spoken.relations(QAccessible.RelationFlag.Label))
    return bool(spoken.text(QAccessible.Text.Name))


def test_every_page_fits_a_small_screen_and_names_its_inputs(desk, small_demo):
    workspace = desk.open(small_demo)
    too_large, nameless = {}, []
    for name in PAGES:
        page = workspace.show_page(name)
        desk.settle()
        least = page.minimumSizeHint().expandedTo(page.minimumSize())
        if least.width() > 1366 or least.height() > 700:
            too_large[name] = least
        inputs = inputs_of(page)
        assert inputs, name
        nameless += [(name, one, one.parent()) for one in inputs if not is_named(one)]
    assert (too_large, nameless) == ({}, [])
