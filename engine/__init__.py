"""The study and its analyses. No Qt."""
