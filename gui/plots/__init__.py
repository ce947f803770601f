"""These widgets draw figures while their results come in."""
