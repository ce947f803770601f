"""This page validates a model on lesions of known pathology."""
