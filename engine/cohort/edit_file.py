"""This keeps each edit of the case table in `edits/<id>.h5`, so that it can be undone on a later day too."""

import json
from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from sonocadx.engine.core.errors import DamagedError, InputError
from sonocadx.engine.storage.hdf5 import read_tree, write_tree
from sonocadx.engine.storage.project import Project
from sonocadx.engine.study.history import Event
from sonocadx.engine.study.records import Lesion, Pathology, Study, Truth, result_id


class Excerpt(NamedTuple):
    """This is all that an edit can change of some lesions."""

    lesions: Mapping[str, Lesion]
    truth: Mapping[str, Truth]
    views: Mapping[str, list[int]]
    """These are the ids of each lesion's views, in order."""
    read_under: Mapping[int, str]
    lesion_places: Mapping[str, int]
    """A bootstrap's draws depend on these places in the study."""
    view_places: Mapping[int, int]

    @classmethod
    def of(cls, study: Study, truth: Mapping[str, Truth], names: Collection[str]) -> "Excerpt":
        places = {name: place for place, name in enumerate(study.lesions) if name in names}
        return cls(
            lesions={name: study.lesions[name] for name in places},
            truth={name: truth.get(name, Truth()) for name in places},
            views={name: [view.id for view in study.views_of[name]] for name in places},
            read_under={view: name for view, name in study.read_under.items() if name in names},
            lesion_places=places,
            view_places={view.id: place for place, view in enumerate(study.views) if view.lesion in names},
        )

    def same_as(self, other: "Excerpt") -> bool:
        """Compare all but the places, which an import of other lesions may shift."""
        unplaced: dict[str, Any] = {"lesion_places": {}, "view_places": {}}
        return self._replace(**unplaced) == other._replace(**unplaced)


class Edit(NamedTuple):
    title: str
    events: Sequence[Event]
    before: Excerpt
    after: Excerpt


def write_edit(project: Project, edit: Edit) -> str:
    """Store an edit, and return its id. It counts only once `study.h5` names it."""
    id_ = result_id("edit")
    fields = edit._replace(before=_plain(edit.before), after=_plain(edit.after))._asdict()
    write_tree(_path(project, id_), {name: [json.dumps(value)] for name, value in fields.items()}, True)
    return id_


def read_edit(project: Project, id_: str) -> Edit:
    try:
        fields = {name: json.loads(text) for name, (text,) in read_tree(_path(project, id_)).items()}
    except (FileNotFoundError, DamagedError):
        raise InputError(
            f"{_path(project, id_)}: the record of that edit is lost, so change it back by hand."
        ) from None
    events = [Event(*event) for event in fields["events"]]
    return Edit(fields["title"], events, _excerpt(fields["before"]), _excerpt(fields["after"]))


def remove_old_edits(project: Project) -> None:
    """Delete the records that can no longer be undone or redone."""
    kept = {*project.study.undo, *project.study.redo}
    for file in list(project.path.glob("edits/*.h5")):
        if file.stem not in kept:
            with suppress(OSError):
                file.unlink()


def _path(project: Project, id_: str) -> Path:
    return project.path / "edits" / f"{Path(id_).name}.h5"


def _plain(excerpt: Excerpt) -> Any:
    lesions = [
        lesion._asdict() | {"variables": dict(lesion.variables), "corrected": sorted(lesion.corrected)}
        for lesion in excerpt.lesions.values()
    ]
    return excerpt._asdict() | {"lesions": lesions}


def _excerpt(fields: Mapping[str, Any]) -> Excerpt:
    lesions = (Lesion(**entry | {"corrected": frozenset(entry["corrected"])}) for entry in fields["lesions"])
    return Excerpt(
        lesions={lesion.name: lesion for lesion in lesions},
        truth={name: Truth(Pathology(label), *rest) for name, (label, *rest) in fields["truth"].items()},
        views=fields["views"],
        read_under={int(view): name for view, name in fields["read_under"].items()},
        lesion_places=fields["lesion_places"],
        view_places={int(view): place for view, place in fields["view_places"].items()},
    )
