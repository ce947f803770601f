"""A model that is already trained is tested, unchanged, against the pathology of other lesions."""
