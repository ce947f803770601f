"""The ROC analysis measures and compares any scores that a table holds."""
