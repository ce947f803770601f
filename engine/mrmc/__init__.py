"""The multi-reader, multi-case analysis compares aided reading with unaided."""
