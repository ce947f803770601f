"""This shows the size, features and origin of the outline on screen."""

from collections.abc import Iterable, Sequence
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFormLayout, QLabel, QTabWidget, QWidget

from sonocadx.engine.outlining.display import Display, added_features
from sonocadx.engine.study.marks import AUTOMATIC, Method, Status
from sonocadx.gui.core.controls import column, label, panel, scrolling, show_text
from sonocadx.gui.core.session import Session
from sonocadx.imaging.features.classic import FEATURE_NAMES
from sonocadx.imaging.features.extended import Added
from sonocadx.imaging.features.sets import FEATURES, Feature

_SIZES = (
    Feature("Width", "Across the beam.", "mm"),
    Feature("Depth", "Along the beam.", "mm"),
    Feature("Longest diameter", "In any direction.", "mm"),
    Feature("Area", "Inside the outline.", "mm²"),
)
_METHODS = {
    Method.HORSCH: "Automatic outline (classical)",
    Method.LEARNED: "Automatic outline",
    Method.HAND: "Drawn by hand",
    Method.REFERENCE: "The imported mask",
}
_WAITING = {
    Status.UNMARKED: "Click the lesion's centre to outline it.",
    Status.PENDING: "Waiting to be outlined.",
}


class Values(QFormLayout):
    """Each feature has a row: its title, and its value with the unit."""

    def __init__(self, features: Iterable[Feature], decimals: int = 2) -> None:
        super().__init__()
        self._features, self._decimals = list(features), decimals
        self.labels: list[QLabel] = []
        self.setVerticalSpacing(3)
        for feature in self._features:
            name, value = label(feature.title, "muted", wrap=False), label(wrap=False)
            value.setAlignment(Qt.AlignmentFlag.AlignRight)
            for widget in (name, value):
                widget.setToolTip(feature.meaning)
            self.addRow(name, value)
            self.labels.append(value)

    def draw(self, values: Sequence[float] | None, calibrated: bool = True) -> None:
        for place, (shown, feature) in enumerate(zip(self.labels, self._features, strict=True)):
            about = "≈ " if "mm" in feature.unit and not calibrated else ""
            shown.setText(
                f"{about}{values[place]:z.{self._decimals}f} {feature.unit}".strip() if values else "–"
            )


class Measurements(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._display: Display | None = None
        self._sizes, self._classic = Values(_SIZES, 1), Values(FEATURES[name] for name in FEATURE_NAMES)
        self._added = Values(FEATURES[name] for name in Added._fields)
        self.sizes, self.features, self.added = self._sizes.labels, self._classic.labels, self._added.labels
        self.warning, self.origin = label(role="warning"), label(role="muted")
        features = column(
            label("Classic", "heading"), self._classic, label("Extended", "heading"), self._added, None
        )
        self.tabs = QTabWidget()
        self.tabs.setAccessibleName("Measurements")
        for title, layout in (("Size", column(self._sizes, None)), ("Computer's features", features)):
            layout.setContentsMargins(6, 6, 6, 6)
            self.tabs.addTab(scrolling(panel(layout)), title)
        self.tabs.currentChanged.connect(self._measure)
        self.setLayout(column(self.tabs, self.origin, self.warning))
        self.draw(None)

    def draw(self, display: Display | None) -> None:
        mark, before = display.mark if display else None, self._display
        self._display = display
        self._sizes.draw(mark.size if mark else None, bool(display and display.scan.calibrated))
        self._classic.draw(mark.features if mark else None)
        if not before or before.mark is not mark:
            self._added.draw(None)
        self._measure()
        if display is None or mark is None:
            show_text(self.origin, _WAITING[display.status] if display else "")
            self.warning.hide()
            return
        accepted = ", accepted" if mark.checked and mark.method in AUTOMATIC else ""
        lines = [_METHODS[mark.method] + accepted, str(mark.stamp)]
        if display.dice is not None:
            lines.append(f"Overlap with the mask: {100 * display.dice:.0f} %")
        show_text(self.origin, "\n".join(lines))
        review = f"Review this outline: {', '.join(mark.doubts)}. Correct it, or accept it (C)."
        doubts = [review] if mark.doubts and not mark.checked else []
        show_text(self.warning, "\n".join(doubts + [f"{flag.capitalize()}." for flag in mark.flags]))

    def _measure(self) -> None:
        """Measure only while their tab is open, so that a click never waits for the extended features."""
        if (display := self._display) and self.tabs.currentIndex():
            self._session.lane.call(
                lambda: added_features(display) if display is self._display else None,
                partial(self._measured, display),
                self._session.fail,
                owner=self,
            )

    def _measured(self, display: Display, values: Added | None) -> None:
        if display is self._display:
            self._added.draw(values, display.scan.calibrated)
