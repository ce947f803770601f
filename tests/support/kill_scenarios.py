"""These are the steps that `kills.py` interrupts, and what it compares afterwards."""

from contextlib import closing
from functools import cached_property, partial
from pathlib import Path

import numpy as np

from sonocadx.engine.cohort import correct, regroup
from sonocadx.engine.cohort.draft import Draft
from sonocadx.engine.cohort.take_in import take_in
from sonocadx.engine.core.jobs import finish
from sonocadx.engine.importing.run import import_files
from sonocadx.engine.observer.remote.merge import merge
from sonocadx.engine.observer.remote.open_package import Package
from sonocadx.engine.observer.remote.write_package import write_package
from sonocadx.engine.observer.session import Sitting
from sonocadx.engine.outlining.editor import Annotator, Stroke
from sonocadx.engine.project.history import read_history
from sonocadx.engine.repeatability.run import study_repeatability
from sonocadx.engine.storage.observer_files import read_sessions
from sonocadx.engine.storage.project import Project
from sonocadx.engine.study.marks import Method
from sonocadx.engine.study.runs import Protocol, Settings
from sonocadx.imaging.geometry import Point
from support.shapes import CENTRE, save_scan, write
from support.small_study import make_study, response

TESTS = Path(__file__).parents[1]
LOOP = np.array([(30, 40), (30, 90), (70, 90), (70, 40)], float)


class Desk:
    """This is a copy of the study, opened, with the files that the steps need in `given`."""

    def __init__(self, folder, given):
        self.folder, self.given = folder, given
        self.project = Project(folder / "S.sonocadx")
        self.annotator, self.view = Annotator(self.project), self.project.study.views[0]

    @cached_property
    def package(self):
        return Package(next(self.folder.glob("Dee*")))

    @cached_property
    def here(self):
        return Sitting(self.project, "Ann")

    @cached_property
    def elsewhere(self):
        return Sitting(self.package, "Dee")

    def close(self):
        self.project.close()
        if "package" in vars(self):
            self.package.close()


def answer(number, where, desk):
    sitting = getattr(desk, where)
    sitting.answer(response(sitting.questions, number))


def add_images(number, desk):
    given = desk.given
    finish(import_files(desk.project, [given / f"more{number}"], given / f"more{number}.csv"))


def merge_files(number, desk):
    finish(merge(desk.project, sorted(desk.given.glob(f"answers{number}*"))))


def save_run(seed, desk):
    settings = Settings(classifiers=("lda",), protocols=(Protocol(60, 5),), seed=seed)
    finish(study_repeatability(settings, desk.project, TESTS / "reference" / "features_small.csv", n_jobs=1))


def edit(change, *arguments):
    def step(desk):
        change(draft := Draft(desk.project, "a reason"), *arguments)
        draft.save()

    return step


SCENARIOS = {
    "curating": [
        edit(correct.exclude, ["case1"]),
        edit(correct.set_value, ["case1", "case3"], "label", "benign"),
        edit(regroup.merge, ["case0", "case2"]),
        edit(Draft.undo),
    ],
    "removing an image": [
        lambda desk: desk.annotator.click(desk.view, Point(*CENTRE)),
        edit(regroup.remove_images, "case0", [1]),
    ],
    "taking in a site": [lambda desk: finish(take_in(desk.project, desk.given / "Other.sonocadx"))],
    "reading": [partial(answer, number, "here") for number in range(3)],
    "reading a package": [partial(answer, number, "elsewhere") for number in range(2)],
    "marking": [
        lambda desk: desk.annotator.click(desk.view, Point(*CENTRE)),
        lambda desk: desk.annotator.accept(desk.view),
        lambda desk: desk.annotator.flag(desk.view, True, False),
        lambda desk: desk.annotator.draw(desk.view, LOOP, Stroke.REPLACE),
    ],
    "importing": [partial(add_images, number) for number in range(2)],
    "merging": [partial(merge_files, number) for number in range(2)],
    "saving a run": [partial(save_run, seed) for seed in range(2)],
}


def prepare(template, given):
    with closing(make_study(template / "S.sonocadx", given, ("Ann", "Bo", "Cy", "Dee"))) as project:
        project.set_method(Method.HORSCH)
        finish(write_package(project, "Dee", template / "Dee"))
        for reader in ("Bo", "Cy"):
            with closing(Package(finish(write_package(project, reader, given / reader)).path)) as package:
                sitting = Sitting(package, reader)
                for number in range(2):
                    sitting.answer(response(sitting.questions, number))
                    package.write_answers(given / f"answers{number}{reader}")
    for number in range(2):
        save_scan(given / f"more{number}" / f"new{number}.png", 50 + number)
        label = ("malignant", "benign")[number]
        write(given / f"more{number}.csv", f"case,label\nnew{number},benign\ncase0,{label}")
    with closing(Project.create(given / "Other.sonocadx")) as other:
        finish(import_files(other, [given / "more0"], write(given / "other.csv", "case,label\nnew0,benign")))
        other.set_method(Method.HORSCH)
        Annotator(other).click(other.study.views[0], Point(*CENTRE))


def contents(desk, scenario):
    """Give all that is stored, without its times."""
    project = desk.project
    views, sessions = project.study.views, read_sessions(project)
    if scenario == "reading a package":
        sessions = [desk.package.schedule("Dee").current]
    marks = [
        (mark.centre, mark.checked, mark.runs.tobytes()) for mark in filter(None, map(project.mark, views))
    ]
    runs = [project.load_run(id_).iterations[0].trials["lda"].outputs.tobytes() for id_ in project.run_ids()]
    history = finish(read_history(project)).lines
    return {
        "views": [view._replace(id=None, imported=None) for view in views],
        "lesions": dict(project.study.lesions),
        "steps of undo": (len(project.study.undo), len(project.study.redo)),
        "truth": dict(project.truth),
        "marks": marks,
        "answers": {session.reader: [answer.response for answer in session.answers] for session in sessions},
        "runs": runs,
        "history": [(line.what, line.what != "analysis" and line.detail) for line in history],
        "damaged": project.damaged,
    }
