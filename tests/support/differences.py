"""This runs the tests that compare with an independent source, and prints the greatest difference in each."""

import sys
from collections import defaultdict
from pathlib import Path

import numpy as np
import pytest

TESTS = Path(__file__).parents[1]
sys.path.append(str(TESTS))
COMPARISONS = (
    *("engine/stats", "engine/agreement", "engine/classifiers", "engine/mrmc", "engine/validation"),
    *("engine/repeatability/test_repeatability.py", "engine/repeatability/test_their_retrainings.py"),
    *("engine/variability", "real_data/test_van_dyke.py"),
)


class Recorder:
    def __init__(self) -> None:
        self.greatest: dict[str, float] = defaultdict(float)

    @pytest.fixture(autouse=True)
    def record(self, request, monkeypatch):
        approx, allclose = pytest.approx, np.testing.assert_allclose
        name = f"{request.path.stem}: {request.node.originalname}"

        def note(ours, theirs) -> None:
            if not isinstance(theirs, dict) and np.shape(theirs) in ((), np.shape(ours)):
                gaps = np.abs(np.array(ours, float) - np.array(theirs, float))
                self.greatest[name] = max(self.greatest[name], gaps[np.isfinite(gaps)].max(initial=0))

        class Near:
            __array_ufunc__ = None

            def __init__(self, theirs, *tolerances, **options) -> None:
                self.theirs, self.near = theirs, approx(theirs, *tolerances, **options)

            def __eq__(self, ours) -> bool:
                note(ours, self.theirs)
                return ours == self.near

        monkeypatch.setattr(pytest, "approx", Near)
        monkeypatch.setattr(
            np.testing, "assert_allclose", lambda a, b, **how: note(a, b) or allclose(a, b, **how)
        )


def print_networks() -> None:
    import plain_bnn

    for name, iterations in (("features_small.csv", 80), ("features_large.csv", 300)):
        (auc, sigma), (plain_auc, plain_sigma) = plain_bnn.both(TESTS / "reference" / name, iterations)
        print(
            f"BNN against the plain one, {name}: AUC {auc - plain_auc:+.4f}, σ {sigma / plain_sigma - 1:+.1%}"
        )


if __name__ == "__main__":
    recorder = Recorder()
    status = pytest.main(["--quiet", *(str(TESTS / name) for name in COMPARISONS), *sys.argv[1:]], [recorder])
    for name, gap in recorder.greatest.items():
        print(f"{gap:8.0e}  {name}")
    print_networks()
    sys.exit(status)
