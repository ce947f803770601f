"""The lesions of a study are described, selected and curated by this package."""
