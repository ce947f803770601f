"""Numbers that describe an outlined lesion."""
