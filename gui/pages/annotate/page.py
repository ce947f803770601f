"""On this page lesions are marked and their outlines corrected."""

import os
from collections.abc import Callable
from functools import partial

from PySide6.QtWidgets import QCheckBox, QSplitter, QWidget

from sonocadx.engine.core.errors import EXPECTED, explain
from sonocadx.engine.outlining.display import Display, display_lesion
from sonocadx.engine.outlining.editor import Stroke, next_view
from sonocadx.engine.study.marks import Status
from sonocadx.engine.study.records import View
from sonocadx.gui.core.controls import button, column, label, panel, row, show_text, ticked
from sonocadx.gui.core.session import Session
from sonocadx.gui.pages.annotate.commands import CALIBRATE, CALIPERS, AnnotateCommands, Tool
from sonocadx.gui.pages.annotate.frame_picker import FramePicker
from sonocadx.gui.pages.annotate.lesion_list import LesionList
from sonocadx.gui.pages.annotate.marking_viewer import MarkingViewer
from sonocadx.gui.pages.annotate.measurements import Measurements
from sonocadx.gui.pages.annotate.method_choice import MethodChoice
from sonocadx.gui.pages.annotate.unsaved_bar import UnsavedBar
from sonocadx.gui.pages.annotate.view_edits import ViewEdits
from sonocadx.gui.pages.annotate.view_panel import ViewPanel
from sonocadx.gui.pages.history.earlier_dialog import EarlierDialog
from sonocadx.gui.viewer.view_strip import ViewStrip


class AnnotatePage(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session, self._project, self._annotator = session, session.project, session.annotator
        self._wanted: View | None = None
        self._displays: list[Display] = []
        self.lesions, self.viewer = LesionList(self._project), MarkingViewer()
        self.strip, self.measurements = ViewStrip(64, captions=True), Measurements(session)
        self.frames, self.flags = FramePicker(session), ViewPanel(not self._project.read_only)
        self.title, self.truth, self.message = label(role="heading"), label(), label(role="warning")
        self._hint, self._levels = label(role="muted"), label(role="muted", wrap=False)
        self.show_outline, self.show_mask = ticked("Show outline (O)"), QCheckBox("Show imported mask")
        self.method, self.unsaved = MethodChoice(session), UnsavedBar(self._annotator)
        self.to_import = button("Go to Import", partial(session.page_wanted.emit, "intake"), "primary")
        self._edits = ViewEdits(self, session, self.viewer)
        self.commands = AnnotateCommands(self, self._use_tool, self._handlers())
        self._lay_out()
        self.lesions.chosen.connect(self.show_lesion)
        self.lesions.search.returnPressed.connect(self.viewer.setFocus)
        self.lesions.pathology.toggled.connect(self._draw)
        self.strip.currentRowChanged.connect(self._choose_view)
        self._edits.begun.connect(self._editing)
        self._edits.done.connect(self._edited)
        self._edits.refused.connect(self._refused)
        self._edits.length_given.connect(self.commands.named["Mark"].trigger)
        self.frames.loaded.connect(self._show_frame)
        self.frames.picked.connect(self._pick_frame)
        self.flags.flags_chosen.connect(self._edits.flag)
        self.unsaved.chosen.connect(self._edits.make)
        self.viewer.levels_changed.connect(self._show_levels)
        self.show_outline.toggled.connect(self._show_layers)
        self.show_mask.toggled.connect(self._show_layers)
        session.study_changed.connect(self._study_changed)
        session.marks_changed.connect(self._marks_changed)
        session.jobs.progressed.connect(self._job_progressed)
        session.jobs.changed.connect(self._enable)
        self._study_changed()

    def _handlers(self) -> dict[str, Callable[[], object]]:
        annotator, replace = self._annotator, self._edits.replace_on_view
        return {
            "Undo": partial(self._edits.make, annotator.undo),
            "Redo": partial(self._edits.make, annotator.redo),
            "Reset view": self.viewer.reset,
            "Next unmarked": partial(self._go_to, Status.UNMARKED),
            "Next to review": partial(self._go_to, Status.REVIEW),
            "Next lesion": partial(self.lesions.step, 1),
            "Previous lesion": partial(self.lesions.step, -1),
            "Next view": partial(self._step_view, 1),
            "Previous view": partial(self._step_view, -1),
            "Play or pause a loop": self.frames.bar.toggle_play,
            "Next frame": partial(self.frames.bar.step, 1),
            "Previous frame": partial(self.frames.bar.step, -1),
            "Zoom in": partial(self.viewer.zoom, 1.25),
            "Zoom out": partial(self.viewer.zoom, 0.8),
            "Show or hide the outline": self.show_outline.toggle,
            "Search": self.lesions.search.setFocus,
            "Accept outline": partial(self._edits.make_on_view, annotator.accept),
            "Use imported mask": partial(
                replace, annotator.use_reference, "Replace it with the imported one"
            ),
            "Remove mark": partial(replace, annotator.remove, "Remove it"),
            "Clear the calipers": self.viewer.clear_calipers,
            "Earlier outlines…": self._show_earlier,
            "Outline all views": self._session.outline_all,
        }

    def _lay_out(self) -> None:
        centre = column(
            self.commands.bar,
            self.unsaved,
            self.viewer,
            self.frames,
            row(self._hint, self._levels, grow=self._hint),
            row(self.strip, self.flags),
            grow=self.viewer,
        )
        side = column(
            *(self.title, self.to_import, self.truth, self.measurements, self.message, None),
            *(self.method, self.show_outline, self.show_mask, *self.commands.buttons),
        )
        splitter = QSplitter(childrenCollapsible=False, handleWidth=8)
        for part in (panel(column(self.lesions, row(*self.commands.list_buttons))), panel(centre)):
            splitter.addWidget(part)
        splitter.setStretchFactor(1, 1)
        splitter.setSizes([265, 660])
        self.setLayout(row(splitter, panel(side, 235), margin=8))
        self.message.hide()

    def show_lesion(self, name: str) -> None:
        """Show it at its first unmarked view, if it has one."""
        views = self._project.study.views_of.get(name, [])
        unmarked = [view for view in views if self._project.status(view) is Status.UNMARKED]
        self._show(next(iter(unmarked or views), None))

    def _show(self, view: View | None) -> None:
        self._wanted = view
        correcting = self.viewer.stroke in (Stroke.ADD, Stroke.ERASE)
        if correcting and view and self._project.status(view) is Status.UNMARKED:
            self.commands.named["Mark"].trigger()  # There is nothing to correct yet.
        self.message.hide()
        self.lesions.mark_current(view.lesion if view else "")
        self._reload()

    def _reload(self) -> None:
        def load(view: View | None = self._wanted) -> list[Display] | None:
            # Someone who holds an arrow key down has moved on by now.
            return (
                None if view != self._wanted else display_lesion(self._project, view.lesion if view else "")
            )

        self._session.lane.call(load, self._loaded, self._load_failed, owner=self)

    def _loaded(self, displays: list[Display] | None) -> None:
        if displays is not None:
            self._displays = displays
            self._draw()

    def _load_failed(self, error: Exception) -> None:
        if self._wanted and self._wanted.id in self._annotator.unsaved and self.viewer.display:
            self._draw()
        else:
            self._loaded([])
        self._tell(error)

    def _draw(self) -> None:
        views = [display.view.id for display in self._displays]
        if views and not (self._wanted and self._wanted.id in views):
            return
        place = views.index(self._wanted.id) if self._wanted and views else -1
        display = self._annotator.as_edited(self._displays[place]) if views else None
        self._show_frame(display)
        self.frames.show_view(display)
        self.strip.show_views(self._displays, place)
        self.flags.draw(display)
        name = self._wanted.lesion if self._wanted else ""
        which = f"View {place + 1} of {len(views)}" if views else "It cannot be shown."
        self.title.setText(f"Lesion {name}\n{which}" if name else "Import images to begin.")
        told = []
        if name and self.lesions.pathology.isChecked() and "truth.h5" not in self._project.damaged:
            truth = self._project.truth_of(name)
            told = [truth.pathology.capitalize(), truth.histology, f"age {truth.age:g}" if truth.age else ""]
        show_text(self.truth, ", ".join(filter(None, told)))

    def _show_frame(self, display: Display | None) -> None:
        self.viewer.show_view(display)
        self.measurements.draw(display)
        self._enable()

    def _enable(self) -> None:
        display = self.viewer.display
        mark, has_mask = display and display.mark, bool(display and display.reference)
        self.show_mask.setEnabled(has_mask)
        # On a still, Space is left to the control that has the focus.
        self.commands.named["Play or pause a loop"].setEnabled(bool(display and display.view.frames > 1))
        for name, possible in {
            "Undo": self._annotator.can_undo,
            "Redo": self._annotator.can_redo,
            "Accept outline": mark and not mark.checked,
            "Use imported mask": has_mask,
            "Earlier outlines…": display,
            "Remove mark": display and display.centre,
            "Outline all views": not self._session.jobs.running and self._project.views_with(Status.PENDING),
        }.items():
            self.commands.named[name].setEnabled(bool(possible) and not self._project.read_only)

    def _study_changed(self) -> None:
        self.lesions.refresh()
        study = self._project.study
        self.to_import.setVisible(not study.views)
        self.measurements.setVisible(bool(study.views))
        self._show(
            study.view_by_id.get(self._wanted.id if self._wanted else -1) or next(iter(study.views), None)
        )

    def _marks_changed(self) -> None:
        self.lesions.refresh()
        self._reload()

    def _job_progressed(self) -> None:
        if self.isVisible():
            self.lesions.view.viewport().update()
        if not self._session.lane.waiting and any(
            self._project.mark(display.view) is not display.mark for display in self._displays
        ):
            self._reload()

    def _choose_view(self, place: int) -> None:
        if place >= 0:
            self._show(self._displays[place].view)

    def _step_view(self, step: int) -> None:
        if self._displays:
            self._choose_view((self.strip.currentRow() + step) % len(self._displays))

    def _go_to(self, status: Status) -> None:
        def arrive(view: View | None) -> None:
            if view:
                self._show(view)
            else:
                show_text(self.message, f"No view is left {status.lower()}.")

        # In the lane, so that it sees a click that is still being saved.
        self._session.lane.call(
            partial(next_view, self._project, self._wanted, status), arrive, self._session.fail, owner=self
        )

    def _show_earlier(self) -> None:
        if self._wanted:
            EarlierDialog(self._session, self._project.study.view_by_id[self._wanted.id], self).open()

    def _pick_frame(self) -> None:
        self._edits.replace_on_view(self._annotator.pick_frame, "Remove it, to measure this frame instead")

    def _use_tool(self, tool: Tool) -> None:
        self.viewer.stroke, self.viewer.ruling = tool.stroke, tool is CALIBRATE
        self.viewer.calipers.use(tool is CALIPERS)
        self._hint.setText(f"{tool.hint}\nThe wheel zooms. Drag with the right button for window and level.")

    def _show_levels(self, level: float, width: float) -> None:
        self._levels.setText(f"W {width:.0f}  L {level:.0f}")

    def _show_layers(self) -> None:
        for item in (self.viewer.outline, self.viewer.marker):
            item.setVisible(self.show_outline.isChecked())
        self.viewer.reference.setVisible(self.show_mask.isChecked())

    def _editing(self) -> None:
        self.show_outline.setChecked(True)
        self.message.hide()

    def _edited(self, undone: View | None) -> None:
        self.unsaved.refresh()
        if undone:
            self._wanted = self._project.study.view_by_id.get(undone.id, self._wanted)
            self.lesions.mark_current(self._wanted.lesion if self._wanted else "")
        self._session.marks_changed.emit()

    def _refused(self, error: Exception) -> None:
        self._draw()
        if isinstance(error, OSError) and self._annotator.unsaved:
            self.unsaved.refresh(explain(error))
        else:
            self._tell(error)

    def _tell(self, error: Exception) -> None:
        if isinstance(error, EXPECTED):
            show_text(self.message, explain(error).replace(f"{self._project.path}{os.sep}", ""))
        else:
            self._session.fail(error)
