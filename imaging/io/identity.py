"""This module says what can identify a patient. Tables need that too, so it loads no DICOM library."""

from typing import NamedTuple

# Greater ages are rare enough to identify someone.
OLDEST_KEPT = 90


class Identity(NamedTuple):
    """An identity says whose image this is. It may go in the key, and nowhere else."""

    patient_id: str = ""
    patient_name: str = ""
    accession: str = ""
    series: str = ""
    laterality: str = ""
    others: tuple[str, ...] = ()
    """These further names and numbers are looked for in text that is to be kept."""
    issuer: str = ""
    """This is the issuer of the patient ID."""
    birth_date: str = ""
    instance: str = ""
    """This is the SOP Instance UID, by which a segmentation names its image."""
