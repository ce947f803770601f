"""This package holds the page that leaves one site out at a time."""
