"""Times the window on 12,500 lesions, 28,500 marked views, 75,000 answers and 100,000 entries of history.

The views share the pictures and outlines of a few simulated scans, so the project is quick to build.
Each time is given by the clock and as the processor's, which a busy machine does not stretch.
"""

import argparse
import multiprocessing
import os
import statistics
import sys
import tempfile
import time
from contextlib import closing, contextmanager
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from functools import partial
from itertools import pairwise
from pathlib import Path

LESIONS, VIEWS, ENTRIES, READERS, SESSIONS = 12_500, 28_500, 100_000, ("Ann", "Bo"), 3
LEFT_TO_READ = 200


def response(questions, number):
    """Give a whole answer, a different one for each number."""
    from sonocadx.engine.study.form import Response

    given = Response()
    for question in questions:
        given = given.choose(question, question.terms[number % len(question.terms)])
    return given


def build(path):
    from sonocadx.engine.core.jobs import finish
    from sonocadx.engine.observer.design import current_plan, save_plan
    from sonocadx.engine.observer.schedule import new_session
    from sonocadx.engine.outlining.outline import outline_pending
    from sonocadx.engine.project.demo import write_demo
    from sonocadx.engine.storage.observer_files import read_protocol, write_session
    from sonocadx.engine.storage.project import Project
    from sonocadx.engine.study.records import Lesion, Study
    from sonocadx.engine.study.sessions import Answer

    finish(write_demo(seed := path.with_name("Seed.sonocadx"), lesions=6))
    with closing(Project(seed)) as few, closing(Project.create(path)) as project:
        finish(outline_pending(few))
        (seed / "images").rename(path / "images")
        models = [few.study.views[id_ % len(few.study.views)] for id_ in range(VIEWS)]
        names = [f"simulated-{id_ * LESIONS // VIEWS:05d}" for id_ in range(VIEWS)]
        views = tuple(model._replace(id=id_, lesion=names[id_]) for id_, model in enumerate(models))
        truth = {name: few.truth_of(model.lesion) for name, model in zip(names, models, strict=True)}
        lesions = {name: Lesion(name, name, True, {"site": "ABC"[int(name[-5:]) % 3]}) for name in names}
        project.commit(Study(lesions, views, VIEWS), truth)
        for done in range(0, ENTRIES, VIEWS):
            marked = zip(views[: ENTRIES - done], models, strict=False)
            project.save_marks({view: replace(few.mark(model)) for view, model in marked})
        plan = current_plan(project)
        save_plan(project, replace(plan, design=replace(plan.design, readers=READERS, sessions=SESSIONS)))
        for reader in READERS:
            for number in range(1, SESSIONS + 1):
                session = new_session(read_protocol(project), reader, str(number))
                then = datetime.now(UTC) - timedelta(days=400 - 100 * number)
                count = LESIONS - LEFT_TO_READ if number == SESSIONS else LESIONS
                given = [response(session.questions, kind) for kind in range(60)]
                answers = tuple(Answer(place, given[place % 60], then, 20) for place in range(count))
                finished = then if count == LESIONS else None
                write_session(project, replace(session, answers=answers, place=count, finished=finished))


class Times(list):
    @contextmanager
    def taken(self):
        start = time.perf_counter(), time.process_time()
        yield
        self.append((time.perf_counter() - start[0], time.process_time() - start[1]))

    def __str__(self):
        clock, processor = ([1000 * seconds for seconds in column] for column in zip(*self, strict=True))
        most = f", most {max(clock):.0f} ms" if len(self) > 1 else ""
        return f"{statistics.median(clock):.0f} ms{most} (processor {statistics.median(processor):.0f} ms)"


def report(title, *actions):
    """The median, if there are several."""
    times = Times()
    for action in actions:
        with times.taken():
            action()
    print(f"{title}: {times}", flush=True)


def measure_case_table(workspace, wait, scroll, stalls):
    from PySide6.QtCore import Qt
    from PySide6.QtWidgets import QDialog

    def step(title, action):
        stalls.clear()
        start = time.perf_counter()
        report(title, lambda: (action(), stalls.append(time.perf_counter() - start), wait()))
        print(f"  longest stall: {1000 * max(stalls):.0f} ms")

    def confirm_twice(reason):
        """The first press brings up what the edit does to the observer study."""
        dialog = [dialog for dialog in tab.findChildren(QDialog) if dialog.isVisible()][-1]
        dialog.fields["Reason"].setText(reason)
        step("preview an exclusion", dialog.accept)
        step("save it, and show the table again", dialog.accept)

    step("show the case table", lambda: workspace.show_page("cases"))
    tab = workspace.page("cases").lesions
    table, header = tab.table, tab.table.view.horizontalHeader()
    scroll("scroll the case table by a screen", table.view)
    step("sort it", lambda: header.setSortIndicator(0, Qt.SortOrder.DescendingOrder))
    step("search it", lambda: table.search.setText("malignant"))
    step("filter it", lambda: (table.typed.setText("site=A and size>=5"), table.typed.editingFinished.emit()))
    step("clear both", lambda: (table.search.clear(), table.typed.clear()))
    step("select every lesion", table.view.selectAll)
    scroll("scroll with every lesion selected", table.view)
    table.view.selectRow(5)
    tab.exclude.click()
    wait()
    confirm_twice(f"reason {time.time() % 1000:.0f}")


def measure(path):
    import resource

    from PySide6.QtCore import QEventLoop, QTimer

    from sonocadx.gui.shell.preflight import start_qt

    application = start_qt()
    from sonocadx.engine.observer.session import Sitting
    from sonocadx.gui.core.collector import Collector
    from sonocadx.gui.core.turns import drawing
    from sonocadx.gui.pages import PAGES
    from sonocadx.gui.shell.app import open_window

    window, stalls = open_window(application), []
    collector = Collector(window.is_busy)

    def wait(until=lambda: window.workspace and not window.workspace.session.lane.waiting):
        ticks, loop, timer = [time.perf_counter()], QEventLoop(), QTimer()
        timer.timeout.connect(lambda: (ticks.append(time.perf_counter()), until() and loop.quit()))
        timer.start(5)
        loop.exec()
        timer.stop()
        stalls.append(max(b - a for a, b in pairwise(ticks)))

    def scroll(title, view):
        bar = view.verticalScrollBar()
        places = range(0, bar.maximum(), bar.maximum() // 30)
        report(title, *(lambda at=at: (bar.setValue(at), view.viewport().repaint()) for at in places))

    window.prepare()
    wait(window.kernels.ready.is_set)
    report("open", lambda: (window.open_project(path), wait(lambda: window.workspace)))
    workspace = window.workspace
    project, annotator = workspace.session.project, workspace.session.annotator
    report("fill in the Overview page", wait)
    measure_case_table(workspace, wait, scroll, stalls)
    report("show the Annotate page", lambda: (workspace.show_page("annotate"), wait()))
    lesions = workspace.page("annotate").lesions
    scroll("scroll the lesions by a screen", lesions.view)
    report(
        "search the lesions", *(lambda text=text: lesions.search.setText(text) for text in ("1", "12", ""))
    )
    views = project.study.views[::1000]
    report("save a mark", *(lambda v=v: project.save_marks({v: replace(project.mark(v))}) for v in views))
    report("save a view's flag", *(lambda v=v: annotator.flag(v, not v.doppler, False) for v in views[:8]))
    report("redraw after an edit", *[workspace.session.marks_changed.emit] * 10)
    wait()
    sittings = []
    report("begin a sitting", lambda: sittings.append(Sitting(project, READERS[0])))
    answers = [response(sittings[0].questions, number) for number in range(20)]
    report("save an answer", *(partial(sittings[0].answer, given) for given in answers))
    report("read the history", lambda: (workspace.show_page("history"), wait()))
    history = workspace.page("history")
    scroll("scroll the history by a screen", history.view)
    report(
        "search the history", *(lambda text=text: history.search.setText(text) for text in ("a", "77", ""))
    )
    for name, page in PAGES.items():
        stalls.clear()
        QTimer.singleShot(0, partial(workspace.go_to, name))
        wait(
            lambda name=name: workspace.current == name and not (drawing() or workspace.session.lane.waiting)
        )
        window.jobs.cancel()
        wait(lambda: not window.jobs.running)
        print(f"longest stall on the {page.title} page: {1000 * max(stalls):.0f} ms")
    scale = 1 if sys.platform == "darwin" else 1024
    print(f"peak memory: {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * scale / 1e6:.0f} MB")
    window.close()
    collector.timer.stop()


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--keep", type=Path, metavar="DIR", help="build the project here, or use it again")
    keep = parser.parse_args().keep
    with tempfile.TemporaryDirectory() as home:
        os.environ.update(XDG_CONFIG_HOME=home, XDG_DATA_HOME=home)
        os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
        if not (large := (keep or Path(home)) / "Large.sonocadx").exists():
            (builder := multiprocessing.get_context("spawn").Process(target=build, args=[large])).start()
            builder.join()
        measure(large)
