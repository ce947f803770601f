"""A draft gathers edits of the case table in memory, says what they would do, and saves all or none."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from functools import cached_property

from sonocadx.engine.cohort.consequences import reading_consequences, study_cases
from sonocadx.engine.cohort.edit_file import Edit, Excerpt, read_edit, remove_old_edits, write_edit
from sonocadx.engine.cohort.typed_values import Scrubber, tidy
from sonocadx.engine.core.errors import InputError
from sonocadx.engine.core.wording import some
from sonocadx.engine.storage.click_cache import forget_clicks
from sonocadx.engine.storage.feature_cache import prune_caches
from sonocadx.engine.storage.project import Project
from sonocadx.engine.study.history import Event
from sonocadx.engine.study.records import Lesion, Study, Truth, View

MOST_UNDO = 100
FOR_GOOD = (
    "The pixels are deleted from the project for good. This cannot be undone, and earlier edits can then no "
    "longer be undone either. Backups, readers' packages, saved models and exports that were made before "
    "still hold the image: delete those yourself."
)


class Draft:
    """`correct.py` and `regroup.py` edit a draft. The project changes only when that is saved."""

    def __init__(self, project: Project, reason: str = "") -> None:
        """`reason` goes into the history, and is the reason of an exclusion."""
        project.require_writable()
        with project.marking:
            self.project, self._before, self._truth_before = project, project.study, project.truth
        self.study, self.truth = self._before, dict(self._truth_before)
        self.scrubber = Scrubber(project)
        self.notes: list[str] = []
        """These say what the user should know of the edits, apart from their effect on an observer study."""
        self.reason = self.scrubbed(tidy(reason, "A reason"))
        self.events: list[Event] = []
        self._titles: list[str] = []
        self._touched: set[str] = set()
        self._stepped = False

    @property
    def title(self) -> str:
        return "; ".join(self._titles)

    @property
    def removes_images(self) -> bool:
        return len(self.study.views) < len(self._before.views)

    @cached_property
    def first_views_read(self) -> set[int]:
        """Return the ids of the views by which readers' answers are tied to a lesion."""
        return {case[0] for case in study_cases(self.project).every}

    def scrubbed(self, text: str, variable: str = "") -> str:
        kept = self.scrubber.text(text, variable)
        if kept != text:
            self.notes.append(f"What could identify a patient was taken out, which leaves '{kept}'.")
        return kept

    def lesions(self, names: Iterable[str]) -> list[Lesion]:
        """Find lesions by their names, in any letter case."""
        known, names = self.study.lesions, list(names)
        folded = {} if known.keys() >= set(names) else {name.casefold(): known[name] for name in known}
        found = {name: known.get(name) or folded.get(" ".join(name.split()).casefold()) for name in names}
        if unknown := [f"'{name}'" for name, lesion in found.items() if lesion is None]:
            raise InputError(f"{self.project.path}: there is no lesion {some(unknown)}. Nothing was changed.")
        return list({lesion.name: lesion for lesion in found.values() if lesion}.values())

    def lesion(self, name: str) -> Lesion:
        return self.lesions([name])[0]

    def views(self, name: str, numbers: Iterable[int]) -> list[View]:
        """Find views of a lesion by their numbers, counted from 1."""
        views, numbers = self.study.views_of[self.lesion(name).name], sorted(set(numbers))
        if not numbers or not 1 <= numbers[0] <= numbers[-1] <= len(views):
            raise InputError(f"Choose views of {name} by their numbers, from 1 to {len(views)}.")
        return [views[number - 1] for number in numbers]

    def truth_of(self, name: str) -> Truth:
        return self.truth.get(name, Truth())

    def event(self, what: str, lesion: str, detail: str) -> Event:
        views = self.study.views_of[lesion]
        return Event(what, "", detail, view=views[0].id) if views else Event(what, lesion, detail)

    def record(self, title: str, touched: Iterable[str], *events: Event) -> None:
        """Note an edit that was made to `study` or `truth`. One without events changed nothing."""
        if self._stepped:
            raise InputError("Undo and redo cannot be combined with another edit.")
        if events:
            self._titles.append(title)
            self._touched.update(touched)
            self.events += events

    def undo(self) -> None:
        if not self.study.undo:
            cause = " Removing an image ends the undoing of earlier edits." if self.study.removed else ""
            raise InputError(f"There is no edit to undo.{cause}")
        *earlier, id_ = self.study.undo
        edit = read_edit(self.project, id_)
        self._step("undo", edit, edit.after, edit.before)
        self.study = replace(self.study, undo=tuple(earlier), redo=(*self.study.redo, id_))

    def redo(self) -> None:
        if not self.study.redo:
            raise InputError("There is no edit to redo.")
        *later, id_ = self.study.redo
        edit = read_edit(self.project, id_)
        self._step("redo", edit, edit.before, edit.after)
        self.study = replace(self.study, undo=(*self.study.undo, id_), redo=tuple(later))

    def _step(self, verb: str, edit: Edit, expected: Excerpt, wanted: Excerpt) -> None:
        names = {*expected.lesions, *wanted.lesions}
        if self.events:
            raise InputError("Undo and redo cannot be combined with another edit.")
        if not Excerpt.of(self.study, self.truth, names).same_as(expected):
            raise InputError(f"Cannot {verb} '{edit.title}': an import has changed those lesions since.")
        self.study = _with_excerpt(self.study, names, wanted)
        self.truth = {name: self.truth[name] for name in self.truth if name not in names} | dict(wanted.truth)
        events = (event._replace(detail=f"{verb}: {event.detail}") for event in edit.events)
        self.record(f"{verb}: {edit.title}", names, *events)
        self._stepped = True

    def consequences(self) -> list[str]:
        """Say, before saving, what the edits do to the observer study and what else should be known."""
        notes = [*self.notes, *reading_consequences(self.project, self.study, self.truth, self._touched)]
        if self.removes_images:
            notes.append(FOR_GOOD)
        return list(dict.fromkeys(notes))

    def save(self) -> None:
        """Save all the edits with their history, as one step of Undo."""
        project = self.project
        if not self.events:
            return
        with project.marking:
            if project.study is not self._before:
                raise InputError("The project changed meanwhile, so nothing was saved. Make the edit again.")
            project.require_writable()
            study, events = self.study, self.events
            if self.removes_images:
                study = replace(study, undo=(), redo=())
                project.begin_removal()
            elif self._touched and not self._stepped:
                before = Excerpt.of(self._before, self._truth_before, self._touched)
                after = Excerpt.of(study, self.truth, self._touched)
                id_ = write_edit(project, Edit(self.title, events, before, after))
                study = replace(study, undo=(*study.undo, id_)[-MOST_UNDO:], redo=())
            project.commit(study, self.truth, [self._with_reason(event) for event in events])
            if self.removes_images:
                project.complete_removal()
                prune_caches(project)
                forget_clicks(project)
            remove_old_edits(project)

    def _with_reason(self, event: Event) -> Event:
        if not self.reason or event.detail.endswith(self.reason):
            return event
        return event._replace(detail=f"{event.detail}. Reason: {self.reason}")


def next_steps(project: Project) -> Mapping[str, str]:
    """Return the titles of the edits that `undo` and `redo` would take, for those that have one."""
    titles = {}
    for verb, ids in (("undo", project.study.undo), ("redo", project.study.redo)):
        try:
            if ids:
                titles[verb] = read_edit(project, ids[-1]).title
        except InputError:
            continue
    return titles


def _with_excerpt(study: Study, names: set[str], excerpt: Excerpt) -> Study:
    """Put the excerpt's lesions and views in the place of those with these names."""
    lesions = [lesion for lesion in study.lesions.values() if lesion.name not in names]
    for name, place in excerpt.lesion_places.items():
        lesions.insert(place, excerpt.lesions[name])
    lesion_of = {id_: name for name, ids in excerpt.views.items() for id_ in ids}
    views = [view for view in study.views if view.lesion not in names]
    for id_, place in excerpt.view_places.items():
        view = study.view_by_id[id_]
        views.insert(place, view if view.lesion == lesion_of[id_] else view._replace(lesion=lesion_of[id_]))
    others = {view: name for view, name in study.read_under.items() if name not in names}
    return replace(
        study,
        lesions={lesion.name: lesion for lesion in lesions},
        views=tuple(views),
        read_under=others | dict(excerpt.read_under),
    )
