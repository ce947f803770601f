"""These pages score a lesion, and save and validate models."""
