"""This page shows where a model's variability comes from."""
