"""This runs a command or, given a project, a package, a model or nothing, opens the window."""

import sys
from collections.abc import Sequence
from pathlib import Path

from sonocadx.engine.commands.parser import COMMANDS, run_command
from sonocadx.engine.core.garbage import collect_rarely
from sonocadx.engine.core.streams import use_utf_8
from sonocadx.engine.storage.parcel import is_package


def main(arguments: Sequence[str] | None = None) -> int:
    use_utf_8()
    own_process = arguments is None
    arguments = sys.argv[1:] if arguments is None else arguments
    if arguments and not (len(arguments) == 1 and _names_a_project(arguments[0])):
        if own_process:
            collect_rarely()
        return run_command(arguments)
    return window(arguments)


def window(arguments: Sequence[str] | None = None) -> int:
    """Open the window, on a project, package or model if one is named. It needs no console."""
    use_utf_8()
    arguments = sys.argv[1:] if arguments is None else arguments
    from sonocadx.gui.shell.preflight import launch

    return launch(Path(arguments[0]) if arguments else None)


def _names_a_project(argument: str) -> bool:
    path = Path(argument)
    return argument not in COMMANDS and (path.suffix == ".sonocadx" or path.is_dir() or is_package(path))


if __name__ == "__main__":
    sys.exit(main())
