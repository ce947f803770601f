"""This page says how many lesions a study needs."""
