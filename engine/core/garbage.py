"""This module sets the garbage collector for a short-lived process of our own."""

import atexit
import gc


def collect_rarely() -> None:
    """Importing and drawing make many small objects. A search for cycles took a tenth of their time."""
    gc.set_threshold(10_000)
    atexit.register(gc.freeze)  # The last search would find only what the system is about to take back.
