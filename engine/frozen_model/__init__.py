"""The built-in model, or one that a user has saved, gives a second opinion on a lesion."""
