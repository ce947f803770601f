"""The statistics are pure functions on arrays."""
