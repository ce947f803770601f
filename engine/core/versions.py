"""The versions that a result records."""

from importlib.metadata import version


def versions_of(*libraries: str) -> dict[str, str]:
    """Our own first."""
    return {name: version(name) for name in ("sonocadx", *libraries)}
