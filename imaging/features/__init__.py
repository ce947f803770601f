"""These modules measure an outlined lesion."""
