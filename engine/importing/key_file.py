"""The key leads from study codes back to identifiers. It is kept outside the project."""

from collections.abc import Iterable
from itertools import count
from pathlib import Path

from sonocadx.engine.tables.reading import read_table
from sonocadx.engine.tables.writing import write_csv

_HEADER = ("kind", "code", "source")
_PREFIXES = {"lesion": "SC", "patient": "SP"}


def default_key_path(project: Path) -> Path:
    return project.resolve().with_suffix(".key.csv")


def is_code(name: str) -> bool:
    prefix, _, number = name.partition("-")
    return prefix in _PREFIXES.values() and number.isdigit()


class Key:
    """Lesions and patients have a code for each source. Rows of any other kind note a fact about a code."""

    def __init__(self, path: Path, taken: Iterable[str]) -> None:
        self.path = path
        self.changed = False
        self._codes: dict[tuple[str, str], tuple[str, str]] = {}
        self._notes: dict[tuple[str, str], str] = {}
        if path.exists():
            table = read_table(path, _HEADER)
            for row in table.rows:
                kind, code, source = (table.required(row, column) for column in _HEADER)
                if kind in _PREFIXES:
                    self._codes[kind, source.casefold()] = code, source
                else:
                    self._notes[kind, code] = source
        self._taken = {name.upper() for name in taken} | {code for code, _ in self._codes.values()}
        self._numbers = {kind: count(1) for kind in _PREFIXES}

    def known(self, kind: str, source: str) -> str:
        return self._codes.get((kind, source.casefold()), ("", ""))[0]

    def code(self, kind: str, source: str) -> str:
        if not self.known(kind, source):
            fresh = (f"{_PREFIXES[kind]}-{number:04d}" for number in self._numbers[kind])
            self._codes[kind, source.casefold()] = (
                next(code for code in fresh if code not in self._taken),
                source,
            )
            self.changed = True
        return self.known(kind, source)

    def note(self, kind: str, code: str, source: str) -> None:
        if source and (kind, code) not in self._notes:
            self._notes[kind, code], self.changed = source, True

    def noted(self, kind: str, code: str) -> str:
        return self._notes.get((kind, code), "")

    def save(self) -> None:
        if self.changed:
            rows = [(kind, *entry) for (kind, _), entry in self._codes.items()]
            rows += [(*key, source) for key, source in self._notes.items()]
            write_csv(self.path, _HEADER, rows)
