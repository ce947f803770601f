"""A package opens on its briefing and asks who is reading. Between sessions it saves the answers to send."""

from functools import partial
from pathlib import Path

from PySide6.QtCore import Qt, QUrl
from PySide6.QtGui import QDesktopServices

from sonocadx.engine.core.errors import EXPECTED, explain
from sonocadx.engine.core.wording import SIMULATED
from sonocadx.engine.observer.progress import Standing, standing
from sonocadx.engine.observer.remote.open_package import Package, Returned
from sonocadx.engine.render.table import TextTable
from sonocadx.engine.storage.parcel import ANSWERS, SUFFIXES, file_name
from sonocadx.engine.study.sessions import TEACHING, session_title
from sonocadx.gui.core.controls import button, column, label, row, show_text
from sonocadx.gui.pages.reading.start_screen import ReadingRoom
from sonocadx.gui.widgets.file_choice import choose_new
from sonocadx.gui.widgets.text_table import TextTableView

_UNSENT = "Some of your answers are not in an answers file yet. Save one, and send it to the researcher."
_SOMEONE_ELSE = (
    "Every answer given here is recorded as {reader}'s, so please do not read it. "
    "Ask the researcher for a package of your own."
)


class PackageRoom(ReadingRoom):
    def __init__(self, package: Package) -> None:
        contents = package.contents
        super().__init__(package, None, contents.simulated, package.reader)
        self.package, self._saved_in = package, package.folder.parent
        self.progress, self.reminder, self.saved = (
            TextTableView(),
            label(role="warning"),
            label(role="lesson"),
        )
        self.save = button("&Save the answers file…", self._ask_where)
        self._show_file = button("Show its &folder", self._open_folder)
        self.title = label("Who is reading?", "title")
        self.someone_else = button("I am someone &else", self._turn_away)
        self.start.setText(f"I am {package.reader.replace('&', '&&')} (Enter)")
        kept = f"Each answer is kept at once in {package.folder}. Keep that folder with the package."
        content = column(
            *(self.title, label(SIMULATED if contents.simulated else "", "muted")),
            *(self.progress, self.due, self._why, self.reminder, self.saved),
            row(self.start, self.someone_else, self.override, None),
            row(self.save, self._show_file, None, button("&Close", self.left.emit)),
            label("\n".join([kept, *contents.credits]), "muted"),
        )
        self._furnish(content, 600)
        self._brief(contents.material.briefing)
        self.saved.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        for widget in (self.reminder, self.saved, self._show_file):
            widget.hide()
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self._return()

    def shut(self) -> None:
        """Wait until everything that was asked for is saved."""
        self.save_draft()
        self.lane.close()
        self.package.close()

    def _return(self) -> None:
        def look() -> tuple[Standing, bool | None]:
            return standing(package.schedule(package.reader), package.sizes()), package.has_unsent()

        package = self.package
        self.lane.call(look, lambda seen: self._draw(*seen), self.failed.emit, owner=self)

    def _draw(self, now: Standing, unsent: bool | None) -> None:
        before = self._chosen
        self._put_page_away()
        self._choose(now)
        self.setFocus()
        rows = list(zip(map(session_title, self.package.sizes()), now.progress, strict=True))
        self.progress.draw(TextTable("", ("Session", "Progress"), rows))
        self.save.setEnabled(unsent is not None)
        show_text(self.reminder, _UNSENT if unsent else "")
        if unsent:
            self.saved.hide()
            self._show_file.hide()
        if before is None:
            return
        self.title.setText(self.package.reader)
        self.start.setText("Read (Enter)")
        self.someone_else.hide()
        if unsent and before.session not in (now.session, TEACHING):  # A session has just been locked.
            self.save_answers(self.package.folder.parent)

    def _turn_away(self) -> None:
        self._choose(None)
        for widget in (self.progress, self.start, self.someone_else, self.save):
            widget.hide()
        show_text(self.reminder, _SOMEONE_ELSE.format(reader=self.package.reader))

    def _ask_where(self) -> None:
        suffix = SUFFIXES[ANSWERS]
        suggested = self._saved_in / file_name(self.package.suggested_stem, ANSWERS)
        choose_new(self, "Save the answers file", f"Answers (*{suffix})", self.save_answers, suggested)

    def save_answers(self, out: Path) -> None:
        self.lane.call(partial(self.package.write_answers, out), self._written, self._not_written, owner=self)

    def _written(self, returned: Returned) -> None:
        self._saved_in = returned.path.parent
        show_text(self.saved, f"{returned}\nSend this file to the researcher. It holds no images.")
        show_text(self.reminder, "\n".join(returned.notes))
        self._show_file.show()

    def _not_written(self, error: Exception) -> None:
        if isinstance(error, EXPECTED):
            show_text(self.reminder, f"The answers file was not saved. {explain(error)}")
        else:
            self.failed.emit(error)

    def _open_folder(self) -> None:
        QDesktopServices.openUrl(QUrl.fromLocalFile(self._saved_in))
