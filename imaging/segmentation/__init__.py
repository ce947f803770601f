"""Outlines of a lesion from one click."""
