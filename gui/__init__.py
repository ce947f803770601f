"""The window: shows state and sends intent."""
