"""The repeatability study retrains a model and measures how far each lesion's score moves."""
