"""This times the first analysis after installing, and says what the network gains by `engine/core/simd.py`.

    python benchmarks/compiling.py [--against 'COMMAND OF ANOTHER RELEASE']

Each analysis is the whole command, imports included, on the reference table. The first has both classifiers
and an empty cache. The paper's protocols follow, and count by the best of three. The gain is that of the
network's cost and gradient over the same sums in plain loops, which LLVM may vectorise.
"""

import argparse
import time
import timeit
from tempfile import TemporaryDirectory

import numba
import numpy as np
from repeatability import TABLE
from timing import add_against, releases, timed

from sonocadx.engine.classifiers import network
from sonocadx.engine.classifiers.network import HIDDEN
from sonocadx.engine.core.compiled import _OPTIONS, inner
from sonocadx.engine.core.simd import FOLDED, SINGLES, zeros

f32 = np.float32
WIDTH, GROUPS, CALLS = 5, 28, 300


def seconds(command, cache, *flags):
    """Give the wall and processor seconds of one analysis."""
    return timed(*command, "repeatability", TABLE, *flags, NUMBA_CACHE_DIR=cache)[:2]


def analyses(commands):
    steps = (
        ("the first analysis", 1, ["--protocol=1251:100"]),
        ("the paper's LDA", 3, ["--classifiers=lda"]),
        ("with the network", 3, []),
    )
    with TemporaryDirectory() as cache:
        for title, rounds, flags in steps:
            taken = [
                [seconds(command, cache, *flags) for command in commands.values()] for _ in range(rounds)
            ]
            for name, (wall, processor) in zip(commands, np.min(taken, axis=0), strict=True):
                print(f"{name:6}{title:19}{wall:6.2f} s wall {processor:6.2f} s CPU", flush=True)


@inner
def tanh(x):
    x = min(max(x, f32(-7.6)), f32(7.6))
    s = x * x
    top = ((((s + f32(2145)) * s + f32(675675)) * s + f32(64324260)) * s + f32(1964187225)) * s
    bottom = (
        (((f32(66) * s + f32(45045)) * s + f32(7567560)) * s + f32(413513100)) * s + f32(6547290750)
    ) * s
    return x * (top + f32(13749310575)) / (bottom + f32(13749310575))


@numba.njit(**_OPTIONS)
def plain_loops(data, weights, gradient, hidden):
    """Give the gradient alone, which is less than the other gives."""
    logit = hidden[HIDDEN]
    for _ in range(CALLS):
        for top in range(0, len(data), WIDTH + 1):
            logit[:] = weights[HIDDEN * WIDTH]
            for unit in range(HIDDEN):
                hidden[unit] = weights[unit * WIDTH]
                for feature in range(1, WIDTH):
                    weight, values = weights[unit * WIDTH + feature], data[top + 1 + feature]
                    for lane in range(SINGLES):
                        hidden[unit, lane] += weight * values[lane]
                weight = weights[HIDDEN * WIDTH + 1 + unit]
                for lane in range(SINGLES):
                    hidden[unit, lane] = tanh(hidden[unit, lane])
                    logit[lane] += weight * hidden[unit, lane]
            counts, labels = data[top], data[top + 1]
            for lane in range(SINGLES):
                logit[lane] = counts[lane] * (
                    f32(0.5) + f32(0.5) * tanh(f32(0.5) * logit[lane]) - labels[lane]
                )
            for unit in range(HIDDEN):
                outgoing = bias = f32(0)
                for lane in range(SINGLES):
                    outgoing += logit[lane] * hidden[unit, lane]
                    hidden[unit, lane] = logit[lane] * (f32(1) - hidden[unit, lane] * hidden[unit, lane])
                    bias += hidden[unit, lane]
                gradient[HIDDEN * WIDTH + 1 + unit] += outgoing
                gradient[unit * WIDTH] += bias
                for feature in range(1, WIDTH):
                    summed, values = f32(0), data[top + 1 + feature]
                    for lane in range(SINGLES):
                        summed += hidden[unit, lane] * values[lane]
                    gradient[unit * WIDTH + feature] += summed


@numba.njit(**_OPTIONS)
def with_lanes(data, width, weights, gradient, work):
    cost = 0.0
    for _ in range(CALLS):
        cost += network._objective(data, width, weights, 1.0, gradient, work)
    return cost


def simd_gain():
    random, size = np.random.default_rng(0), HIDDEN * (WIDTH + 1) + 1
    data, weights = zeros(GROUPS * (WIDTH + 1), SINGLES, f32), random.normal(size=size + 1)
    data[:] = random.random(data.shape)
    work = np.empty(size, f32), zeros(HIDDEN + 1, SINGLES, f32), zeros(size, FOLDED, f32)
    loops = (
        lambda: plain_loops(data, weights.astype(f32), np.zeros(size, f32), work[1]),
        lambda: with_lanes(data, WIDTH, weights, np.zeros(size + 1), work),
    )
    plain, lanes = (min(timeit.repeat(loop, timer=time.process_time, repeat=20, number=1)) for loop in loops)
    print(f"The network's gradient is {plain / lanes:.1f} times as fast with lanes as in plain loops.")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    add_against(parser)
    analyses(releases(parser.parse_args()))
    simd_gain()
