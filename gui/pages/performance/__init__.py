"""This page shows how well the readers tell cancers from benign lesions."""
