"""Results worded as tables and JSON."""
