"""This package reads and writes DICOM and picture files, and removes identifiers."""
