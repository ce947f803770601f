"""This package outlines a project's lesions, measures them and keeps a person's corrections."""
