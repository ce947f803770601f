"""Compiled classifiers, fitted on views with a multiplicity for each case."""
