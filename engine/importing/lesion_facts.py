"""What an import knows of a lesion is merged here with what the project knew."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from sonocadx.engine.study.records import Lesion, Truth

DATA_SET = "dataset"


@dataclass
class Merger:
    """This merges facts, and keeps what the user must be told. What a person corrected is left alone."""

    changed_pathology: list[str] = field(default_factory=list)
    changed_otherwise: list[str] = field(default_factory=list)
    overruled: list[str] = field(default_factory=list)

    def truth(self, lesion: Lesion, old: Truth, new: Truth) -> Truth:
        for name in old.conflicts(new):
            before, after = (_shown(getattr(truth, name)) for truth in (old, new))
            if name in lesion.corrected:
                self.overruled.append(f"{lesion.name} ({name} {before}, not {after})")
            elif name == "pathology":
                self.changed_pathology.append(f"{lesion.name} from {before} to {after}")
            else:
                self.changed_otherwise.append(f"{lesion.name} ({name} from {before} to {after})")
        kept = {name: getattr(old, name) for name in lesion.corrected if name in Truth._fields}
        return old.updated(new)._replace(**kept)

    def variables(self, lesion: Lesion, new: Mapping[str, str]) -> Lesion:
        variables = dict(lesion.variables)
        for name, after in new.items():
            before = variables.get(name, after)
            if name not in lesion.corrected:
                variables[name] = after
            if before != after and name in lesion.corrected:
                self.overruled.append(f"{lesion.name} ({name} {before}, not {after})")
            elif before != after:
                self.changed_otherwise.append(f"{lesion.name} ({name} from {before} to {after})")
        return lesion._replace(variables=variables)


def _shown(value: object) -> str:
    return f"{value:g}" if isinstance(value, float) else str(value)
