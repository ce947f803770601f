"""The agreement analysis measures how far readers agree with themselves and each other."""
