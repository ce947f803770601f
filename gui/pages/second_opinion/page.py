"""In a project, the scoring widget also offers the project's lesions and models."""

from sonocadx.gui.core.session import Session
from sonocadx.gui.pages.second_opinion.scoring import LesionScoring


class OpinionPage(LesionScoring):
    def __init__(self, session: Session) -> None:
        super().__init__(session.kernels, session)
        session.model_wanted.connect(self._take_model)

    def _take_model(self, page: str, name: str) -> None:
        if page == "opinion":
            self.models.choose(name)
