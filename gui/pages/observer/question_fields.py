"""This part of the design form chooses what readers are asked."""

from collections.abc import Callable

from PySide6.QtWidgets import (
    QCheckBox,
    QComboBox,
    QFileDialog,
    QLineEdit,
    QListWidget,
    QPlainTextEdit,
    QWidget,
)

from sonocadx.engine.core.errors import InputError
from sonocadx.engine.core.wording import listed
from sonocadx.engine.observer.questions import Questions
from sonocadx.engine.study.lexicon import Descriptor, Lexicon
from sonocadx.engine.study.observer import Design, Extra
from sonocadx.engine.tables.lexicons import BUILT_IN, load_lexicon, optional_questions, own_question
from sonocadx.gui.core.controls import button, column, label, panel, row, show_text
from sonocadx.gui.widgets.path_field import PathField

_EXTRAS = {
    Extra.CATEGORY: "Assessment category (2–5, with 4a, 4b, 4c)",
    Extra.LIKELIHOOD: "Likelihood of malignancy (0–100)",
    Extra.SIZE: "Size, measured with calipers",
    Extra.DIFFICULTY: "Difficulty (1–5)",
    Extra.CLICK: "The reader's own click on the centre",
}


class OwnQuestions(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.added: list[Descriptor] = []
        self.title = QLineEdit(placeholderText="Such as: Image quality")
        self.answers = QPlainTextEdit(placeholderText="From 2 to 9, one on each line", tabChangesFocus=True)
        self.answers.setFixedHeight(110)
        self.several = QCheckBox("Several answers may be chosen together")
        self.add, self.remove = button("Add the question", self._add), button("Remove", self._remove)
        self.list, self.problem = QListWidget(), label(role="warning")
        self.list.setMaximumHeight(150)
        self.list.setWordWrap(True)
        for widget, name in (
            (self.title, "Question"),
            (self.answers, "Answers"),
            (self.list, "Your questions"),
        ):
            widget.setAccessibleName(name)
        self.setLayout(
            column(
                *(label("A question of your own", "heading"), self.title, label("Its answers"), self.answers),
                *(self.several, row(self.add, None), self.problem, self.list, row(self.remove, None), None),
            )
        )
        self.list.currentRowChanged.connect(lambda place: self.remove.setEnabled(place >= 0))

    def fill(self, questions: list[Descriptor]) -> None:
        self.added = questions
        self.title.clear()
        self.answers.clear()
        self.several.setChecked(False)
        self.problem.hide()
        self._draw()

    def with_typed(self) -> list[Descriptor]:
        """Return the questions, with one that is typed but not yet added, so that saving does not lose it."""
        if not (self.title.text().strip() or self.answers.toPlainText().strip()):
            return self.added
        typed = own_question(
            self.title.text(), self.answers.toPlainText().splitlines(), self.several.isChecked()
        )
        return [*(question for question in self.added if question.title != typed.title), typed]

    def _add(self) -> None:
        try:
            self.fill(self.with_typed())
        except InputError as error:
            show_text(self.problem, str(error))

    def _remove(self) -> None:
        del self.added[self.list.currentRow()]
        self._draw()

    def _draw(self) -> None:
        self.list.clear()
        for question in self.added:
            self.list.addItem(f"{question.title}: {', '.join(term.name for term in question.terms)}")
        self.remove.setEnabled(False)
        for widget in (self.list, self.remove):
            widget.setVisible(bool(self.added))


class QuestionFields(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self._lexicons: list[Lexicon] = []
        self.lexicon, self._always = QComboBox(), label(role="muted")
        self.lexicon.setAccessibleName("Lexicon")
        self.lexicon_file = PathField(
            "Lexicon file", "A TOML file", QFileDialog.FileMode.ExistingFile, "Lexicons (*.toml)"
        )
        self.extras = {extra: QCheckBox(text) for extra, text in _EXTRAS.items()}
        everything = optional_questions(load_lexicon("birads2025"))
        self.optional = {question.name: QCheckBox(question.title) for question in everything}
        self.own = OwnQuestions()
        asked = column(label("Lexicon", "heading"), self.lexicon, self.lexicon_file, self._always)
        for title, boxes in (("Also ask for", self.extras), ("More of the lexicon", self.optional)):
            asked.addSpacing(10)
            asked.addLayout(column(label(title, "heading"), *boxes.values()))
        asked.addStretch()
        self.setLayout(layout := row(panel(asked, 380), self.own, None, margin=10))
        layout.setSpacing(32)
        self.own.setFixedWidth(420)
        self.lexicon.currentIndexChanged.connect(self._offer)

    def fill(self, design: Design) -> None:
        questions = Questions.of(design)
        self._lexicons = list(dict.fromkeys([*map(load_lexicon, BUILT_IN), questions.lexicon]))
        self.lexicon.clear()
        self.lexicon.addItems([*(lexicon.title for lexicon in self._lexicons), "My own file"])
        self.lexicon.setCurrentIndex(self._lexicons.index(questions.lexicon))
        for extra, box in self.extras.items():
            box.setChecked(extra in design.extras)
        for name, box in self.optional.items():
            box.setChecked(name in questions.optional)
        self.own.fill(list(questions.own))

    @property
    def chosen_extras(self) -> tuple[Extra, ...]:
        return tuple(extra for extra, box in self.extras.items() if box.isChecked())

    def chosen(self) -> Callable[[], Questions]:
        """Return a function to be called in the lane, since it may read a file."""
        lexicon, path, own = self._listed(), self.lexicon_file.path, tuple(self.own.with_typed())
        if lexicon is None and path is None:
            raise InputError("Choose the lexicon file.")
        ticked = tuple(name for name, box in self.optional.items() if box.isChecked() and not box.isHidden())
        return lambda: Questions(lexicon or load_lexicon(str(path)), ticked, own)

    def _listed(self) -> Lexicon | None:
        place = self.lexicon.currentIndex()
        return self._lexicons[place] if 0 <= place < len(self._lexicons) else None

    def _offer(self) -> None:
        lexicon = self._listed()
        self.lexicon_file.setVisible(lexicon is None)
        titles = [descriptor.title.lower() for descriptor in lexicon.descriptors] if lexicon else []
        show_text(self._always, f"Readers describe {listed(titles)}." if titles else "")
        offered = {question.name: question for question in optional_questions(lexicon or Lexicon("", ()))}
        for name, box in self.optional.items():
            box.setVisible(name in offered)
            box.setToolTip(", ".join(term.name for term in offered[name].terms) if name in offered else "")
