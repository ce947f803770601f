"""A panel settles the lesions that readers dispute."""
