"""This script prints the libraries' files that sonocadx's import statements load, within site-packages."""

import ast
import sys
import sysconfig
from contextlib import suppress
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]

for package in ("engine", "gui", "imaging"):
    for source in (ROOT / package).rglob("*.py"):
        for node in ast.walk(ast.parse(source.read_bytes())):
            if isinstance(node, ast.Import | ast.ImportFrom):
                with suppress(ImportError):  # Such as one for another system.
                    exec(ast.unparse(node), {})

libraries = Path(sysconfig.get_path("purelib"))
for module in list(sys.modules.values()):
    path = Path(vars(module).get("__file__") or "")
    if path.suffix == ".py" and path.is_relative_to(libraries):
        print(path.relative_to(libraries))
