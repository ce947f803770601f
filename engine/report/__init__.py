"""The report turns a project's stored results into a manuscript."""
