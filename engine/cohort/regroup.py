"""These edits change which views make up a lesion, or its name. Readers' answers stay with their lesion."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

from sonocadx.engine.cohort.draft import Draft
from sonocadx.engine.core.errors import InputError
from sonocadx.engine.core.wording import count_of, listed
from sonocadx.engine.study.history import Event
from sonocadx.engine.study.records import Lesion, Pathology, View


def rename(draft: Draft, name: str, new_name: str) -> None:
    lesion = draft.lesion(name)
    name, new_name = lesion.name, _free_name(draft, new_name, lesion.name)
    if new_name == name:
        return
    study, renamed = draft.study, lesion._replace(name=new_name, listed=True)
    lesions = (renamed if other is lesion else other for other in study.lesions.values())
    draft.study = replace(
        study,
        lesions={other.name: other for other in lesions},
        views=tuple(view._replace(lesion=new_name) if view.lesion == name else view for view in study.views),
        read_under={view: new_name if held == name else held for view, held in study.read_under.items()},
    )
    if name in draft.truth:
        draft.truth[new_name] = draft.truth.pop(name)
    # The history is never rewritten, so it must not keep a name that was changed for being an identifier.
    draft.record(f"rename {name} to {new_name}", (name, new_name), draft.event("lesion", new_name, "renamed"))


def move_views(draft: Draft, name: str, numbers: Iterable[int], target_name: str) -> None:
    """Move views, counted from 1, to another lesion, with their outlines. Moving them all is a merge."""
    source, target = draft.lesion(name), draft.lesion(target_name)
    views = draft.views(name, numbers)
    if source is target:
        raise InputError(f"Those views are in {target.name} already.")
    if len(views) == len(draft.study.views_of[source.name]):
        merge(draft, [target.name, source.name])
        return
    _note_patients(draft, target, source)
    _keep_answers_behind(draft, views)
    touched = _regroup(draft, views, target)
    events = (Event("view", "", "moved here from another lesion", view=view.id) for view in views)
    left = draft.event("lesion", source.name, f"{count_of(len(views), 'view')} moved to another lesion")
    draft.record(f"move {_told(views)} of {source.name} to {target.name}", touched, left, *events)


def merge(draft: Draft, names: Sequence[str]) -> None:
    """Make one lesion of several. It has the first one's name, and its values where they differ."""
    lesions = draft.lesions(names)
    if len(lesions) < 2:
        raise InputError("Choose two or more lesions to merge.")
    kept, *others = lesions
    pathologies = {lesion.name: draft.truth_of(lesion.name).pathology for lesion in lesions}
    known = {name: label for name, label in pathologies.items() if label is not Pathology.UNKNOWN}
    if len(set(known.values())) > 1:
        differing = listed([f"{name} is {label}" for name, label in known.items()])
        raise InputError(f"Nothing was merged, because {differing}. Correct the pathology first.")
    for other in others:
        kept = _combined(draft, kept, other)
    gone = {lesion.name for lesion in others}
    read_under = {view: kept.name if held in gone else held for view, held in draft.study.read_under.items()}
    views = [view for lesion in others for view in draft.study.views_of[lesion.name]]
    draft.study = replace(draft.study, read_under=read_under)
    touched = _regroup(draft, views, kept)
    detail = f"merged with {count_of(len(others), 'other lesion')}, of {count_of(len(views), 'view')}"
    title = f"merge {count_of(len(lesions), 'lesion')} into {kept.name}"
    draft.record(title, touched | gone, draft.event("lesion", kept.name, detail))


def split(draft: Draft, name: str, numbers: Iterable[int], new_name: str) -> None:
    """Make a new lesion of some views, counted from 1. It starts with the same patient and values."""
    source, views = draft.lesion(name), draft.views(name, numbers)
    if len(views) == len(draft.study.views_of[source.name]):
        raise InputError(f"{source.name} must keep at least one of its views.")
    new = source._replace(name=_free_name(draft, new_name))
    truth = draft.truth[new.name] = draft.truth_of(source.name)
    if truth.pathology is not Pathology.UNKNOWN:
        draft.notes.append(
            f"{new.name} starts as {truth.pathology}, like {source.name}. Correct it if need be."
        )
    touched = _regroup(draft, views, new)
    events = (
        draft.event("lesion", source.name, f"{count_of(len(views), 'view')} split off"),
        draft.event("lesion", new.name, "split off from another lesion"),
    )
    draft.record(f"split {new.name} from {source.name}", touched, *events)


def remove_images(draft: Draft, name: str, numbers: Iterable[int]) -> None:
    """Delete views, counted from 1, with their pixels and outlines. A lesion goes with its last view."""
    name, views = draft.lesion(name).name, draft.views(name, numbers)
    _keep_answers_behind(draft, views)
    touched = _regroup(draft, views, None)
    fingerprints = (view.fingerprint for view in views if view.fingerprint)
    draft.study = replace(draft.study, removed=(*draft.study.removed, *fingerprints))
    detail = f"{count_of(len(views), 'image')} removed for good"
    if name in draft.study.lesions:
        event = draft.event("lesion", name, detail)
    else:
        event = Event("lesion", name, f"{detail}, and with that the lesion")
        draft.notes.append(f"{name} has no other image, so the lesion goes too.")
    draft.record(f"remove {_told(views)} of {name}", touched, event)


def allow_removed(draft: Draft) -> None:
    """Let the next import bring back the images that were removed."""
    if count := len(draft.study.removed):
        draft.study = replace(draft.study, removed=())
        detail = f"{count_of(count, 'removed image')} may be imported again"
        draft.record("allow removed images again", (), Event("import", "Study", detail))


def _free_name(draft: Draft, typed: str, own: str = "") -> str:
    name = draft.scrubber.name(typed, "A lesion's name")
    if not name:
        raise InputError("A lesion needs a name.")
    if any(other.casefold() == name.casefold() for other in draft.study.lesions if other != own):
        raise InputError(f"There is already a lesion {name}. Choose another name, or merge the two.")
    return name


def _keep_answers_behind(draft: Draft, leaving: Iterable[View]) -> None:
    staying = {view.id: view.lesion for view in leaving if view.id in draft.first_views_read}
    draft.study = replace(draft.study, read_under=staying | dict(draft.study.read_under))


def _regroup(draft: Draft, views: Sequence[View], target: Lesion | None) -> set[str]:
    """Put views last in the target, or drop them. Returns the names of the lesions that this concerns."""
    study, ids, sources = draft.study, {view.id for view in views}, {view.lesion for view in views}
    kept = [view for view in study.views if view.id not in ids]
    lesions = {**study.lesions, **{name: study.lesions[name]._replace(listed=True) for name in sources}}
    if target:
        lesions[target.name] = target._replace(listed=True)
        kept += [view._replace(lesion=target.name) for view in views]
    first_views = {view.lesion: view.id for view in reversed(kept)}
    for name in sources - first_views.keys():
        del lesions[name]
        draft.truth.pop(name, None)
    # A lesion's first view stands for that lesion in any later study, so it can stand for no other.
    firsts = set(first_views.values())
    read_under = {
        view: name for view, name in study.read_under.items() if name in lesions and view not in firsts
    }
    draft.study = replace(study, lesions=lesions, views=tuple(kept), read_under=read_under)
    released = {name for view, name in study.read_under.items() if view not in read_under}
    return sources | released | ({target.name} if target else set())


def _combined(draft: Draft, kept: Lesion, other: Lesion) -> Lesion:
    """Fill what is not known of one lesion from the other, and note what differs."""
    ours, theirs = draft.truth_of(kept.name), draft.truth_of(other.name)
    draft.truth[kept.name] = theirs.updated(ours)
    _note_patients(draft, kept, other)
    if differing := [*ours.conflicts(theirs), *_differing(kept.variables, other.variables)]:
        draft.notes.append(f"{other.name} has another {listed(differing)}. That of {kept.name} is kept.")
    if bool(kept.excluded) != bool(other.excluded):
        state = "excluded" if kept.excluded else "included"
        draft.notes.append(f"The merged lesion is {state}, as {kept.name} is and {other.name} is not.")
    return kept._replace(
        patient=kept.patient or other.patient,
        variables={**other.variables, **kept.variables},
        credit=kept.credit or other.credit,
        corrected=kept.corrected | other.corrected,
    )


def _differing(ours: Mapping[str, str], theirs: Mapping[str, str]) -> list[str]:
    return [name for name, value in theirs.items() if ours.get(name, value) != value]


def _note_patients(draft: Draft, target: Lesion, source: Lesion) -> None:
    if target.patient and source.patient and target.patient != source.patient:
        draft.notes.append(
            f"{source.name} is of patient {source.patient}, but {target.name} of {target.patient}. "
            f"The views will count as {target.patient}'s."
        )


def _told(views: Sequence[View]) -> str:
    return "a view" if len(views) == 1 else count_of(len(views), "view")
