"""This script adds the command's folder to the user's PATH, or with `remove` takes it out.

The installer cannot do this itself: NSIS cuts a long PATH short.
"""

import sys
import winreg
from pathlib import Path

folder = str(Path(sys.executable).parents[1] / "bin")
with winreg.CreateKey(winreg.HKEY_CURRENT_USER, "Environment") as environment:
    try:
        entries = winreg.QueryValueEx(environment, "Path")[0].split(";")
    except FileNotFoundError:
        entries = []
    entries = [entry for entry in entries if entry and entry.casefold() != folder.casefold()]
    if sys.argv[1:] != ["remove"]:
        entries.append(folder)
    winreg.SetValueEx(environment, "Path", 0, winreg.REG_EXPAND_SZ, ";".join(entries))
