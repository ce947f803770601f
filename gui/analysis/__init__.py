"""Every page of analysis is built on the base in this package."""
