"""The engine holds the study and its analyses, and uses no Qt."""
