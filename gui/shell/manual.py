"""Help shows the manual that is installed with the program, so it needs no network or browser."""

import re
from pathlib import Path

from PySide6.QtCore import Qt, QUrl
from PySide6.QtGui import QImage, QTextDocument
from PySide6.QtWidgets import QDialog, QLineEdit, QListWidget, QListWidgetItem, QTextBrowser, QWidget

from sonocadx.gui.core.controls import button, column, panel, row

FOLDER = Path(__file__).parents[2] / "docs"
_FIRST = FOLDER / "index.md"
_PICTURE_WIDTH = 720


class _Page(QTextBrowser):
    def loadResource(self, kind: int, name: QUrl | str) -> object:
        """Shrink the pictures, which are as large as a screen."""
        loaded = super().loadResource(kind, name)
        if kind != QTextDocument.ResourceType.ImageResource.value or not loaded:
            return loaded
        return QImage.fromData(loaded).scaledToWidth(
            _PICTURE_WIDTH, Qt.TransformationMode.SmoothTransformation
        )


class Manual(QDialog):
    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.setWindowTitle("sonocadx manual")
        self._texts = {page: page.read_text("utf-8") for page in _pages()}
        self.search = QLineEdit(placeholderText="Search", clearButtonEnabled=True)
        self.contents, self.page = QListWidget(), _Page(openLinks=False)
        for widget, name in ((self.search, "Search"), (self.contents, "Pages"), (self.page, "Manual")):
            widget.setAccessibleName(name)
        self.contents.setWordWrap(True)
        self.page.document().setDocumentMargin(16)
        back = button("Back", self.page.backward)
        back.setAutoDefault(False)
        side = panel(column(row(self.search, back), self.contents), 260)
        self.setLayout(row(side, self.page, grow=self.page, margin=8))
        self.search.textChanged.connect(self._list_pages)
        self.contents.currentItemChanged.connect(self._chosen)
        self.page.anchorClicked.connect(self._follow)
        self._list_pages("")
        self.page.setSource(QUrl.fromLocalFile(_FIRST))
        self.resize(1080, 680)

    def _list_pages(self, wanted: str) -> None:
        """List the pages that hold every word, with those that hold them most often first."""
        words = wanted.casefold().split()
        counts = {page: [text.casefold().count(word) for word in words] for page, text in self._texts.items()}
        self.contents.clear()
        for page in sorted(counts, key=lambda page: -sum(counts[page])):
            if all(counts[page]):
                title = self._texts[page].partition("\n")[0].removeprefix("# ")
                QListWidgetItem(title, self.contents).setData(Qt.ItemDataRole.UserRole, str(page))

    def _chosen(self, item: QListWidgetItem | None) -> None:
        if item:
            self.page.setSource(QUrl.fromLocalFile(item.data(Qt.ItemDataRole.UserRole)))
            for word in self.search.text().split()[:1]:
                self.page.find(word)

    def _follow(self, link: QUrl) -> None:
        """Go to a page of the manual, and to the heading that the link names. Other links lead nowhere."""
        target = self.page.source().resolved(link)
        heading = target.fragment()
        target.setFragment("")
        if Path(target.toLocalFile()) in self._texts:
            self.page.setSource(QUrl.fromLocalFile(target.toLocalFile()))
            self._scroll_to(heading)

    def _scroll_to(self, heading: str) -> None:
        document = self.page.document()
        for number in range(document.blockCount()):
            block = document.findBlockByNumber(number)
            slug = re.sub(r"[^\w\s-]", "", block.text().lower()).replace(" ", "-")
            if block.blockFormat().headingLevel() and slug == heading:
                self.page.verticalScrollBar().setValue(
                    int(document.documentLayout().blockBoundingRect(block).top())
                )
                return


def _pages() -> list[Path]:
    """List the pages in the order in which the first one names them, and then the rest."""
    named = re.findall(r"\]\(([\w/-]+\.md)", _FIRST.read_text("utf-8"))
    pages = dict.fromkeys([_FIRST, *(FOLDER / name for name in named), *sorted(FOLDER.rglob("*.md"))])
    return [page for page in pages if page.exists()]
