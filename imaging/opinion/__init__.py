"""The built-in networks, which give an opinion of an outlined lesion."""
