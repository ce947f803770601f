"""The panel words the computer's opinion of one lesion, and says how far its model can be trusted."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QGridLayout, QLabel, QWidget

from sonocadx.engine.frozen_model import opinion_words as words
from sonocadx.engine.frozen_model.model_words import accuracy_sentence
from sonocadx.engine.frozen_model.open_lesion import Snapshot
from sonocadx.engine.frozen_model.opinion import ScoredLesion
from sonocadx.gui.core.controls import column, label, panel, show_text
from sonocadx.gui.pages.second_opinion.category_scale import CategoryScale


class OpinionPanel(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.scored: ScoredLesion | None = None
        self.prompt, self.category, self.meaning = (
            label(role="answer"),
            label(role="title"),
            label(role="answer"),
        )
        self.scale, self.probability = CategoryScale(), label(role="heading")
        self.basis, self.threshold, self.seen = label(role="muted"), label(), label(role="muted")
        self.warnings, self.accuracy = label(role="warning"), label(role="muted")
        for explained in (self.meaning, self.probability, self.threshold):
            explained.setToolTip(f"<p>{words.RETRAINING_MEANING}</p>")
        self._grid = QGridLayout()
        self._grid.setContentsMargins(0, 4, 0, 4)
        self._grid.setVerticalSpacing(3)
        self._grid.setHorizontalSpacing(12)
        self._grid.setColumnStretch(1, 1)
        self.descriptions: list[list[QLabel]] = []
        answer = column(
            label("The computer's opinion", "muted"),
            self.category,
            self.meaning,
            self.scale,
            self.probability,
            self.basis,
            self._grid,
            self.threshold,
            self.seen,
        )
        answer.setSpacing(6)
        self._answer = panel(answer)
        about = label("How accurate is this model?", "heading")
        self.setLayout(column(self.prompt, self._answer, self.warnings, None, about, self.accuracy))
        self.warnings.hide()
        self.ask("")

    def ask(self, prompt: str) -> None:
        """Show this in place of an opinion, so that an old one is never beside a new image."""
        self.scored = None
        show_text(self.prompt, prompt)
        self._answer.hide()

    def show_snapshot(self, shown: Snapshot) -> None:
        model, lesion = shown.model, shown.scored
        self.accuracy.setText("\n".join(map(accuracy_sentence, shown.accuracy)))
        warnings = words.image_model_warnings(model)
        if lesion is None:
            self.ask("Click the lesion's centre." if shown.views else "")
        elif (opinion := lesion.opinion) is None:
            self.ask(words.refusal_sentence(lesion))
        else:
            warnings += words.lesion_warnings(model, lesion)
            self.prompt.hide()
            self.category.setText(f"BI-RADS {opinion.category.value}")
            self.meaning.setText(words.category_sentence(opinion.category))
            self.scale.show_category(opinion.category)
            self.probability.setText(words.probability_sentence(opinion))
            self.basis.setText(words.basis_sentence(lesion, opinion))
            self._describe(lesion)
            self.threshold.setText(words.threshold_sentence(model, opinion))
            show_text(self.seen, words.seen_sentence(model, opinion))
            self._answer.show()
        self.scored = lesion
        show_text(self.warnings, "\n".join(warnings))

    def _describe(self, lesion: ScoredLesion) -> None:
        rows = words.description_rows(lesion)
        while len(self.descriptions) < len(rows):
            cells = [label(role="muted", wrap=False), label(), label(role="muted", wrap=False)]
            cells[0].setAlignment(Qt.AlignmentFlag.AlignTop)
            cells[2].setAlignment(Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignTop)
            line = len(self.descriptions)
            self._grid.addWidget(cells[0], line, 0)
            self._grid.addWidget(cells[1], line, 1, 1, 1 if line else 2)  # The size has no confidence.
            self._grid.addWidget(cells[2], line, 2)
            self.descriptions.append(cells)
        for place, cells in enumerate(self.descriptions):
            title, term, confidence = rows[place] if place < len(rows) else ("", "", "")
            for cell, text in zip(cells, (title, term, confidence and f"{confidence} sure"), strict=True):
                show_text(cell, text)
