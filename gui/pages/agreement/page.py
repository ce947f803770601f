"""On this page a reader study's agreement is analysed and explored."""

from sonocadx.engine.agreement.analysis import AGREEMENT
from sonocadx.engine.agreement.results import AgreementStudy
from sonocadx.engine.agreement.run import Settings
from sonocadx.gui.analysis.page import AnalysisPage
from sonocadx.gui.core.session import Session
from sonocadx.gui.pages.agreement.form import AgreementForm
from sonocadx.gui.pages.agreement.view import AgreementView

_INTRO = (
    "Do the readers agree with themselves, and with each other?\n\n"
    "Press Run. Then click any cell or point to see its lesions."
)


class AgreementPage(AnalysisPage[Settings, AgreementStudy]):
    def __init__(self, session: Session) -> None:
        super().__init__(
            session,
            AGREEMENT,
            AgreementForm(session),
            AgreementView(session),
            _INTRO,
            "a table under Readings",
        )
