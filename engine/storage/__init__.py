"""The only code that touches HDF5."""
