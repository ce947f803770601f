"""This module says how two states of a study differ, for the history."""

from collections.abc import Iterator, Mapping

from sonocadx.engine.core.wording import count_of
from sonocadx.engine.study.history import Event
from sonocadx.engine.study.marks import Mark
from sonocadx.engine.study.records import Study, Truth, View
from sonocadx.imaging.geometry import Point, Spacing


def mark_event(view: int, old: Mark | None, new: Mark | None) -> Event:
    if new is None:
        return Event("mark", "", f"removed; it was {_mark(old)}", view=view)
    if old is None or old.centre != new.centre:
        return Event("mark", "", f"{_mark(new)}; it was {_mark(old)}" if old else _mark(new), view=view)
    if not old.same_outline(new):
        return Event("outline", "", f"from {_outline(old)} to {_outline(new)}", view=view)
    if old.checked != new.checked:
        return Event("outline", "", "accepted" if new.checked else "no longer accepted", view=view)
    return Event("outline", "", f"measured again: {_outline(new)}", view=view)


def study_events(old: Study, new: Study) -> Iterator[Event]:
    before = old.view_by_id
    if added := [view for view in new.views if view.id not in before]:
        lesions = count_of(len({view.lesion for view in added}), "lesion")
        yield Event("import", "Study", f"{count_of(len(added), 'view')} of {lesions} added")
    for id_ in sorted(before.keys() - new.view_by_id.keys()):
        yield Event("import", "", "removed", view=id_)
    for scanner, boxes in new.boxes.items():
        for box in boxes[len(old.boxes.get(scanner, ())) :]:
            place = f"x {box.left} to {box.right}, y {box.top} to {box.bottom}"
            yield Event("blanking", scanner, f"{place} blanked in every image")
    for view in new.views:
        if (was := before.get(view.id, view)) != view:
            yield from view_events(was, view)
    for name, lesion in new.lesions.items():
        earlier = old.lesions.get(name, lesion)
        if earlier is lesion or not (views := new.views_of[name]):
            continue
        if earlier.patient != lesion.patient:
            yield Event("import", "", "its lesion was given to another patient code", view=views[0].id)
        changes = [
            change(variable, earlier.variables.get(variable), lesion.variables.get(variable))
            for variable in {**earlier.variables, **lesion.variables}
            if earlier.variables.get(variable) != lesion.variables.get(variable)
        ]
        if changes:
            yield Event("variable", "", "; ".join(changes), view=views[0].id)


def view_events(old: View, new: View) -> Iterator[Event]:
    told = {
        "lesion": ("import", "regrouped or renamed"),
        "reference": ("import", "imported mask replaced" if old.reference else "mask imported"),
        "centre": ("mark", f"imported centre from {_point(old.centre)} to {_point(new.centre)}"),
        "frame": ("frame", f"measured on frame {new.frame + 1}, not {old.frame + 1}"),
        "spacing": ("calibration", f"from {_scale(old.spacing)} to {_scale(new.spacing)}"),
        "doppler": ("flag", "colour Doppler" if new.doppler else "no colour Doppler"),
        "calipers": ("flag", "calipers" if new.calipers else "no calipers"),
        "signed_off": ("sign-off", "no identifier seen in the pixels" if new.signed_off else "withdrawn"),
    }
    for field, (what, detail) in told.items():
        if getattr(old, field) != getattr(new, field):
            yield Event(what, "", detail, view=new.id)


def truth_events(
    old: Study, old_truth: Mapping[str, Truth], new: Study, new_truth: Mapping[str, Truth]
) -> Iterator[Event]:
    """A lesion is followed by its views, since a table may rename it. A new one comes with its import."""
    for name, views in new.views_of.items():
        earlier = {old.view_by_id[view.id].lesion: view.id for view in views if view.id in old.view_by_id}
        now = new_truth.get(name, Truth())
        for was, view in {old_truth.get(lesion, Truth()): id_ for lesion, id_ in earlier.items()}.items():
            if was != now:
                pairs = zip(Truth._fields, was, now, strict=True)
                changes = [change(field, before, after) for field, before, after in pairs if before != after]
                yield Event("pathology", "", "; ".join(changes), view=view)


def change(field: str, before: object, after: object) -> str:
    return f"{field} from {value_text(before)} to {value_text(after)}"


def value_text(value: object) -> str:
    return f"{value:g}" if isinstance(value, float) else str(value or "none")


def _point(point: Point | None) -> str:
    return f"x {point.column:.1f}, y {point.row:.1f}" if point else "none"


def _scale(spacing: Spacing | None) -> str:
    return f"{spacing.width_mm:.4g} × {spacing.depth_mm:.4g} mm a pixel" if spacing else "the file's own"


def _outline(mark: Mark) -> str:
    return f"{mark.method.value} outline of {int((mark.runs[:, 2] - mark.runs[:, 1]).sum()):,} pixels"


def _mark(mark: Mark | None) -> str:
    return f"at {_point(mark.centre)}, {_outline(mark)}" if mark else "unmarked"
