"""The size, features and origin of the outline on screen."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFormLayout, QLabel, QWidget

from sonocadx.engine.study.marks import AUTOMATIC, Method, Status
from sonocadx.engine.workflows.display import Display
from sonocadx.gui.widgets.parts import column, label, show_text
from sonocadx.imaging.features.classic import FEATURE_NAMES

_SIZES = (("Width", "mm"), ("Depth", "mm"), ("Longest diameter", "mm"), ("Area", "mm²"))
_FEATURES = (
    ("Depth to width", "Shape. Above 1, the lesion is taller than wide."),
    ("Radial gradient", "Margin. Near 1, the edge is sharp and faces outwards all round."),
    ("Autocorrelation", "Texture, in depth. Higher when the echoes stay alike along the beam."),
    (
        "Side difference",
        "Grey levels behind the lesion less those beside. Below 0 is shadowing, above it enhancement.",
    ),
)
FEATURE_TITLES = {name: title for name, (title, _) in zip(FEATURE_NAMES, _FEATURES, strict=True)}
_METHODS = {
    Method.HORSCH: "Automatic outline, after Horsch",
    Method.LEARNED: "Automatic outline, learned",
    Method.HAND: "Drawn by hand",
    Method.REFERENCE: "The imported mask",
}
_WAITING = {
    Status.UNMARKED: "Click the lesion's centre to outline it.",
    Status.PENDING: "Waiting to be outlined.",
}


class Measurements(QWidget):
    def __init__(self) -> None:
        super().__init__()
        size_form, feature_form = QFormLayout(), QFormLayout()
        self.sizes = [_add_row(size_form, title, "") for title, _ in _SIZES]
        self.features = [_add_row(feature_form, title, tip) for title, tip in _FEATURES]
        self.warning, self.origin = label(role="warning"), label(role="muted")
        headings = label("Size", "heading"), label("Features", "heading")
        for spaced in (*headings, self.origin):
            spaced.setContentsMargins(0, 8, 0, 0)
        self.setLayout(column(headings[0], size_form, headings[1], feature_form, self.origin, self.warning))
        self.draw(None)

    def draw(self, display: Display | None) -> None:
        if display is None or (mark := display.mark) is None:
            for value in (*self.sizes, *self.features):
                value.setText("–")
            show_text(self.origin, _WAITING[display.status] if display else "")
            self.warning.hide()
            return
        for value, size, (_, unit) in zip(self.sizes, mark.size, _SIZES, strict=True):
            value.setText("≈ " * (not display.scan.calibrated) + f"{size:.1f} {unit}")
        for value, feature in zip(self.features, mark.features, strict=True):
            value.setText(f"{feature:z.2f}")
        lines = [
            _METHODS[mark.method] + ", accepted" * (mark.checked and mark.method in AUTOMATIC),
            str(mark.stamp),
        ]
        if display.dice is not None:
            lines.append(f"Dice against the mask: {display.dice:.2f}")
        show_text(self.origin, "\n".join(lines))
        doubts = (
            [] if mark.checked or not mark.doubts else [f"Review this outline: {', '.join(mark.doubts)}."]
        )
        show_text(self.warning, "\n".join(doubts + [f"{flag.capitalize()}." for flag in mark.flags]))


def _add_row(form: QFormLayout, title: str, tip: str) -> QLabel:
    name, value = label(title, "muted", wrap=False), label(wrap=False)
    value.setAlignment(Qt.AlignmentFlag.AlignRight)
    for widget in (name, value):
        widget.setToolTip(tip)
    form.addRow(name, value)
    return value
