"""This page shows who changed what, and checks and backs up the project."""
