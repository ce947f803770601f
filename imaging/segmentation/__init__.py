"""These modules outline a lesion from one click."""
