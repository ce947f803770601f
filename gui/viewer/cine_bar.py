"""This plays and scrubs a cine loop. It only says which frame is wanted; its owner loads and draws it."""

import time

from PySide6.QtCore import Qt, QTimer, Signal
from PySide6.QtWidgets import QSlider, QWidget

from sonocadx.gui.core.controls import button, label, row

_SHORTEST_TICK_MS = 15


class CineBar(QWidget):
    frame_wanted = Signal(int)

    def __init__(self) -> None:
        super().__init__()
        self._frame_ms, self._began = 40.0, 0.0
        self._timer = QTimer(self, timerType=Qt.TimerType.PreciseTimer)
        self.play, self.slider = button("Pause", self.toggle_play), QSlider(Qt.Orientation.Horizontal)
        self.play.setFixedWidth(self.play.sizeHint().width())
        self.slider.setAccessibleName("Frame")
        self.slider.setProperty("given", True)  # The style sheet hides the handle of a slider that is not.
        self._count = label(role="muted", wrap=False)
        for widget in (self.play, self.slider):
            widget.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setLayout(row(self.play, self.slider, self._count, grow=self.slider))
        self._timer.timeout.connect(self._tick)
        self.slider.actionTriggered.connect(self.stop)
        self.slider.valueChanged.connect(self._moved)
        self.set_loop(1, self._frame_ms, 0)

    @property
    def frame(self) -> int:
        return self.slider.value()

    @property
    def playing(self) -> bool:
        return self._timer.isActive()

    def set_loop(self, frames: int, frame_ms: float, frame: int) -> None:
        """Stop at `frame`, which the owner is taken to be showing."""
        self.stop()
        self._frame_ms = max(frame_ms, 1)
        self.slider.blockSignals(True)
        self.slider.setRange(0, frames - 1)
        self.slider.setValue(frame)
        self.slider.blockSignals(False)
        self._count.setMinimumWidth(self.fontMetrics().horizontalAdvance(f"Frame {frames} of {frames} "))
        self._show_count()
        self.setVisible(frames > 1)

    def toggle_play(self) -> None:
        if self.playing:
            self.stop()
        elif self.slider.maximum():
            self._began = time.monotonic() - (self.frame + 0.5) * self._frame_ms / 1000
            self._timer.start(max(round(self._frame_ms), _SHORTEST_TICK_MS))
            self.play.setText("Pause")

    def step(self, delta: int) -> None:
        self.stop()
        self._go_round_to(self.frame + delta)

    def stop(self) -> None:
        self._timer.stop()
        self.play.setText("Play")

    def hideEvent(self, _: object) -> None:
        self.stop()

    def _tick(self) -> None:
        """Go by the clock, so that a slow screen drops frames and the loop keeps its true speed."""
        self._go_round_to(int((time.monotonic() - self._began) * 1000 / self._frame_ms))

    def _go_round_to(self, frame: int) -> None:
        self.slider.setValue(frame % (self.slider.maximum() + 1))

    def _moved(self, frame: int) -> None:
        self._show_count()
        self.frame_wanted.emit(frame)

    def _show_count(self) -> None:
        self._count.setText(f"Frame {self.frame + 1} of {self.slider.maximum() + 1}")
