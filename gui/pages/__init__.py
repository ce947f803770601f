"""These are the pages of an open project. Each is imported when first wanted."""

from importlib import import_module
from typing import Any, NamedTuple


class Page(NamedTuple):
    title: str
    module: str
    widget: str
    """Its class, which takes the session."""
    purpose: str

    def load(self) -> Any:
        """Import the page, and return its class."""
        return getattr(import_module(f"{__name__}.{self.module}"), self.widget)


PAGES = {
    "overview": Page(
        "Overview", "overview.page", "OverviewPage", "Where the study stands, and the next step."
    ),
    "intake": Page(
        "Import", "importing.page", "ImportPage", "Bring in images and pathology, without identifiers."
    ),
    "annotate": Page(
        "Annotate",
        "annotate.page",
        "AnnotatePage",
        "Click each lesion's centre: it is outlined and measured.",
    ),
    "analyse": Page(
        "Repeatability",
        "repeatability.page",
        "AnalysePage",
        "Would the computer say the same if trained again?",
    ),
    "observers": Page(
        "Readers", "observer.page", "ObserversPage", "Blinded BI-RADS sessions, here or at other hospitals."
    ),
    "agreement": Page(
        "Agreement", "agreement.page", "AgreementPage", "Do readers agree with themselves and each other?"
    ),
    "planner": Page(
        "Planner", "sample_size.page", "PlannerPage", "How many lesions does a given repeatability take?"
    ),
    "variability": Page(
        "Variability", "variability.page", "VariabilityPage", "Is it the training, the click or the view?"
    ),
    "opinion": Page(
        "Second opinion",
        "second_opinion.page",
        "OpinionPage",
        "Freeze a model, score a new image, or validate it.",
    ),
    "aided": Page(
        "Aided reading", "aided.page", "AidedPage", "Do readers do better with the computer's output?"
    ),
    "report": Page("Report", "report.page", "ReportPage", "The manuscript, with its tables and figures."),
    "export": Page(
        "Export", "export.page", "ExportPage", "Masks, DICOM, features and readings for other tools."
    ),
    "history": Page(
        "History", "history.page", "HistoryPage", "Who changed what, and when. Check and back up."
    ),
}
