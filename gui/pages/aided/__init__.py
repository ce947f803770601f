"""This page compares aided reading with unaided."""
