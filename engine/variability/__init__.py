"""This analysis finds where a model's variability comes from: training, click or view."""
