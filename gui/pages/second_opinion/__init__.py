"""These widgets score a lesion, with a project or without one."""
