"""This cine bar loads the frames of the view on screen, and offers to measure the one that shows."""

from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from sonocadx.engine.outlining.display import Display, display_frame
from sonocadx.gui.core.controls import button, row
from sonocadx.gui.core.session import Session
from sonocadx.gui.viewer.cine_bar import CineBar


class FramePicker(QWidget):
    loaded = Signal(object)
    """The `Display` of a frame."""
    picked = Signal()

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session, self._loading = session, False
        self._measured: Display | None = None
        self.bar, self.pick = CineBar(), button("Measure this frame", self._pick)
        self.back = button("", self._go_back)
        self.setLayout(row(self.bar, self.back, self.pick, grow=self.bar))
        self.bar.frame_wanted.connect(self._load)
        self.hide()

    def show_view(self, display: Display | None) -> None:
        self._measured = display
        self.setVisible(bool(display and display.view.frames > 1))
        if display:
            self.bar.set_loop(display.view.frames, display.view.frame_ms, display.view.frame)
            self.back.setText(f"Back to frame {display.view.frame + 1}")
        else:
            self.bar.set_loop(1, 0, 0)
        self._enable(False)

    def _enable(self, elsewhere: bool) -> None:
        self.back.setEnabled(elsewhere)
        self.pick.setEnabled(elsewhere and not self._session.project.read_only)

    def _pick(self) -> None:
        self.bar.stop()
        self.picked.emit()

    def _go_back(self) -> None:
        if self._measured:
            self.bar.step(self._measured.view.frame - self.bar.frame)

    def _load(self) -> None:
        """Load one frame at a time, so that a fast scrub leaves no queue behind it."""
        if self._measured and not self._loading:
            self._loading = True
            load = partial(display_frame, self._session.project, self._measured, self.bar.frame)
            self._session.lane.call(load, partial(self._arrived, self._measured), self._failed, owner=self)

    def _arrived(self, measured: Display, frame: Display) -> None:
        self._loading = False
        if measured is self._measured:
            self._enable(frame is not measured)
            self.loaded.emit(frame)
            if frame.view.frame != self.bar.frame:
                self._load()

    def _failed(self, error: Exception) -> None:
        self._loading = False
        self.bar.stop()
        self._session.fail(error)
