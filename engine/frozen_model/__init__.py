"""A saved model gives a second opinion on a lesion, and is validated on other data."""
