"""These screens are all that a blinded reader sees."""
