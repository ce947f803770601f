"""A comparison sets any two stored results side by side, on the lesions that they share."""
