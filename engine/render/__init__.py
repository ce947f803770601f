"""Tables and charts are described here once, and turned into text, figures and spreadsheets."""
