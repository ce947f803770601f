"""These scrolling tabs are filled when first chosen, since a page with many would be slow to open."""

from collections.abc import Callable

from PySide6.QtWidgets import QLayout, QScrollArea, QTabWidget, QWidget

from sonocadx.gui.core.controls import panel, scrolling


class LazyTabs(QTabWidget):
    def __init__(self) -> None:
        super().__init__()
        self._unfilled: dict[int, tuple[QScrollArea, Callable[[], QLayout]]] = {}
        self.currentChanged.connect(self._fill)

    def add(self, title: str, lay_out: Callable[[], QLayout]) -> None:
        area = scrolling(QWidget())
        self._unfilled[self.count()] = area, lay_out
        self.addTab(area, title)

    def _fill(self, place: int) -> None:
        if place in self._unfilled:
            area, lay_out = self._unfilled.pop(place)
            area.setWidget(panel(lay_out()))
