"""This page writes masks, DICOM and tables for other tools."""
