"""These are the tools and commands of Mark lesions: their keys and tips, and where each has a button."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import NamedTuple

from PySide6.QtGui import QActionGroup
from PySide6.QtWidgets import QSizePolicy, QToolBar, QToolButton, QWidget

from sonocadx.engine.outlining.editor import Stroke
from sonocadx.gui.core.controls import action
from sonocadx.gui.viewer import calibration, calipers


class Tool(NamedTuple):
    name: str
    key: str
    hint: str
    stroke: Stroke | None = None


CALIPERS = Tool("Calipers", calipers.KEY, calipers.HINT)
CALIBRATE = Tool("Calibrate", calibration.KEY, calibration.HINT)
_TOOLS = (
    Tool("Mark", "M", "Click the middle of the lesion, or drag the cross. Drag elsewhere to pan."),
    Tool("Add", "A", "Draw a loop around what the outline missed.", Stroke.ADD),
    Tool("Erase", "E", "Draw a loop around what is not lesion.", Stroke.ERASE),
    Tool("Trace", "T", "Draw the whole outline.", Stroke.REPLACE),
    CALIPERS,
    CALIBRATE,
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
    "Clear the calipers": "Shift+D",
}
_TIPS = {
    "Reset view": "Fit the image and reset window and level",
    "Accept outline": "Mark the outline as checked",
    "Use imported mask": "Take the mask as the outline",
    "Earlier outlines…": "See the outlines that this view has had, and restore one",
    "Outline all views": "Outline every view that has a centre but no outline",
}
_ON_THE_BAR = (("Undo", "Redo"), ("Reset view",))
_UNDER_THE_LIST = ("Next unmarked", "Next to review")
_AT_THE_SIDE = (
    "Accept outline",
    "Use imported mask",
    "Earlier outlines…",
    "Remove mark",
    "Outline all views",
)


class AnnotateCommands:
    def __init__(
        self,
        page: QWidget,
        use_tool: Callable[[Tool], None],
        handlers: Mapping[str, Callable[[], object]],
    ) -> None:
        self.bar, tools = QToolBar(), QActionGroup(page)
        for tool in _TOOLS:
            tools.addAction(
                action(page, tool.name, tool.key, partial(use_tool, tool), tool.hint)
            ).setCheckable(True)
        tools.actions()[0].trigger()
        self.bar.addActions(tools.actions())
        self.named = {tool.text(): tool for tool in tools.actions()} | {
            text: action(page, text, _KEYS.get(text, ""), handler, _TIPS.get(text, ""))
            for text, handler in handlers.items()
        }
        for group in _ON_THE_BAR:
            self.bar.addSeparator()
            self.bar.addActions([self.named[text] for text in group])
        self.buttons = list(map(self._button, _AT_THE_SIDE))
        self.list_buttons = list(map(self._button, _UNDER_THE_LIST))

    def _button(self, text: str) -> QToolButton:
        button = QToolButton()
        button.setDefaultAction(self.named[text])
        button.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Fixed)
        return button
