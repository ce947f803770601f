"""This makes a small study with telltale names, and reads it."""

from contextlib import closing
from dataclasses import replace

from sonocadx.engine.core.jobs import finish
from sonocadx.engine.importing.burned_in_text import sign_off
from sonocadx.engine.importing.run import import_files
from sonocadx.engine.observer.design import Plan, current_plan, save_plan
from sonocadx.engine.observer.session import Sitting
from sonocadx.engine.storage.project import Project
from sonocadx.engine.study.blind import BlindCase
from sonocadx.engine.study.form import CLICK, LIKELIHOOD, SIZE, Caliper, Response
from sonocadx.engine.study.observer import Aid, ComputerOutput, Design
from sonocadx.engine.tables.lexicons import load_lexicon
from sonocadx.imaging.geometry import Point
from support.shapes import save_mask, save_scan, write

NAMES = [f"zebra{number}" for number in range(5)]
HISTOLOGY = "papilloma", "fibroadenoma", "carcinoma", "lipoma", "sarcoma"
OUTPUTS = {(view,): ComputerOutput(0.1234 + view / 10, 0.0567, 0.9876) for view in range(5)}
CALIPER = Caliper(0, 0, Point(50, 45), Point(50, 95), 10.0)
AID = Aid("Model tapir", 0.25, OUTPUTS)


def make_study(folder):
    """Lesion n has view n, with the pixels of `shapes.pixels(n)`. Lesions 2 and 4 are malignant."""
    rows = ["case,label,age,histology,patient"]
    for number, name in enumerate(NAMES):
        save_scan(folder / "in" / f"{name}.png", number)
        save_mask(folder / "in" / f"{name}_mask.png")
        label = "malignant" if number in (2, 4) else "benign"
        rows.append(f"{name},{label},{71.625 + number},{HISTOLOGY[number]},okapi{number}")
    with closing(Project.create(folder / "Tumours.sonocadx")) as project:
        finish(import_files(project, [folder / "in"], write(folder / "t.csv", "\n".join(rows))))
        sign_off(project, project.study.views, "Dr Heron")
        return project.path


def design(project, teaching=(), **fields):
    fields = {"readers": ("Ann", "Bartholomew"), "sessions": 2, "gap_days": 0} | fields
    plan = Plan(Design(load_lexicon("birads4"), **fields), NAMES, {name: {} for name in teaching})
    return save_plan(project, plan, "Dr Heron")


def amend(project, lesions=None, **fields):
    plan = current_plan(project)
    plan = replace(plan, design=replace(plan.design, **fields), lesions=lesions or plan.lesions)
    return save_plan(project, plan, "Dr Heron", "Because of walrus")


def filled(questions, term=0, likelihood=30, comment=""):
    response = Response({q.name: frozenset([q.terms[term].name]) for q in questions if q.terms}, {}, comment)
    response = response.with_click(0, Point(40.5, 60)) if CLICK in questions else response
    response = response.with_calipers([CALIPER], True) if SIZE in questions else response
    return response.with_likelihood(likelihood) if LIKELIHOOD in questions else response


def read(source, answers=None, reader="Ann", term=0, comment=""):
    """Give that many answers or, with None, the rest of the session, which is then locked."""
    sitting, done = Sitting(source, reader), 0
    while done != answers and isinstance(case := sitting.step(), BlindCase):
        asked = sitting.aided_questions if case.reveal else sitting.questions
        sitting.answer(filled(asked, term, 60 if case.reveal else 30, comment))
        done += 1
    if answers is None:
        sitting.finish()
    return sitting


def flip_a_bit(path, at=-100):
    content = bytearray(path.read_bytes())
    content[at] ^= 1
    path.write_bytes(content)
