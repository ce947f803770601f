"""This page runs and shows the repeatability study."""
