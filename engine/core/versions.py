"""This module looks up the versions that a result records."""

from importlib.metadata import version


def versions_of(*libraries: str) -> dict[str, str]:
    """Give our own version first, then the libraries'."""
    return {name: version(name) for name in ("sonocadx", *libraries)}
