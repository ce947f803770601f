"""What an import knows of a lesion is merged here with what the project knew."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from sonocadx.engine.study.changes import value_text
from sonocadx.engine.study.records import Lesion, Truth

DATA_SET = "dataset"


@dataclass
class Merger:
    """This merges facts, and keeps what the user must be told. `keep_corrections` follows it."""

    changed_pathology: list[str] = field(default_factory=list)
    changed_otherwise: list[str] = field(default_factory=list)

    def truth(self, lesion: Lesion, old: Truth, new: Truth) -> Truth:
        for name in old.conflicts(new):
            self._note(lesion, name, value_text(getattr(old, name)), value_text(getattr(new, name)))
        return old.updated(new)

    def variables(self, lesion: Lesion, new: Mapping[str, str]) -> Lesion:
        for name, value in new.items():
            if lesion.variables.get(name, value) != value:
                self._note(lesion, name, lesion.variables[name], value)
        return lesion._replace(variables={**lesion.variables, **new})

    def _note(self, lesion: Lesion, name: str, before: str, after: str) -> None:
        if name in lesion.corrected:
            return
        if name == "pathology":
            self.changed_pathology.append(f"{lesion.name} from {before} to {after}")
        else:
            self.changed_otherwise.append(f"{lesion.name} ({name} from {before} to {after})")
