"""This page compares two results, or a result and the radiologists."""
