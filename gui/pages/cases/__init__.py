"""This page lists the lesions, and lets the user correct, regroup and exclude them."""
