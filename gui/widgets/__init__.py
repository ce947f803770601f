"""Pages are built from these parts."""
