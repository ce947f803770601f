"""The analysis of where a model's variability comes from: training, click or view."""
