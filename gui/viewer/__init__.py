"""These widgets show a scan, with its outlines and controls."""
