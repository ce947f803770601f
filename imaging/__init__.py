"""This package turns pixels into numbers. It knows no study, no file layout and no Qt."""
