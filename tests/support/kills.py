"""This kills the process, or fails its writes, at random moments, and looks at what is left. Needs fork().

Each scenario is a few steps. After a fault, with k steps acknowledged, the project must open, pass its check,
hold exactly what k or k + 1 undisturbed steps leave (history included), and take the next step.
Run it in the folder `tests`, as `python -m support.kills`.
"""

import argparse
import errno
import itertools
import multiprocessing
import os
import random
import resource
import shutil
import signal
import tempfile
import time
from collections import Counter
from contextlib import closing, contextmanager, nullcontext
from functools import partial
from pathlib import Path
from unittest.mock import patch

from sonocadx.engine.core.jobs import finish
from sonocadx.engine.project.check import check_project
from support.kill_scenarios import SCENARIOS, Desk, contents, prepare
from support.small_study import response

FORK = multiprocessing.get_context("fork")


@contextmanager
def failing(chance):
    """From one of the next syncs or renames on, all fail; or the system cuts each long write short."""
    if chance.random() < 0.3:
        before = resource.getrlimit(resource.RLIMIT_FSIZE)
        resource.setrlimit(resource.RLIMIT_FSIZE, (chance.randrange(12_000), before[1]))
        try:
            yield
        finally:
            resource.setrlimit(resource.RLIMIT_FSIZE, before)
        return

    def full():
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    with interrupting(chance, full, once=chance.random() < 0.5):
        yield


@contextmanager
def interrupting(chance, fault, once=True):
    """Call `fault` before one of the next syncs or renames, and perhaps before all later ones."""
    calls, first = itertools.count(), int(chance.expovariate(1 / 6))

    def faulty(function, *arguments):
        if (call := next(calls)) == first or (call > first and not once):
            fault()
        return function(*arguments)

    with patch("os.fsync", partial(faulty, os.fsync)), patch("os.replace", partial(faulty, os.replace)):
        yield


class Harness:
    def __init__(self, root, seed):
        self.template, self.given, self.work = root / "template", root / "given", root / "work"
        self.chance, self.counts = random.Random(seed), Counter()
        prepare(self.template, self.given)
        self.expected, self.seconds = {}, {}
        for name, steps in SCENARIOS.items():
            with closing(self.fresh()) as desk:
                self.expected[name] = [contents(desk, name)]
                for number, step in enumerate(steps):
                    start = time.perf_counter()
                    step(desk)
                    self.seconds[name, number] = time.perf_counter() - start
                    self.expected[name].append(contents(desk, name))
                    assert self.expected[name][-1] != self.expected[name][-2]
                questions = desk.here.questions
        assert self.expected["reading"][-1]["answers"] == {"Ann": [response(questions, n) for n in range(3)]}

    def fresh(self):
        shutil.rmtree(self.work, ignore_errors=True)
        return Desk(shutil.copytree(self.template, self.work), self.given)

    def kill(self, name):
        """Return whether the process was still at work when it died.

        Writing takes little of its time, so half the kills come at a sync or a rename, and half by the clock.
        """
        steps, (ours, theirs) = SCENARIOS[name], FORK.Pipe(duplex=False)
        target, by_the_clock = self.chance.randrange(len(steps)), self.chance.random() < 0.5
        die = partial(signal.raise_signal, signal.SIGKILL)

        def work():
            desk = self.fresh()
            for number, step in enumerate(steps):
                theirs.send(number)
                start = time.perf_counter()
                with nullcontext() if by_the_clock or number < target else interrupting(self.chance, die):
                    step(desk)
                theirs.send((number, time.perf_counter() - start))
            die()

        (child := FORK.Process(target=work)).start()
        theirs.close()
        heard = list(iter(ours.recv, target))
        if by_the_clock:
            time.sleep(self.chance.uniform(0, 1.1 * self.seconds[name, target]))
            child.kill()
        child.join()
        assert child.exitcode == -signal.SIGKILL
        try:
            while True:
                heard.append(ours.recv())
        except EOFError:
            acknowledged = [message for message in heard if isinstance(message, tuple)]
        for number, seconds in acknowledged:
            self.seconds[name, number] = 0.7 * self.seconds[name, number] + 0.3 * seconds
        if by_the_clock and len(acknowledged) <= target:  # It may take longer than we think.
            self.seconds[name, target] *= 1.1
        if len(acknowledged) < len(steps):
            leftovers = (file.suffix in (".partial", ".pending") for file in self.work.rglob("*"))
            self.counts["kills in the middle of a write"] += any(leftovers)
        self.verify(name, len(acknowledged))
        return len(acknowledged) < len(steps)

    def fail(self, name):
        """Return whether a step failed. Half of the time it is tried again without reopening."""
        steps = SCENARIOS[name]
        target, failed = self.chance.randrange(len(steps)), False
        with closing(self.fresh()) as desk:
            for number, step in enumerate(steps[: target + 1]):
                try:
                    with failing(self.chance) if number == target else nullcontext():
                        step(desk)
                except OSError:
                    failed = True
            done = target + (not failed)
            assert contents(desk, name) == self.expected[name][done], f"{name}: memory differs"
            if failed and self.chance.random() < 0.5:
                desk.annotator.retry() if desk.annotator.unsaved else steps[target](desk)
                done += 1
        assert self.verify(name, done) == done
        return failed

    def verify(self, name, acknowledged):
        expected, steps = self.expected[name], SCENARIOS[name]
        assert finish(check_project(self.work / "S.sonocadx")).problems == {}
        with closing(Desk(self.work, self.given)) as desk:
            assert not desk.project.read_only
            found = contents(desk, name)
            assert found in expected[acknowledged : acknowledged + 2], (
                f"{name}: {acknowledged} steps, {found}"
            )
            if (done := expected.index(found)) < len(steps):
                steps[done](desk)
                assert contents(desk, name) == expected[done + 1], f"{name}: cannot go on from step {done}"
        return done


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    for flag, default in (("--kills", 1000), ("--failures", 300), ("--seed", 0)):
        parser.add_argument(flag, type=int, default=default)
    options, start = parser.parse_args(), time.perf_counter()
    with tempfile.TemporaryDirectory() as root:
        harness = Harness(Path(root), options.seed)
        for title, fault, count in (
            ("kills", harness.kill, options.kills),
            ("failed writes", harness.fail, options.failures),
        ):
            for name in itertools.islice(itertools.cycle(SCENARIOS), count):
                while not fault(name):
                    harness.counts[f"{title} that missed, and were made again"] += 1
                harness.counts[title] += 1
    for title, count in sorted(harness.counts.items()):
        print(f"{title}: {count}")
    print(f"Nothing acknowledged was lost. {time.perf_counter() - start:.0f} s")


if __name__ == "__main__":
    main()
