"""This is a project of a few plain pictures with an observer study, and answers to give in it."""

from dataclasses import replace

from sonocadx.engine.core.jobs import finish
from sonocadx.engine.importing.burned_in_text import sign_off
from sonocadx.engine.importing.run import import_files
from sonocadx.engine.observer.design import current_plan, save_plan
from sonocadx.engine.storage.project import Project
from sonocadx.engine.study.form import LIKELIHOOD, Response
from support.shapes import save_scan, write

CASES = 4


def make_study(path, scratch, readers):
    """The lesions are `case0` and so on, the even ones benign. Each reader has one session."""
    for number in range(CASES):
        save_scan(scratch / "images" / f"case{number}.png", number)
    rows = (f"case{number},{('benign', 'malignant')[number % 2]}" for number in range(CASES))
    table = write(scratch / "cases.csv", "\n".join(["case,label", *rows]))
    project = Project.create(path)
    finish(import_files(project, [scratch / "images"], table))
    sign_off(project, project.study.views)
    plan = current_plan(project)
    save_plan(project, replace(plan, design=replace(plan.design, readers=readers, sessions=1)))
    return project


def response(questions, number):
    """Give a different one for each number."""
    given = Response(comment=f"answer {number}")
    for question in questions:
        if question == LIKELIHOOD:
            given = given.with_likelihood(number % 100)
        else:
            given = given.choose(question, question.terms[number % len(question.terms)])
    return given
