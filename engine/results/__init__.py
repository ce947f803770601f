"""Every analysis is run, stored, marked stale and repeated by the mechanism in this package."""
