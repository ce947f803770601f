"""This module gives each iteration of a run as data frames. Iterations count from 1, as in `resamples`."""

from typing import Any

import numpy as np
import pandas as pd

from sonocadx.engine.core.errors import InputError
from sonocadx.engine.repeatability.results import Results


def iteration_frame(results: Results) -> pd.DataFrame:
    parts = [
        {
            **protocol.protocol._asdict(),
            "classifier": name,
            "iteration": np.arange(1, len(protocol.iterations) + 1),
            "auc": protocol.classifiers[name].aucs,
            "test_auc": trials.test_auc,
            "apparent_auc": trials.apparent_auc,
            "sensitivity_threshold": trials.sensitivity_threshold,
            "specificity_threshold": trials.specificity_threshold,
        }
        for protocol in results.protocols
        for name, trials in protocol.iterations.trials.items()
    ]
    return _joined(results, parts)


def output_frame(results: Results) -> pd.DataFrame:
    if results.run.tallies:
        raise InputError("This run was too large to keep each output. Run fewer iterations at a time.")
    cases = np.array(results.run.table.cases, object)
    parts = [
        {
            **protocol.protocol._asdict(),
            "classifier": name,
            "iteration": np.repeat(
                np.arange(1, len(protocol.iterations) + 1), protocol.iterations.test_sizes
            ),
            "case": cases[protocol.iterations.tested],
            "output": trials.outputs,
        }
        for protocol in results.protocols
        for name, trials in protocol.iterations.trials.items()
    ]
    return _joined(results, parts)


def _joined(results: Results, parts: list[dict[str, Any]]) -> pd.DataFrame:
    frame = pd.concat(map(pd.DataFrame, parts), ignore_index=True)
    frame.attrs["simulated"] = results.run.table.simulated
    return frame
