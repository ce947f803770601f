"""This page shows how far the readers agree."""
