"""This page says where the study stands, and what the next step is."""
