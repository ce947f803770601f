"""These are the jobs on a whole project: opening, checking, backing up, exporting and the demo."""
