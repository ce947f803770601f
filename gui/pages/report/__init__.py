"""This page writes the manuscript."""
