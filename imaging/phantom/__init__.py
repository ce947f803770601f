"""The simulator makes ultrasound pictures of lesions whose traits are known."""
