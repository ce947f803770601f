"""On this page a radiologist marks each lesion and corrects its outline."""
