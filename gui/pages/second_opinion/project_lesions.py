"""These controls bring a lesion of the open project, or a newly simulated one, to be scored."""

from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QComboBox, QWidget

from sonocadx.engine.frozen_model.open_lesion import OpenLesion
from sonocadx.engine.frozen_model.views import Picture
from sonocadx.engine.study.records import Pathology
from sonocadx.gui.core.controls import button, label, row, show_text
from sonocadx.gui.core.session import Session
from sonocadx.imaging.scan import Scan


class ProjectLesions(QWidget):
    opened = Signal(object, str)
    """It carries a function that opens the lesion in an `OpenLesion`, and a title."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session, self._simulations, self._truth = session, 0, ""
        self.lesion = QComboBox(placeholderText="A lesion of this project")
        self.lesion.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.lesion.setMinimumContentsLength(18)
        self.lesion.setAccessibleName("Lesion")
        self.simulate, self.truth = button("New simulated image", self._simulate), label(wrap=False)
        self.setLayout(row(self.lesion, self.simulate, self.truth))
        self.lesion.textActivated.connect(self.open_lesion)
        session.study_changed.connect(self._list_lesions)
        self._list_lesions()

    def open_lesion(self, name: str) -> None:
        self.forget_choice()
        self.lesion.setCurrentIndex(self.lesion.findText(name))
        self.opened.emit(partial(OpenLesion.open_project_lesion, name=name), "")

    def forget_choice(self) -> None:
        self.lesion.setCurrentIndex(-1)
        self._truth = ""
        self.truth.hide()

    def reveal_truth(self, scored: bool) -> None:
        show_text(self.truth, self._truth if scored else "")

    def _list_lesions(self) -> None:
        study = self._session.project.study
        self.lesion.clear()
        self.lesion.addItems([name for name, views in study.views_of.items() if views])
        self.simulate.setVisible(study.simulated)

    def _simulate(self) -> None:
        self._simulations += 1
        work = partial(_simulated_image, self._simulations)
        self._session.lane.call(work, self._simulated, self._session.fail, owner=self)

    def _simulated(self, made: tuple[Scan, Pathology]) -> None:
        scan, pathology = made
        self.forget_choice()
        self._truth = f"Simulated as {pathology}."
        self.opened.emit(partial(OpenLesion.open_pictures, pictures=[Picture(scan, simulated=True)]), "")


def _simulated_image(number: int) -> tuple[Scan, Pathology]:
    from sonocadx.engine.project.demo import new_simulated_image  # It brings all of the import with it.

    return new_simulated_image(number)
