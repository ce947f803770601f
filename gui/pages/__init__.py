"""These are the pages of an open project, by section. Each is imported when first wanted."""

from importlib import import_module
from typing import Any, NamedTuple

CASES, OPINION, READERS, MODELS, PUBLISH = SECTIONS = (
    "Cases",
    "Second opinion",
    "Reader study",
    "Computer models",
    "Publish",
)
_loaded: set[str] = set()


class Page(NamedTuple):
    section: str
    """It is empty for the home page, and for a page that a menu opens."""
    title: str
    widget: str
    """The module and name of its class, which takes the session."""
    purpose: str

    def load(self) -> Any:
        """Import the page, and return its class."""
        module, _, name = self.widget.rpartition(".")
        widget = getattr(import_module(f"{__name__}.{module}"), name)
        _loaded.add(self.widget)
        return widget

    @property
    def is_loaded(self) -> bool:
        return self.widget in _loaded


HOME = "overview"
PAGES = {
    HOME: Page("", "Home", "overview.page.OverviewPage", "Where the study stands, and the next step."),
    "cases": Page(CASES, "Case table", "cases.page.CasesPage", "Look over, correct and exclude lesions."),
    "intake": Page(
        CASES, "Import", "importing.page.ImportPage", "Bring in images and pathology, without identifiers."
    ),
    "names": Page(
        CASES,
        "Check for names",
        "importing.contact_sheet.ContactSheet",
        "Look for patients' names in the pictures, and blank them.",
    ),
    "annotate": Page(
        CASES,
        "Mark lesions",
        "annotate.page.AnnotatePage",
        "Click each lesion's centre: it is outlined and measured.",
    ),
    "opinion": Page(
        OPINION,
        "Score a lesion",
        "second_opinion.page.OpinionPage",
        "What does the computer make of this lesion?",
    ),
    "observers": Page(
        READERS,
        "Design and progress",
        "observer.page.ObserversPage",
        "Blinded BI-RADS sessions, here or at other hospitals.",
    ),
    "performance": Page(
        READERS,
        "Readers' performance",
        "performance.page.PerformancePage",
        "How many cancers do the readers catch, and at what cost in biopsies?",
    ),
    "agreement": Page(
        READERS,
        "Agreement",
        "agreement.page.AgreementPage",
        "Do readers agree with themselves and each other?",
    ),
    "aided": Page(
        READERS, "Aided reading", "aided.page.AidedPage", "Do readers do better with the computer's opinion?"
    ),
    "consensus": Page(
        READERS, "Consensus", "consensus.page.ConsensusPage", "Settle the lesions that readers dispute."
    ),
    "analyse": Page(
        MODELS,
        "Repeatability",
        "repeatability.page.AnalysePage",
        "Would the computer say the same if trained again?",
    ),
    "comparison": Page(
        MODELS, "Comparison", "comparison.page.ComparisonPage", "Which does better on the same lesions?"
    ),
    "validation": Page(
        MODELS, "Validation", "validation.page.ValidationPage", "Does a model hold on lesions from elsewhere?"
    ),
    "sites": Page(MODELS, "Across sites", "sites.page.SitesPage", "Would it do as well at another hospital?"),
    "variability": Page(
        MODELS,
        "Sources of variability",
        "variability.page.VariabilityPage",
        "Is it the training, the click or the view?",
    ),
    "planner": Page(
        MODELS, "Sample size", "sample_size.page.PlannerPage", "How many lesions does a study need?"
    ),
    "models": Page(
        MODELS,
        "Saved models",
        "saved_models.page.SavedModelsPage",
        "Train a model on this project, or recalibrate one to it.",
    ),
    "report": Page(
        PUBLISH, "Report", "report.page.ReportPage", "The manuscript, with its tables and figures."
    ),
    "export": Page(
        PUBLISH, "Export", "export.page.ExportPage", "Masks, DICOM, features and readings for other tools."
    ),
    "history": Page(
        "", "History", "history.page.HistoryPage", "Who changed what, and when. Check and back up."
    ),
}


def pages_in(section: str) -> list[str]:
    return [name for name, page in PAGES.items() if page.section == section]
