"""This writes the manual's reference pages from the code. They are committed, since Help shows them."""

import argparse
import inspect
import re
from collections import Counter, defaultdict
from importlib import import_module
from pathlib import Path

from sonocadx.engine import api
from sonocadx.engine.commands.parser import COMMANDS

FOLDER = Path(__file__).parents[1] / "docs" / "reference"
NOTICE = "<!-- This page is made from the code by `make docs`. -->"
SHARED_FROM = 3
"""A flag that this many commands take alike is described once."""
SHORT_LINE = 50
"""A line of up to this many characters is repeated, and a longer one referred to."""


def commands_page() -> str:
    arguments = {name: _arguments(module) for name, (module, _) in COMMANDS.items()}
    uses = Counter(
        _line(action) for actions in arguments.values() for action in actions if _is_optional(action)
    )
    shared = [line for line, count in uses.items() if count >= SHARED_FROM]
    parts = [
        "# Commands",
        NOTICE,
        "The [conventions](command-line.md) hold for all. Several share these flags:",
        "\n".join(shared),
    ]
    first_use: dict[str, str] = {}
    for name, actions in arguments.items():
        usage = [f"sonocadx {name}", *(_spelling(action) for action in actions if not _is_optional(action))]
        lines, elsewhere = [], defaultdict(list)
        for action in actions:
            line = _line(action)
            if line in shared:
                elsewhere["shared"].append(_name(action))
            elif action.help and first_use.setdefault(line, name) != name and len(line) > SHORT_LINE:
                elsewhere[f"as for [{first_use[line]}](#{first_use[line]})"].append(_name(action))
            elif action.help or _is_optional(action):
                lines.append(line)
        lines += [f"- {place}: {', '.join(names)}" for place, names in elsewhere.items()]
        parts += [f"## {name}", f"`{' '.join(usage)}`: {COMMANDS[name][1]}.", "\n".join(lines)]
    return "\n\n".join(filter(None, parts)) + "\n"


def _name(action: argparse.Action) -> str:
    return f"`{action.option_strings[0] if action.option_strings else _spelling(action)}`"


def _arguments(module: str) -> list[argparse.Action]:
    """List a command's arguments, with those that go by position first."""
    parser = argparse.ArgumentParser(add_help=False)
    import_module(f"sonocadx.engine.commands.{module}").add_arguments(parser)
    shown = [action for action in parser._actions if action.help != argparse.SUPPRESS]
    return sorted(shown, key=lambda action: bool(action.option_strings))


def _is_optional(action: argparse.Action) -> bool:
    return bool(action.option_strings) and not action.required


def _line(action: argparse.Action) -> str:
    return f"- `{_spelling(action)}`" + (f": {action.help % vars(action)}" if action.help else "")


def _spelling(action: argparse.Action) -> str:
    value = action.metavar or ("|".join(map(str, action.choices)) if action.choices else action.dest.upper())
    if isinstance(value, tuple):
        value = " ".join(value)
    elif action.nargs in ("+", "*"):
        value += "…"
    if not action.option_strings:
        return f"[{value}]" if action.nargs in ("?", "*") else value
    flag = "|".join(action.option_strings)
    return flag if action.nargs == 0 else f"{flag} {value}"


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
                parts += _members(thing)
    return "\n\n".join(parts) + "\n"


def _members(owner: type) -> list[str]:
    """Describe a class's members. A method that only defers to the function of its name is just named."""
    entries, deferring = [], []
    for name, member in inspect.getmembers(owner):
        if re.search(rf"are those of `(sonocadx\.)?{name}`", inspect.getdoc(member) or ""):
            deferring.append(f"`{name}`")
        elif not name.startswith("_"):
            entries.append(_entry(name, member))
    if deferring:
        entries.insert(0, f"These functions are also methods, with no `source`: {', '.join(deferring)}.")
    return entries


def _entry(name: str, thing: object) -> str:
    if inspect.isfunction(thing):
        bare = [
            parameter.replace(annotation=parameter.empty)
            for parameter in inspect.signature(thing).parameters.values()
            if parameter.name != "self"
        ]
        name += str(inspect.Signature(bare))
    # A line that starts with an argument's name becomes an item of a list.
    text = re.sub(r"^(\w+): ", r"- `\1`: ", inspect.getdoc(thing) or "", flags=re.MULTILINE)
    return f"**`{name}`**  \n{text}".rstrip()


def main() -> None:
    (FOLDER / "commands.md").write_text(commands_page(), "utf-8")
    (FOLDER / "python.md").write_text(python_page(), "utf-8")


if __name__ == "__main__":
    main()
