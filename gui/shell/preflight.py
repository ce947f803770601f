"""This starts Qt, or says why it cannot start and what to do. It imports no Qt until then."""

import os
import sys
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from PySide6.QtWidgets import QApplication

_PACKAGES = (
    "libegl1 libgl1 libglib2.0-0 libfontconfig1 libdbus-1-3 libxkbcommon0 fonts-dejavu-core "
    "libxcb-cursor0 libxcb-icccm4 libxcb-keysyms1 libxcb-shape0 libxkbcommon-x11-0"
)
NO_LIBRARIES = (
    "sonocadx: the window needs system libraries that are missing. On Debian or Ubuntu, install them with\n"
    f"  sudo apt-get install {_PACKAGES}"
)
NO_DISPLAY = (
    "sonocadx: there is no display to open the window on. Start it from a desktop, or use 'ssh -X'.\n"
    "The commands need no display: try 'sonocadx --help'."
)
NO_QT = (
    "sonocadx: the window cannot start. It needs a desktop, on Windows 10 or macOS 13 or later. "
    "If this is one, install sonocadx again."
)


def start_qt() -> "QApplication":
    try:
        from PySide6.QtCore import QtMsgType, qInstallMessageHandler
        from PySide6.QtWidgets import QApplication
    except ImportError as error:
        sys.exit(f"{NO_LIBRARIES if sys.platform == 'linux' else NO_QT}\n({error})")
    heard: list[str] = []

    def listen(kind: QtMsgType, _: object, message: str) -> None:
        heard.append(message)
        if kind == QtMsgType.QtFatalMsg:  # Qt aborts as soon as this returns.
            named = os.environ.get("DISPLAY") or os.environ.get("WAYLAND_DISPLAY")
            unreachable = any("connect to display" in line or "wl_display" in line for line in heard)
            advice = NO_LIBRARIES if named and not unreachable else NO_DISPLAY
            print(advice if sys.platform == "linux" else NO_QT, file=sys.stderr, flush=True)
            os._exit(1)

    qInstallMessageHandler(listen)
    application = QApplication(["sonocadx"])
    qInstallMessageHandler(None)
    return application


def launch(project: Path | None) -> int:
    application = start_qt()
    from sonocadx.gui.shell.app import run

    return run(application, project)


if __name__ == "__main__":
    start_qt()
