"""This writes the manual's reference pages from the code: `python tools/make_reference.py`.

With `--check` it writes nothing, and fails if a page is out of date.
"""

import argparse
import inspect
import sys
from importlib import import_module
from pathlib import Path

from sonocadx.engine import api
from sonocadx.engine.commands.parser import COMMANDS

FOLDER = Path(__file__).parents[1] / "docs" / "reference"
NOTICE = "<!-- This page is made from the code by `make docs`. -->"


def commands_page() -> str:
    parts = [
        "# Commands",
        NOTICE,
        "Each also takes `--json`. The [conventions](command-line.md) hold for all.",
    ]
    for name, (module, summary) in COMMANDS.items():
        parser = argparse.ArgumentParser(add_help=False)
        import_module(f"sonocadx.engine.commands.{module}").add_arguments(parser)
        places = " ".join(_spelling(action) for action in parser._actions if not action.option_strings)
        parts += [f"## {name}", f"`{f'sonocadx {name} {places}'.strip()}`: {summary}."]
        lines = [
            f"- `{_spelling(action)}`" + (f": {action.help % vars(action)}" if action.help else "")
            for action in parser._actions
            if action.help != argparse.SUPPRESS and (action.option_strings or action.help)
        ]
        if lines:
            parts.append("\n".join(lines))
    return "\n\n".join(parts) + "\n"


def _spelling(action: argparse.Action) -> str:
    value = action.metavar or ("|".join(map(str, action.choices)) if action.choices else action.dest.upper())
    if isinstance(value, tuple):
        value = " ".join(value)
    elif action.nargs in ("+", "*"):
        value += "…"
    if not action.option_strings:
        return f"[{value}]" if action.nargs in ("?", "*") else value
    return action.option_strings[-1] if action.nargs == 0 else f"{action.option_strings[-1]} {value}"


def python_page() -> str:
    parts = [
        "# Python reference",
        NOTICE,
        "These are the names that `import sonocadx` offers.",
        "## Functions",
    ]
    offered = {name: getattr(api, name) for name in api.__all__}
    parts += [_entry(name, thing) for name, thing in offered.items() if not inspect.isclass(thing)]
    for name, thing in offered.items():
        if inspect.isclass(thing):
            parts += [f"## {name}", inspect.getdoc(thing) or ""]
            if thing.__module__.startswith(api.__name__):
                members = inspect.getmembers(thing)
                parts += [_entry(key, member) for key, member in members if not key.startswith("_")]
    return "\n\n".join(parts) + "\n"


def _entry(name: str, thing: object) -> str:
    if inspect.isfunction(thing):
        bare = [
            parameter.replace(annotation=parameter.empty)
            for parameter in inspect.signature(thing).parameters.values()
            if parameter.name != "self"
        ]
        name += str(inspect.Signature(bare))
    return f"**`{name}`**  \n{inspect.getdoc(thing) or ''}".rstrip()


def main() -> None:
    for name, text in (("commands.md", commands_page()), ("python.md", python_page())):
        page = FOLDER / name
        if "--check" not in sys.argv:
            page.write_text(text, "utf-8")
        elif page.read_text("utf-8") != text:
            sys.exit(f"{page} is out of date. Run 'make docs'.")


if __name__ == "__main__":
    main()
