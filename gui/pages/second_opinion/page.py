"""In a project, the scoring widget also offers the project's lesions and models."""

from sonocadx.gui.core.session import Session
from sonocadx.gui.pages.second_opinion.scoring import LesionScoring


class OpinionPage(LesionScoring):
    def __init__(self, session: Session) -> None:
        super().__init__(session.kernels, session)

    def take_model(self, name: str) -> None:
        self.models.choose(name)
