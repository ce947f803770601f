"""Every page stands on these modules: workers, the theme and common controls."""
