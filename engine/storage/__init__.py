"""This is the only code that touches HDF5."""
