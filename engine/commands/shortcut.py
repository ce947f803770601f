"""`sonocadx shortcut` adds the program to a Linux desktop's list of applications."""

import re
import sys
from argparse import ArgumentParser, Namespace
from importlib.resources import files
from string import Template

from platformdirs import user_data_path

from sonocadx.engine.commands.console import Output
from sonocadx.engine.core.errors import InputError


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--remove", action="store_true", help="take it out again")


def run(options: Namespace) -> Output:
    if sys.platform in ("win32", "darwin"):
        advice = "the installer adds a Start-menu entry" if sys.platform == "win32" else "run 'sonocadx'"
        raise InputError(f"Desktop entries are for Linux. Here, {advice} to open the window.")
    resources, home = files("sonocadx.resources") / "icons", user_data_path()
    entry = Template((resources / "sonocadx.desktop").read_text("utf-8"))
    contents = {
        home / "applications/sonocadx.desktop": entry.substitute(python=_quoted(sys.executable)),
        home / "icons/hicolor/scalable/apps/sonocadx.svg": (resources / "sonocadx.svg").read_text("utf-8"),
    }
    for path, text in contents.items():
        if options.remove:
            path.unlink(missing_ok=True)
        else:
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(text, "utf-8")
    verb = "Removed" if options.remove else "Wrote"
    return Output({"files": list(map(str, contents))}, "\n".join(f"{verb} {path}" for path in contents))


def _quoted(argument: str) -> str:
    """A desktop entry escapes once for the command line, and once more for the file."""
    escaped = re.sub(r'(["`$\\])', r"\\\1", argument)
    return '"' + escaped.replace("\\", "\\\\").replace("%", "%%") + '"'
