"""This module makes a small project with several views to a lesion, for the tests of its curation."""

from dataclasses import replace

from sonocadx.engine.core.jobs import finish
from sonocadx.engine.importing.burned_in_text import sign_off
from sonocadx.engine.importing.run import import_files
from sonocadx.engine.observer.design import current_plan, save_plan
from sonocadx.engine.outlining.imported import use_imported_outlines
from sonocadx.engine.storage.project import Project
from support.readers import read
from support.shapes import save_mask, save_scan, write

LABELS = {"A": "benign", "B": "malignant", "C": "benign", "D": "benign"}


def make_curated(folder, first_seed=0):
    """A to D have two outlined views each, and an answer by Ann. The files stay in `in` and `t.csv`."""
    rows = ["case,image,label,age,patient"]
    for number, (name, label) in enumerate(LABELS.items()):
        for view in (1, 2):
            save_scan(folder / "in" / f"{name}{view}.png", first_seed + 2 * number + view)
            save_mask(folder / "in" / f"{name}{view}_mask.png")
            rows.append(f"{name},{name}{view}.png,{label},{50 + number},P{number}")
    project = Project.create(folder / "S.sonocadx")
    finish(import_files(project, [folder / "in"], write(folder / "t.csv", "\n".join(rows))))
    sign_off(project, project.study.views)
    finish(use_imported_outlines(project))
    plan = current_plan(project)
    save_plan(project, replace(plan, design=replace(plan.design, readers=("Ann",), sessions=2, gap_days=0)))
    read(project, reader="Ann")
    project.close()
    return project.path
