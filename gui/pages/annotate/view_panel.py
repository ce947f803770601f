"""This shows a view's scale, and its flags, which the user can correct."""

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QCheckBox, QWidget

from sonocadx.engine.outlining.display import Display
from sonocadx.gui.core.controls import column, label, row


class ViewPanel(QWidget):
    flags_chosen = Signal(bool, bool)
    """Colour flow, and calipers."""

    def __init__(self, editable: bool) -> None:
        super().__init__()
        self._editable = editable
        self.doppler, self.calipers = QCheckBox("Colour Doppler"), QCheckBox("Calipers in the picture")
        self.use, self.scale = label(role="muted"), label(role="muted")
        for box in (self.doppler, self.calipers):
            box.setToolTip("Found at import. Correct it if it is wrong.")
            box.clicked.connect(self._chosen)
        self.setLayout(column(row(self.doppler, self.calipers, None), self.use, self.scale, None))
        self.setFixedWidth(300)

    def draw(self, display: Display | None) -> None:
        view = display.view if display else None
        self.setEnabled(self._editable and view is not None)
        self.doppler.setChecked(bool(view and view.doppler))
        self.calipers.setChecked(bool(view and view.calipers))
        flagged = view and view.flagged
        self.use.setText("Readers see it; the computer analysis leaves it out." if flagged else "")
        self.scale.setText(_scale(display) if display else "")

    def _chosen(self) -> None:
        self.flags_chosen.emit(self.doppler.isChecked(), self.calipers.isChecked())


def _scale(display: Display) -> str:
    if not display.scan.calibrated:
        return "No scale. Set one with Calibrate."
    sizes = " × ".join(dict.fromkeys(f"{size:.3f}" for size in reversed(display.spacing)))
    origin = "from Calibrate or the table" if display.view.spacing else "from the file"
    return f"{sizes} mm a pixel, {origin}"
