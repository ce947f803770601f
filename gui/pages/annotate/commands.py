"""The Annotate page's commands: their keys and tips, and where each has a button."""

from collections.abc import Callable, Mapping
from functools import partial

from PySide6.QtGui import QActionGroup
from PySide6.QtWidgets import QInputDialog, QSizePolicy, QToolBar, QToolButton, QWidget

from sonocadx.engine.outlining.editor import Stroke
from sonocadx.gui.core.controls import action

_TOOLS = (
    ("Mark", "M", None, "Click the middle of the lesion, or drag the cross. Drag elsewhere to pan."),
    ("Add", "A", Stroke.ADD, "Draw a loop around what the outline missed."),
    ("Erase", "E", Stroke.ERASE, "Draw a loop around what is not lesion."),
    ("Trace", "T", Stroke.REPLACE, "Draw the whole outline."),
    ("Ruler", "S", None, "Drag from one mark of the image's depth ruler to another, far apart."),
)
_KEYS = {
    "Undo": "Ctrl+Z",
    "Redo": "Ctrl+Y; Ctrl+Shift+Z",
    "Reset view": "F",
    "Next unmarked": "N",
    "Next to review": "R",
    "Next lesion": "PgDown",
    "Previous lesion": "PgUp",
    "Next view": "Right",
    "Previous view": "Left",
    "Play or pause a loop": "Space",
    "Next frame": ".",
    "Previous frame": ",",
    "Zoom in": "+; =",
    "Zoom out": "-",
    "Show or hide the outline": "O",
    "Search": "Ctrl+F",
    "Accept outline": "C",
    "Remove mark": "Del",
}
_TIPS = {
    "Reset view": "Fit the image and reset window and level",
    "Accept outline": "Mark the outline as checked",
    "Use imported mask": "Take the mask as the outline",
    "Outline all views": "Outline every view that has a centre but no outline",
}
_ON_THE_BAR = (("Undo", "Redo"), ("Reset view",), ("Next unmarked", "Next to review"))
_AT_THE_SIDE = ("Accept outline", "Use imported mask", "Remove mark", "Outline all views")


class AnnotateCommands:
    def __init__(
        self,
        page: QWidget,
        use_tool: Callable[[Stroke | None, bool, str], None],
        handlers: Mapping[str, Callable[[], object]],
    ) -> None:
        """`use_tool` is told the stroke, whether the tool is the ruler, and its hint."""
        self.bar, tools = QToolBar(), QActionGroup(page)
        for text, key, stroke, hint in _TOOLS:
            tool = action(page, text, key, partial(use_tool, stroke, text == "Ruler", hint), hint)
            tools.addAction(tool).setCheckable(True)
        tools.actions()[0].trigger()
        self.bar.addActions(tools.actions())
        self.named = {tool.text(): tool for tool in tools.actions()} | {
            text: action(page, text, _KEYS.get(text, ""), handler, _TIPS.get(text, ""))
            for text, handler in handlers.items()
        }
        for group in _ON_THE_BAR:
            self.bar.addSeparator()
            self.bar.addActions([self.named[text] for text in group])
        self.buttons = [QToolButton() for _ in _AT_THE_SIDE]
        for button, text in zip(self.buttons, _AT_THE_SIDE, strict=True):
            button.setDefaultAction(self.named[text])
            button.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Fixed)


def ask_length(page: QWidget, chosen: Callable[[float], object]) -> None:
    dialog = QInputDialog(page)
    dialog.setWindowTitle("Set the scale")
    dialog.setLabelText("The length of that line, in millimetres:")
    dialog.setDoubleRange(1, 500)
    dialog.setDoubleDecimals(1)
    dialog.setDoubleValue(10)
    dialog.doubleValueSelected.connect(chosen)
    dialog.finished.connect(dialog.deleteLater)
    dialog.open()
