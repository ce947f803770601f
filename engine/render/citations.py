"""The works that the methods cite are listed once, in `resources/report/references.toml`."""

import tomllib
from importlib.resources import files


def cited_in(text: str) -> list[str]:
    """Give in full each listed work that a text cites by author and year."""
    works = tomllib.loads((files("sonocadx.resources") / "report" / "references.toml").read_text("utf-8"))
    plain = text.replace("(", "")
    return [full for cited, full in works.items() if cited in plain]
