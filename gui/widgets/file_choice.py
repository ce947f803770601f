"""A dialog that asks for files without blocking the event loop."""

from collections.abc import Callable
from pathlib import Path

from PySide6.QtWidgets import QFileDialog, QWidget


def choose(
    parent: QWidget, title: str, mode: QFileDialog.FileMode, kinds: str, then: Callable[[list[Path]], object]
) -> None:
    dialog = QFileDialog(parent, title, "", kinds)
    dialog.setFileMode(mode)
    dialog.filesSelected.connect(lambda names: then(list(map(Path, names))))
    dialog.finished.connect(dialog.deleteLater)
    dialog.open()
