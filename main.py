"""With no argument, a project or a reader's package, opens the window. With a command, runs it."""

import sys
from collections.abc import Sequence
from pathlib import Path

from sonocadx.engine.commands.parser import COMMANDS, run_command
from sonocadx.engine.storage.parcel import is_package


def main(arguments: Sequence[str] | None = None) -> int:
    arguments = sys.argv[1:] if arguments is None else arguments
    if arguments and not (len(arguments) == 1 and _names_a_project(arguments[0])):
        return run_command(arguments)
    from sonocadx.gui.shell.preflight import launch

    return launch(Path(arguments[0]) if arguments else None)


def _names_a_project(argument: str) -> bool:
    path = Path(argument)
    return argument not in COMMANDS and (path.suffix == ".sonocadx" or path.is_dir() or is_package(path))


if __name__ == "__main__":
    sys.exit(main())
