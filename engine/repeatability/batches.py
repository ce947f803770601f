"""These are the passes over a run's iterations, from wherever they stand.

The first fits and tests. A run too large to keep its outputs keeps their moments and its weights instead, and
a second pass scores the test sets again to count them against the thresholds, which only then are known.
"""

from collections.abc import Callable, Generator, Iterable, Mapping, Sequence
from contextlib import closing, nullcontext
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from sonocadx.engine.classifiers.width import is_wide
from sonocadx.engine.core.arrays import Floats
from sonocadx.engine.core.blas import one_blas_thread
from sonocadx.engine.core.jobs import Job, Progress, in_parallel
from sonocadx.engine.repeatability.bootstrap import Bootstrap, Estimators, Task, Tested
from sonocadx.engine.repeatability.checks import check_weights
from sonocadx.engine.repeatability.results import summarise
from sonocadx.engine.stats.repeatability import case_bins, case_moments
from sonocadx.engine.stats.tally import add_moments, add_to_histograms, count_positives
from sonocadx.engine.study.runs import Iterations, Run
from sonocadx.engine.study.tally import BINS, Counted, Tally

KEPT_OUTPUTS = 10_000_000
"""The most that a run keeps. Four times as many, where a second pass would have to refit."""
_TEST_SHARE = 0.368


class Passes:
    def __init__(
        self,
        run: Run,
        n_jobs: int | None = None,
        scheduler: str | None = None,
        estimators: Estimators | None = None,
    ) -> None:
        """`run` has no iterations, or those of a checkpoint. Its tallies are added to in place."""
        settings = run.settings
        self._engine = Bootstrap(run.table, settings, estimators)
        self._n_jobs, self._scheduler, self._torn = n_jobs, scheduler, False
        self._parts = [[part] for part in run.iterations] or [[] for _ in settings.protocols]
        outputs = _TEST_SHARE * len(settings.classifiers) * sum(n * count for n, count in settings.protocols)
        keeps_weights = self._engine.has_weights and not is_wide(run.table)
        if not run.iterations and outputs > KEPT_OUTPUTS * (1 if keeps_weights else 4):
            check_weights(run.table, settings)
            cases, names = len(run.table.cases), settings.classifiers
            tallies = tuple({name: Tally.nothing(cases) for name in names} for _ in settings.protocols)
            run = replace(run, tallies=tallies)
        self._run = run

    @property
    def has_results(self) -> bool:
        """Say whether there is something of every protocol, and Ctrl+C has not left a batch half added."""
        return all(self._parts) and not self._torn

    def so_far(self) -> Run:
        for parts in self._parts:
            parts[:] = [Iterations.join(parts)]
        return replace(self._run, iterations=tuple(joined for (joined,) in self._parts))

    def advance(self) -> Job[None]:
        yield from self._fit()
        if self._run.tallies:
            yield from self._count()

    def _fit(self) -> Job[None]:
        done = [sum(map(len, parts)) for parts in self._parts]
        tasks = self._tasks(done)
        results = self._spread(self._engine.run, (task for _, task in tasks))
        yield from self._gather("Bootstrap", sum(done), tasks, results, self._add_fits)

    def _add_fits(self, place: int, task: Task, part: Iterations) -> None:
        parts, trials = self._parts[place], dict(part.trials)
        for name, found in part.trials.items():
            if parts and task.protocol.n == len(self._run.table.cases):
                found.apparent_auc[:] = parts[0].trials[name].apparent_auc[0]
            if self._run.tallies:
                add_moments(self._run.tallies[place][name].moments, part.tested, found.outputs)
                trials[name] = found._replace(outputs=np.empty(0))
            else:
                trials[name] = found._replace(weights=np.empty((0, 0)))
        tested = np.empty(0, np.int32) if self._run.tallies else part.tested
        parts.append(replace(part, tested=tested, trials=trials))

    def _count(self) -> Job[None]:
        run = self.so_far()
        wanted = [
            self._uncounted(place, {name: c.thresholds for name, c in protocol.classifiers.items()})
            for place, protocol in enumerate(summarise(run).protocols)
        ]
        done = [
            min((counted.done for counted in left.values()), default=len(part))
            for left, part in zip(wanted, run.iterations, strict=True)
        ]
        bins = [
            {name: case_bins(*case_moments(tallies[name].moments)[1:], BINS) for name in left}
            for left, tallies in zip(wanted, run.tallies, strict=True)
        ]

        def add(place: int, task: Task, tested: Tested) -> None:
            for name, outputs in tested.outputs.items():
                counted, tests = wanted[place][name], (tested.cases, outputs)
                sums = counted.held[task.batch], counted.above
                count_positives(*sums, tested.sizes, *tests, run.table.malignant, counted.thresholds)
                add_to_histograms(counted.histograms, *bins[place][name], *tests)
                counted.done = task.batch.stop

        tasks = self._tasks(done)
        items = (
            (task, {name: run.iterations[place].trials[name].weights[task.batch] for name in wanted[place]})
            for place, task in tasks
        )
        results = self._spread(partial(_replay, self._engine), items)
        yield from self._gather("Counting at the thresholds", sum(done), tasks, results, add)

    def _uncounted(self, place: int, thresholds: Mapping[str, Floats]) -> dict[str, Counted]:
        """Begin afresh the counts that were made at other thresholds."""
        iterations, cases = self._run.settings.protocols[place].iterations, len(self._run.table.cases)
        left = {}
        for name, tally in self._run.tallies[place].items():
            if not (tally.counted and np.array_equal(tally.counted.thresholds, thresholds[name], True)):
                tally.counted = Counted.nothing(thresholds[name], iterations, cases, BINS)
            if tally.counted.done < iterations:
                left[name] = tally.counted
        return left

    def _tasks(self, done: Sequence[int]) -> list[tuple[int, Task]]:
        """All protocols advance together, so that every table fills in from the start."""
        supplied = self._run.resamples
        tasks = (
            (place, Task(protocol, batch, None if supplied is None else supplied[batch]))
            for place, protocol in enumerate(self._run.settings.protocols)
            for batch in self._engine.batches(protocol, done[place])
        )
        return sorted(tasks, key=lambda placed: _share_done(*placed))

    def _spread(self, function: Callable[[Any], Any], items: Iterable[Any]) -> Generator[Any, None, None]:
        if self._engine.has_weights and not self._scheduler:
            return in_parallel(function, items, self._n_jobs)
        from sonocadx.engine.core.spreading import in_processes  # joblib is slow to load.

        return in_processes(function, items, self._n_jobs, self._scheduler)

    def _gather(
        self,
        stage: str,
        done: int,
        tasks: list[tuple[int, Task]],
        results: Generator[Any, None, None],
        add: Callable[[int, Task, Any], None],
    ) -> Job[None]:
        """Results come in the order of their tasks, whoever worked them out. None only marks a wait."""
        total, order = sum(protocol.iterations for protocol in self._run.settings.protocols), iter(tasks)
        with closing(results), one_blas_thread() if self._engine.uses_blas else nullcontext():
            for result in results:
                if result is not None:
                    place, task = next(order)
                    self._torn = True
                    add(place, task, result)
                    self._torn = False
                    done += task.batch.stop - task.batch.start
                yield Progress(stage, done, total)


def _share_done(_place: int, task: Task) -> float:
    return float(task.batch.start / task.protocol.iterations)


def _replay(engine: Bootstrap, item: tuple[Task, Mapping[str, Floats]]) -> Tested:
    return engine.replay(*item)
