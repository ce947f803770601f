"""Calibrate gives a picture its scale, from a line along its depth ruler."""

from collections.abc import Callable

from PySide6.QtWidgets import QInputDialog, QWidget

KEY = "S"
HINT = "Sets the picture's scale. Drag between two marks of its depth ruler, far apart."


def ask_length(parent: QWidget, then: Callable[[float], object], offered_mm: float = 10) -> None:
    dialog = QInputDialog(parent)
    dialog.setWindowTitle("Calibrate")
    dialog.setLabelText("This sets the picture's scale.\nThe true length of your line, in millimetres:")
    dialog.setDoubleRange(1, 500)
    dialog.setDoubleDecimals(1)
    dialog.setDoubleValue(offered_mm)
    dialog.doubleValueSelected.connect(then)
    dialog.finished.connect(dialog.deleteLater)
    dialog.open()
