"""These classifiers are fitted on views, with a multiplicity for each case."""
