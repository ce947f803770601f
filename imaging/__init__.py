"""Pixels in, numbers out. Knows no study, no file layout and no Qt."""
