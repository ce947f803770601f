"""The report: its words, its order, and the two documents that it is set in."""
