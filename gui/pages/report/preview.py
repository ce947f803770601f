"""The preview shows a manuscript's main text as it will be written, and what its supplement holds."""

import html

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QHideEvent, QShowEvent
from PySide6.QtWidgets import QLabel, QScrollArea, QWidget

from sonocadx.engine.core.wording import SIMULATED, STALE
from sonocadx.engine.render.chart import Chart
from sonocadx.engine.render.table import TextTable
from sonocadx.engine.render.typesetting import prose
from sonocadx.engine.report.blocks import Block, Figure, Flow, Heading, Manuscript, Paragraph, Table, legend
from sonocadx.engine.report.column_widths import page_wide_parts
from sonocadx.gui.core.controls import column, label, panel
from sonocadx.gui.core.turns import Steps, take_turns
from sonocadx.gui.plots.chart import ChartView
from sonocadx.gui.widgets.sharing import mark

_ROLES = {"warning": "warning", "note": "muted", "reference": "muted"}


class _Sheet(QWidget):
    def sizeHint(self) -> QSize:
        """To find its own, Qt would wrap all the text at a second width for each block that is added."""
        return self.minimumSizeHint()


class Preview(QScrollArea):
    def __init__(self) -> None:
        super().__init__(widgetResizable=True)
        self.manuscript: Manuscript | None = None
        self.setAccessibleName("Preview of the report")
        self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOn)

    def draw(self, manuscript: Manuscript) -> None:
        self.manuscript = manuscript
        if self.isVisible():
            take_turns(self, self._draw_blocks(manuscript))

    def showEvent(self, event: QShowEvent) -> None:
        if self.manuscript:
            self.draw(self.manuscript)

    def hideEvent(self, event: QHideEvent) -> None:
        """Give up the text, since a change of theme would wrap all of it again in one go."""
        take_turns(self, iter(()))
        self.setWidget(QWidget())

    def _draw_blocks(self, manuscript: Manuscript) -> Steps:
        layout = column(
            label(manuscript.title, "heading"), label(manuscript.subtitle, "muted"), None, margin=16
        )
        layout.setSpacing(10)
        (sheet := _Sheet()).setLayout(layout)
        self.setWidget(sheet)
        exhibits = [block for block in manuscript.supplement if isinstance(block, Table | Figure)]
        contents = "\n".join(f"{exhibit.name}. {exhibit.content.title}" for exhibit in exhibits)
        for block in (*manuscript.main_text, Heading("Supplement", 1)):
            yield
            # A layout remembers the height of its text, which a label works out anew each time.
            layout.insertWidget(layout.count() - 1, panel(column(_widget(block))))
        layout.insertWidget(layout.count() - 1, label(contents, "muted"))


def _widget(block: Block) -> QWidget:
    match block:
        case Heading(text, level):
            return label(text.upper() if level == 1 else text, "heading")
        case Paragraph(text, style, lead):
            bullet = "• " if style == "bullet" else ""
            return _rich(
                f"{bullet}<b>{html.escape(lead)}</b> {html.escape(prose(text))}", _ROLES.get(style, "")
            )
        case Table():
            table = block.printed
            parts = [_rich(_grid(part)) for part in page_wide_parts(table)]
            return panel(column(_caption(block), *parts, label(table.note, "muted")))
        case Figure(content=Chart() as chart):
            view = ChartView()
            mark(view, simulated=SIMULATED in block.marks, stale=STALE in block.marks)
            view.draw(chart._replace(title=f"{block.name}. {chart.title}"))
            return view
        case Figure(content=Flow() as flow):
            return panel(column(_caption(block), _rich(_grid(_flow_table(flow)))))
        case _:
            return _caption(block)


def _rich(markup: str, role: str = "") -> QLabel:
    widget = label(role=role)
    widget.setTextFormat(Qt.TextFormat.RichText)
    widget.setText(markup)
    return widget


def _caption(exhibit: Table | Figure) -> QLabel:
    return _rich(f"<b>{exhibit.name}.</b> {html.escape(legend(exhibit))}")


def _grid(table: TextTable) -> str:
    """Set a table as rich text, whose cells wrap as they will on paper."""
    header = "".join(f'<th align="left">{html.escape(title)}</th>' for title in table.header)
    rows = ("".join(f"<td>{html.escape(cell)}</td>" for cell in cells) for cells in table.rows)
    body = "".join(f"<tr>{cells}</tr>" for cells in rows)
    return f'<table width="100%" cellpadding="2"><tr>{header}</tr>{body}</table>'


def _flow_table(flow: Flow) -> TextTable:
    rows = [
        [
            arm.title,
            arm.steps[0].text,
            "; ".join(arm.steps[0].left_out) or "None",
            arm.steps[-1].text.replace("\n", ", "),
        ]
        for arm in flow.arms
    ]
    return TextTable("", ["", "From", "Left out", "To"], rows)
