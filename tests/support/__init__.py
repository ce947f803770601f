"""Several test files share these builders and independent computations."""
