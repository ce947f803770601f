"""This field sets the decision threshold at which reversed decisions are counted."""

import numpy as np
from PySide6.QtCore import QSignalBlocker, Signal
from PySide6.QtWidgets import QDoubleSpinBox, QWidget

from sonocadx.engine.repeatability.results import ProtocolResults
from sonocadx.engine.repeatability.retrainings import Scale, retrainings, risk_scale
from sonocadx.engine.repeatability.tables import targets
from sonocadx.gui.core.controls import label, row, ticked

_LEAST_PER_CENT = 0.01


class ThresholdField(QWidget):
    changed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.typed: dict[str, float] = {}
        """By classifier, in the units of its output."""
        self._classifier, self._scale = "", Scale(risks=False)
        self.automatic, self.spin = ticked(), QDoubleSpinBox()
        self.spin.setKeyboardTracking(False)
        self.spin.setAccessibleName("Decision threshold")
        self.setLayout(row(label("Suspicious from", wrap=False), self.spin, self.automatic, None))
        self.automatic.toggled.connect(self._edited)
        self.spin.valueChanged.connect(self._edited)

    def draw(self, protocol: ProtocolResults, classifier: str) -> None:
        self._classifier, self._scale = classifier, risk_scale(protocol, classifier)
        threshold = retrainings(protocol)[classifier].threshold
        if classifier in self.typed:
            threshold = float(self._scale.convert(np.array(self.typed[classifier])))
        with QSignalBlocker(self.spin), QSignalBlocker(self.automatic):
            self.automatic.setText(f"Set it for {targets(protocol)[0]}")
            self.automatic.setChecked(classifier not in self.typed)
            self.spin.setEnabled(classifier in self.typed)
            risks = self._scale.risks
            self.spin.setSuffix(" % risk" if risks else "")
            self.spin.setDecimals(2 if risks else 3)
            self.spin.setSingleStep(1 if risks else 0.05)
            self.spin.setRange(*((_LEAST_PER_CENT, 100 - _LEAST_PER_CENT) if risks else (-1e6, 1e6)))
            self.spin.setValue(np.nan_to_num(100 * threshold if risks else threshold))

    def _edited(self) -> None:
        self.spin.setEnabled(not self.automatic.isChecked())
        if self.automatic.isChecked():
            self.typed.pop(self._classifier, None)
        else:
            value = self.spin.value() / 100 if self._scale.risks else self.spin.value()
            self.typed[self._classifier] = self._scale.output_at(value)
        self.changed.emit()
