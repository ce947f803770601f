"""Times an observer study of 12,500 lesions and 28,500 views: saving an answer, the board and the design.

python benchmarks/reading.py [FOLDER]      the folder should be on the disk of interest
"""

import statistics
import sys
import tempfile
import time
from contextlib import closing, contextmanager
from dataclasses import replace
from datetime import timedelta
from pathlib import Path

import numpy as np

from sonocadx.engine.observer import schedule
from sonocadx.engine.observer.design import Plan, current_plan, save_plan
from sonocadx.engine.observer.progress import read_board
from sonocadx.engine.observer.session import Sitting
from sonocadx.engine.storage.observer_files import read_protocol, write_session
from sonocadx.engine.storage.project import Project
from sonocadx.engine.study.form import Response
from sonocadx.engine.study.observer import Aid, ComputerOutput, Design, Extra
from sonocadx.engine.study.records import Lesion, Stamp, Study, View
from sonocadx.engine.study.sessions import Answer
from sonocadx.engine.tables.lexicons import load_lexicon
from sonocadx.imaging.geometry import Point
from sonocadx.imaging.scan import Scan

LESIONS, VIEWS, TIMED = 12_500, 28_500, 30
random = np.random.default_rng(0)


@contextmanager
def timed(title):
    wall, cpu = time.perf_counter(), time.process_time()
    yield
    print(f"{title:<44}{time.perf_counter() - wall:7.2f} s  ({time.process_time() - cpu:.2f} s of CPU)")


def responses(questions, count):
    picks = random.integers(0, 60, (count, len(questions))).tolist()
    for row, (y, x) in zip(picks, random.uniform(0, 100, (count, 2)).tolist(), strict=True):
        terms = zip(questions, row, strict=True)
        chosen = {q.name: frozenset([q.terms[at % len(q.terms)].name]) for q, at in terms if q.terms}
        response = Response(chosen).with_likelihood(row[0])
        yield response.with_click(0, Point(y, x)) if len(questions) > 2 else response


def fill(project):
    """Ann is near the end of her third session, and Bo of his aided one. Every question is asked."""
    project.add_frame("one", 0, Scan.whole(random.integers(0, 255, (448, 384), np.uint8)))
    names, stamp = [f"L{number}" for number in range(LESIONS)], Stamp.now()
    views = [View(n, names[n % LESIONS], "one", "", Point(50, 50), None, True, stamp) for n in range(VIEWS)]
    project.commit(Study({name: Lesion(name, "", True) for name in names}, tuple(views), VIEWS), {})
    outputs = {(n,): ComputerOutput(p, p / 2, (1 + p) / 2) for n, p in enumerate(random.random(LESIONS))}
    aided = {"aided_sessions": 1, "aid": Aid("Random", 0.3, outputs), "aided_only": ("Bo",)}
    asked = tuple(extra for extra in Extra if extra is not Extra.SIZE)
    design = Design(load_lexicon("birads4"), ("Ann", "Bo"), extras=asked, gap_days=1, **aided)
    save_plan(project, Plan(design, names))
    protocol, then = read_protocol(project), schedule.now() - timedelta(days=30)
    for reader, name in (("Ann", "1"), ("Ann", "2"), ("Ann", "3"), ("Bo", "aided-1")):
        session = schedule.new_session(protocol, reader, name)
        count = LESIONS if name in "12" else LESIONS - TIMED
        stages = [session.questions, *[session.aided_questions] * session.aided]
        answers = tuple(
            Answer(
                place, response, then + timedelta(seconds=20 * place), place % 977 / 50, False, bool(stage)
            )
            for place, pair in enumerate(zip(*(responses(asked, count) for asked in stages), strict=True))
            for stage, response in enumerate(pair)
        )
        finished = then if count == LESIONS else None
        write_session(project, replace(session, answers=answers, place=count, finished=finished))


def time_answers(project, reader):
    with timed(f"{reader} sits down"):
        sitting = Sitting(project, reader)
    wall, cpu = [], []
    for _ in range(TIMED):
        (response,) = responses(sitting.aided_questions if sitting.step().reveal else sitting.questions, 1)
        start = time.perf_counter(), time.process_time()
        sitting.answer(response)
        wall.append(1000 * (time.perf_counter() - start[0]))
        cpu.append(1000 * (time.process_time() - start[1]))
    print(
        f"{sitting.title + ': an answer is saved in':<44}{statistics.median(wall):7.0f} ms "
        f"(at most {max(wall):.0f}; {statistics.median(cpu):.0f} ms of CPU)"
    )


def main(folder):
    with closing(Project.create(path := Path(folder, "Large.sonocadx"))) as project:
        fill(project)
    with closing(Project(path)) as project:
        for title in ("the board, first time", "the board again"):
            with timed(title):
                read_board(project)
        with timed("the design is loaded"):
            plan = current_plan(project)
        with timed("an amendment is saved"):
            save_plan(project, replace(plan, design=replace(plan.design, gap_days=2)), reason="To time it")
        for reader in ("Ann", "Bo"):
            time_answers(project, reader)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory(dir=sys.argv[1] if sys.argv[1:] else None) as temporary:
        main(temporary)
