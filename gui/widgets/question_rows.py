"""A row of the answer form shows one question: its key, its title, and the ways to answer it."""

import re
from collections.abc import Callable
from functools import partial
from html import escape

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QMouseEvent
from PySide6.QtWidgets import QBoxLayout, QFrame, QSlider, QToolButton

from sonocadx.engine.core.wording import count_of
from sonocadx.engine.study.form import CLICK, DIFFICULTY, LIKELIHOOD, SIZE, Response
from sonocadx.engine.study.lexicon import Descriptor, Term
from sonocadx.gui.core.controls import column, label, row, set_style

ROW_WIDTH = 410
Edit = Callable[[Response], Response]


class QuestionRow(QFrame):
    edited = Signal(object, bool)
    """The edit, and whether it completes the question."""

    cannot_keys = "X"

    def __init__(self, question: Descriptor, key: str) -> None:
        super().__init__()
        self.question, self.key = question, key
        self.typed = ""
        """The start of an answer that takes several keys."""
        self.setProperty("role", "question")
        letter = label(key, "key", wrap=False)
        letter.setFixedWidth(14)
        self.cannot = _chip(
            f"{self.cannot_keys[0]}  cannot assess", "The images do not let you tell.", self._cannot
        )
        self.cannot.setProperty("quiet", True)
        self.remark, title = label(role="key", wrap=False), label(question.title, "heading")
        self.lines = column(row(letter, title, self.remark, self.cannot, grow=title))
        self.lines.setContentsMargins(5, 1, 4, 4)
        self.lines.setSpacing(2)
        self.setLayout(self.lines)

    def take(self, key: str) -> bool:
        """Say whether this key, in capitals, means something here."""
        if key in self.cannot_keys:
            self._cannot()
        return key in self.cannot_keys

    def insist(self) -> None:
        """Offer no "cannot assess"."""
        self.cannot_keys = ""
        self.cannot.hide()
        self.remark.setMinimumHeight(self.cannot.sizeHint().height())

    def remind(self) -> None:
        """Show that the reader cannot go on without an answer, until the row is next drawn."""
        self.remark.setText("still open")

    def retype(self, typed: str) -> None:
        """Until the keys make a whole answer, there is none."""
        self.typed = typed
        self.edited.emit(lambda response: response.clear(self.question), False)

    def draw(self, response: Response, known: frozenset[str]) -> None:
        self.remark.clear()
        self.cannot.setChecked(response.choices.get(self.question.name) == frozenset())

    def help(self) -> str:
        raise NotImplementedError

    def _cannot(self) -> None:
        self.typed = ""
        self.edited.emit(lambda response: response.cannot_assess(self.question), True)

    def _new_line(self) -> QBoxLayout:
        self.lines.addLayout(line := row(None))
        line.setContentsMargins(18, 0, 0, 0)
        line.setSpacing(4)
        return line


class TermsRow(QuestionRow):
    cannot_keys = "0X"

    def __init__(self, question: Descriptor, key: str, by_name: bool) -> None:
        """Terms are numbered, unless they are short enough to type `by_name`, like the category 4a."""
        super().__init__(question, key)
        self._terms = {
            term.name.upper() if by_name else str(n): term for n, term in enumerate(question.terms, 1)
        }
        self.chips: dict[str, QToolButton] = {}
        line, used = self._new_line(), 0
        for keys, term in self._terms.items():
            chip = _chip(
                f"  {term.name}  " if by_name else f"{keys}  {term.name}",
                term.definition,
                partial(self._choose, term),
            )
            width = chip.fontMetrics().horizontalAdvance(chip.text()) + 18
            chip.setFixedWidth(width)
            if used and used + width > ROW_WIDTH - 32:
                line, used = self._new_line(), 0
            line.insertWidget(line.count() - 1, chip)
            used += width + 4
            self.chips[term.name] = chip
        if question == DIFFICULTY:
            line.insertWidget(line.count() - 1, label(" 1 is easy, 5 is hard", "muted", wrap=False))
        if question.several:
            self._new_line().insertWidget(0, label("One or more, then Enter.", "muted", wrap=False))

    def take(self, key: str) -> bool:
        typed = self.typed + key
        if typed in self._terms:
            self._choose(self._terms[typed])
        elif any(keys.startswith(typed) for keys in self._terms):
            self.retype(typed)
        elif not (self.typed and key.isdigit()):  # A digit after the 4 of 4a is meant for the next question.
            return super().take(key)
        return True

    def draw(self, response: Response, known: frozenset[str]) -> None:
        super().draw(response, known)
        endings = [keys.lower() for keys in self._terms if self.typed and keys.startswith(self.typed)]
        self.remark.setText(f"{', '.join(endings)}?" if endings else "")
        for name, chip in self.chips.items():
            chip.setChecked(name in response.choices.get(self.question.name, ()))
            set_style(chip, "known", name in known)

    def help(self) -> str:
        return "\n".join(
            f"{term.name}:  {term.definition}" for term in self.question.terms if term.definition
        )

    def _choose(self, term: Term) -> None:
        self.typed = ""
        self.edited.emit(lambda response: response.choose(self.question, term), not term.combines)


class _Scale(QSlider):
    """It goes to where it is pressed, and shows no handle until then, so that nothing anchors the reader."""

    chosen = Signal(int)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self.chosen.emit(round(100 * min(max((event.position().x() - 5) / (self.width() - 10), 0), 1)))

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        self.mousePressEvent(event)


class LikelihoodRow(QuestionRow):
    def __init__(self, key: str) -> None:
        super().__init__(LIKELIHOOD, key)
        self._scale, self.value = _Scale(Qt.Orientation.Horizontal), label(wrap=False)
        self._scale.setRange(0, 100)
        self._scale.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self._scale.chosen.connect(self._choose)
        self.value.setFixedWidth(170)
        line = self._new_line()
        line.insertWidget(0, self._scale, 100)
        line.insertWidget(1, self.value)

    def take(self, key: str) -> bool:
        if key not in "0123456789.,":
            return super().take(key)
        self.retype((self.typed + key.replace(",", "."))[:6])
        return True

    def retype(self, typed: str) -> None:
        if re.fullmatch(r"\d+\.?\d*|\.\d+", typed) and float(typed) <= 100:
            self.typed = typed
            self._choose(float(typed))
        else:
            super().retype(typed)

    def draw(self, response: Response, known: frozenset[str]) -> None:
        super().draw(response, known)
        percent = response.value(LIKELIHOOD)
        prompt = f"{self.typed} is not 0–100" if self.typed else "type 0–100, then Enter"
        self.value.setText(f"{percent} %" if percent else prompt)
        self._scale.setValue(round(float(percent or 0)))
        set_style(self._scale, "given", bool(percent))

    def help(self) -> str:
        return "Of 100 lesions that look like this one, how many would be cancer?"

    def _choose(self, percent: float) -> None:
        self.edited.emit(lambda response: response.with_likelihood(percent), False)


class CentreRow(QuestionRow):
    def __init__(self, key: str) -> None:
        super().__init__(CLICK, key)

    def draw(self, response: Response, known: frozenset[str]) -> None:
        super().draw(response, known)
        marked = len(response.clicks)
        self.remark.setText(
            f"marked in {count_of(marked, 'view')}" if marked else "click it, or Shift + arrows"
        )

    def help(self) -> str:
        return "Click the middle of the lesion in each view, or move the cross with Shift + arrows."


class SizeRow(QuestionRow):
    def __init__(self, key: str) -> None:
        super().__init__(SIZE, key)

    def draw(self, response: Response, known: frozenset[str]) -> None:
        super().draw(response, known)
        self.remark.setText(response.wording(SIZE) if response.calipers else "drag across the lesion")

    def help(self) -> str:
        return "Drag across the lesion where it is widest. Of several measurements, the longest is its size."


def _chip(text: str, definition: str, pressed: Callable[[], None]) -> QToolButton:
    chip = QToolButton()
    chip.setText(text.replace("&", "&&"))
    chip.setCheckable(True)
    chip.setProperty("role", "term")
    chip.setFocusPolicy(Qt.FocusPolicy.NoFocus)
    chip.setToolTip(definition and f"<p>{escape(definition)}</p>")
    chip.clicked.connect(lambda: pressed())
    return chip
