"""Readers at other hospitals get a package and send their answers back."""
