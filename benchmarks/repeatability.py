"""Times the paper's four protocols on the 1,251-lesion reference table, with the kernels compiled."""

import time
from pathlib import Path

from sonocadx.engine.jobs import finish
from sonocadx.engine.study.runs import Settings
from sonocadx.engine.workflows.repeatability import study_repeatability
from sonocadx.engine.workflows.warmup import warm_up

TABLE = Path(__file__).parents[1] / "tests" / "reference" / "features_large.csv"


def main() -> None:
    warm_up()
    print("classifiers  threads  seconds, best of 3")
    for classifiers in (("lda",), ("lda", "bnn")):
        for n_jobs in (1, 2):
            seconds = []
            for _ in range(3):
                start = time.perf_counter()
                finish(study_repeatability(Settings(classifiers), features=TABLE, n_jobs=n_jobs))
                seconds.append(time.perf_counter() - start)
            print(f"{','.join(classifiers):11}  {n_jobs:7}  {min(seconds):.2f}")


if __name__ == "__main__":
    main()
