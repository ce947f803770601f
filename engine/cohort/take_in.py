"""One project takes in another as a site, with its images, marks and readings: wholly, or not at all."""

from collections import Counter
from collections.abc import Iterator, Mapping
from contextlib import closing
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import NamedTuple

from sonocadx.engine.cohort.confounding import confounding_warnings
from sonocadx.engine.cohort.selection import select
from sonocadx.engine.cohort.typed_values import LONGEST_NAME, tidy
from sonocadx.engine.cohort.variables import SITE
from sonocadx.engine.core.errors import InputError
from sonocadx.engine.core.jobs import Job, Progress, in_parallel
from sonocadx.engine.core.wording import count_notes, count_of, some
from sonocadx.engine.importing.burned_in_text import store_blanked
from sonocadx.engine.storage.image_file import image_name
from sonocadx.engine.storage.observer_files import read_protocol, read_sessions, write_session
from sonocadx.engine.storage.project import Project
from sonocadx.engine.study.history import Event
from sonocadx.engine.study.records import Lesion, Pathology, Study, View
from sonocadx.engine.study.roles import Role, role_of
from sonocadx.engine.study.sessions import TEACHING, ReadingSession


class TakenIn(NamedTuple):
    site: str
    lesions: int
    views: int
    marks: int
    answers: int
    notes: list[str]

    def __str__(self) -> str:
        return (
            f"Took in {count_of(self.lesions, 'lesion')} as the site {self.site}, with "
            f"{count_of(self.views, 'view')}, {count_of(self.marks, 'outline')} and "
            f"{count_of(self.answers, 'answer')}."
        )


def take_in(project: Project, path: Path, site: str = "", own_site: str = "") -> Job[TakenIn]:
    """Copy in the project at `path`, which is not changed. `site` defaults to its own site, or else its name.

    `own_site` is given to the lesions that are here already and have none.
    """
    project.require_writable()
    if path.resolve() == project.path.resolve():
        raise InputError(f"{path}: a project cannot take itself in.")
    yield Progress("Opening the other project", 0, 0)
    with closing(Project(path)) as other:
        sessions = read_sessions(other)
        for name in other.damaged:
            other.require_whole(name)
        joining = _Joining(project, other, tidy(site, "A site", LONGEST_NAME))
        if not joining.names:
            raise InputError(
                " ".join([f"{path}: it has no lesion that is not here already.", *joining.notes])
            )
        # Until the last step names them, what is written is a leftover that the next opening clears away.
        project.begin_removal()
        try:
            with closing(in_parallel(partial(_copy_pixels, project, other), joining.views)) as copies:
                images = []
                for image in copies:
                    images.append(image)
                    yield Progress("Copying the images", len(images), len(joining.views))
            with project.marking:
                return joining.commit(images, sessions, tidy(own_site, "A site", LONGEST_NAME))
        finally:
            project.complete_removal()


def _copy_pixels(project: Project, other: Project, view: View) -> str:
    """Copy a view's frames and mask, blanked where this project blanks that scanner. Returns their name."""
    blanked = other.study.boxes.get(view.scanner, ())
    boxes = [box for box in project.study.boxes.get(view.scanner, ()) if box not in blanked]
    name = image_name(view.image, boxes) if boxes else view.image
    frames = (other.frame(view._replace(spacing=None), index) for index in range(view.frames))
    store_blanked(project, name, frames, boxes)
    if (mask := other.reference(view._replace(frame=view.reference_frame))) is not None:
        project.add_mask(mask)
    return name


class _Joining:
    def __init__(self, project: Project, other: Project, site: str) -> None:
        self._project, self._other, self._before = project, other, project.study
        self._first_id = project.study.next_view_id
        self.notes: list[str] = []
        sites = {lesion.variables.get(SITE, "") for lesion in other.study.lesions.values()} - {""}
        self._keeps_sites = len(sites) > 1
        if self._keeps_sites:
            self.notes.append(f"Its lesions keep their own sites: {some(sorted(sites))}.")
        self._site = site or (sites.pop() if len(sites) == 1 else other.path.resolve().stem)
        self.names = self._new_names(list(self._not_here()))
        """Each lesion that comes in gets this name here."""
        self.views = [view for view in other.study.views if view.lesion in self.names]

    def _not_here(self) -> Iterator[str]:
        here = {view.fingerprint: view.lesion for view in self._before.views if view.fingerprint}
        removed, twice, opposite, gone = set(self._before.removed), [], [], []
        for name, views in self._other.study.views_of.items():
            if same := next((here[view.fingerprint] for view in views if view.fingerprint in here), None):
                twice.append(name)
                labels = {self._other.truth_of(name).pathology, self._project.truth_of(same).pathology}
                if labels == {Pathology.BENIGN, Pathology.MALIGNANT}:
                    opposite.append(f"{name} there and {same} here")
            elif any(view.fingerprint in removed for view in views):
                gone.append(name)
            else:
                yield name
        lists = {
            "The same picture has the opposite pathology in": opposite,
            "Left out, as a picture of theirs is here already": twice,
            "Left out, as a picture of theirs was removed here": gone,
        }
        self.notes += [f"{title}: {some(names)}." for title, names in lists.items() if names]

    def _new_names(self, names: list[str]) -> dict[str, str]:
        taken, prefix = {name.casefold() for name in self._before.lesions}, ""
        while any((prefix + name).casefold() in taken for name in names):
            prefix += f"{self._site}-"
        if prefix:
            self.notes.append(f"Some names are in use here, so its lesions' names now begin with '{prefix}'.")
        return {name: prefix + name for name in names}

    def commit(self, images: list[str], sessions: list[ReadingSession], own_site: str) -> TakenIn:
        project, other, first_id = self._project, self._other, self._first_id
        if project.study.next_view_id != first_id:
            raise InputError("The project changed meanwhile, so nothing was taken in. Try again.")
        reserved = replace(project.study, next_view_id=first_id + other.study.next_view_id)
        project.save_study(reserved)  # Or, after a crash, a later import would find these marks on its views.
        marks = {first_id + view.id: mark for view in self.views if (mark := other.mark(view))}
        project.add_marks(marks)
        readings = list(self._readings(sessions))
        answers = sum(len(session.answers) for session in readings)
        for session in readings:
            write_session(project, session)
        taken = TakenIn(self._site, len(self.names), len(self.views), len(marks), answers, self.notes)
        truth = {new: other.truth_of(name) for name, new in self.names.items()}
        events = [Event("import", "Study", str(taken))]
        if own_site:
            events.append(Event("import", "Study", f"the earlier lesions without a site got {own_site}"))
        project.commit(self._joined(reserved, images, own_site), {**project.truth, **truth}, events)
        without = sum(SITE not in lesion.variables for lesion in project.study.lesions.values())
        self.notes += count_notes({"Lesions of this project that have no site yet": without})
        self.notes += confounding_warnings(project, select(project).lesions)
        self.notes.append("Its key to the study codes, its history and its results stay with that project.")
        return taken

    def _joined(self, ours: Study, images: list[str], own_site: str) -> Study:
        theirs, first_id = self._other.study, self._first_id
        lesions = dict(ours.lesions)
        for name, lesion in ours.lesions.items():
            if own_site and SITE not in lesion.variables:
                lesions[name] = lesion._replace(variables={**lesion.variables, SITE: own_site})
        sole_credits = theirs.credits_of(name for name in self.names if not theirs.lesions[name].credit)
        for name, new in self.names.items():
            lesion = self._lesion(theirs.lesions[name], new)
            if len(sole_credits) == 1:  # A project of format 2 knows only its credit as a whole.
                lesion = lesion._replace(credit=lesion.credit or sole_credits[0])
            lesions[new] = lesion
        views = (
            view._replace(id=first_id + view.id, lesion=self.names[view.lesion], image=image)
            for view, image in zip(self.views, images, strict=True)
        )
        scanners = {view.scanner for view in ours.views}
        read_under = {first_id + view: self.names.get(name, "") for view, name in theirs.read_under.items()}
        return replace(
            ours,
            lesions=lesions,
            views=(*ours.views, *views),
            credits=tuple(dict.fromkeys([*ours.credits, *theirs.credits_of(self.names)])),
            boxes={name: boxes for name, boxes in theirs.boxes.items() if name not in scanners}
            | dict(ours.boxes),
            removed=(*ours.removed, *theirs.removed),
            read_under={**ours.read_under, **{view: name for view, name in read_under.items() if name}},
        )

    def _lesion(self, lesion: Lesion, name: str) -> Lesion:
        """Every project counts its patients from 1, so a code alone would join strangers."""
        site = lesion.variables.get(SITE, self._site) if self._keeps_sites else self._site
        return lesion._replace(
            name=name,
            patient=lesion.patient and f"{self._site}-{lesion.patient}",
            listed=True,
            variables={**lesion.variables, SITE: site},
        )

    def _readings(self, sessions: list[ReadingSession]) -> Iterator[ReadingSession]:
        """They were not read under this project's protocol, so they count as imported readings."""
        protocol, lesion_of = read_protocol(self._other), self._other.study.lesion_of_case
        in_study = {case[0] for case in protocol.design.cases} if protocol else set()
        readers = self._reader_names(sessions)
        passed_over: Counter[str] = Counter()
        for session in sessions:
            if session.aided or (session.name == TEACHING and not session.imported):
                passed_over["Teaching and aided sessions, which stay with that project"] += 1
            elif role_of(session.reader, session.name) is not Role.READER:
                passed_over["Consensus and computer's readings, which stay with that project"] += 1
            else:
                given = {session.cases[place]: answer for place, answer in session.latest.items()}
                cases = [case for case in given if lesion_of.get(case[0]) in self.names]
                cases = [case for case in cases if session.imported or case[0] in in_study]
                if cases:
                    yield ReadingSession(
                        reader=readers[session.reader, session.imported],
                        name=session.name,
                        lexicon=session.lexicon,
                        extras=session.extras,
                        cases=tuple(tuple(self._first_id + view for view in case) for case in cases),
                        answers=tuple(given[case]._replace(place=place) for place, case in enumerate(cases)),
                        imported=True,
                    )
        self.notes += count_notes(passed_over)

    def _reader_names(self, sessions: list[ReadingSession]) -> Mapping[tuple[str, bool], str]:
        """A reader there need not be the person of the same name here."""
        protocol, here = read_protocol(self._project), self._project.study.lesion_of_case
        taken, names = set(protocol.design.readers if protocol else ()), {}
        # What an interrupted attempt left is about no lesion, and is replaced.
        for session in read_sessions(self._project):
            if any(case[0] in here for case in session.cases):
                taken.add(session.reader)
        for reader, imported in sorted({(session.reader, session.imported) for session in sessions}):
            name = reader
            while name in taken:
                name += f" ({self._site})"
            taken.add(name)
            names[reader, imported] = name
        return names
