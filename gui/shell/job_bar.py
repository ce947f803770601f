"""The job bar shows the running job's stage, progress and time left, with Cancel."""

from PySide6.QtWidgets import QProgressBar, QWidget
from tqdm import tqdm

from sonocadx.engine.core.jobs import Progress
from sonocadx.gui.core.controls import button, label, row
from sonocadx.gui.core.workers import Jobs


class JobBar(QWidget):
    def __init__(self, jobs: Jobs) -> None:
        super().__init__()
        self._jobs = jobs
        self.text, self._bar = label(wrap=False), QProgressBar(textVisible=False)
        self.cancel = button("Cancel", jobs.cancel)
        self._bar.setFixedSize(200, 12)
        self.setLayout(row(None, self.text, self._bar, self.cancel))
        # Or the page above would jump whenever a job starts.
        policy = self.sizePolicy()
        policy.setRetainSizeWhenHidden(True)
        self.setSizePolicy(policy)
        jobs.changed.connect(self._reset)
        jobs.progressed.connect(self._show)
        self._reset()

    def _reset(self) -> None:
        self.text.clear()
        self._move(0, 0)
        self.setVisible(self._jobs.running)

    def _show(self, progress: Progress, seconds: float) -> None:
        stage, done, total, _ = progress
        text = f"{stage}: {done:,} of {total:,}" if total else f"{stage}…"
        if done and seconds > 0.5:
            text += f", {tqdm.format_interval(seconds * (total - done) / done + 0.99)} left"
        self.text.setText(text)
        self._move(done, total)

    def _move(self, done: int, total: int) -> None:
        self._bar.setUpdatesEnabled(False)  # Or it paints at once, and with it all that waits to be painted.
        self._bar.setRange(0, total)
        self._bar.setValue(done)
        self._bar.setUpdatesEnabled(True)
