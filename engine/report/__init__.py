"""The report words stored results as a manuscript, in HTML and DOCX."""
