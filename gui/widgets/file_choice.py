"""The user drops files, or chooses them in a dialog that does not block the event loop."""

from collections.abc import Callable
from pathlib import Path

from PySide6.QtGui import QDropEvent
from PySide6.QtWidgets import QFileDialog, QWidget

Mode = QFileDialog.FileMode
Chosen = Callable[[Path], object]


def dropped_paths(event: QDropEvent) -> list[Path]:
    return [Path(url.toLocalFile()) for url in event.mimeData().urls() if url.isLocalFile()]


def choose(
    parent: QWidget,
    title: str,
    mode: Mode,
    kinds: str,
    then: Callable[[list[Path]], object],
    start: Path | str = "",
) -> None:
    dialog = _dialog(parent, title, start, kinds)
    dialog.setFileMode(mode)
    dialog.filesSelected.connect(lambda names: then(list(map(Path, names))))
    dialog.open()


def choose_one(
    parent: QWidget,
    title: str,
    kinds: str,
    then: Chosen,
    start: Path | str = "",
    mode: Mode = Mode.ExistingFile,
) -> None:
    dialog = _dialog(parent, title, start, kinds)
    dialog.setFileMode(mode)
    dialog.fileSelected.connect(lambda name: then(Path(name)))
    dialog.open()


def choose_new(
    parent: QWidget, title: str, kinds: str, then: Chosen, suggested: Path, replaces: bool = True
) -> None:
    """Unless `then` `replaces` a file that exists, the dialog does not offer to."""
    dialog = _dialog(parent, title, suggested.parent, kinds)
    dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
    dialog.setOption(QFileDialog.Option.DontConfirmOverwrite, not replaces)
    dialog.setDefaultSuffix(suggested.suffix[1:])
    dialog.selectFile(suggested.name)
    dialog.fileSelected.connect(lambda name: then(Path(name)))
    dialog.open()


def _dialog(parent: QWidget, title: str, start: Path | str, kinds: str) -> QFileDialog:
    dialog = QFileDialog(parent, title, str(start), kinds)
    dialog.finished.connect(dialog.deleteLater)
    return dialog
