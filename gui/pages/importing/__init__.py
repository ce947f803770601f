"""This page imports images and pathology."""
