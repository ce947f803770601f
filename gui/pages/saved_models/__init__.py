"""This page trains, recalibrates and lists a project's models."""
