"""Jobs that overlap share one limit on BLAS's threads."""

import numpy  # noqa: F401  It loads BLAS.
from threadpoolctl import threadpool_info, threadpool_limits

from sonocadx.engine.core.blas import one_blas_thread


def threads():
    return {library["num_threads"] for library in threadpool_info() if library["user_api"] == "blas"}


def job():
    with one_blas_thread():
        yield


def test_the_limit_holds_until_the_last_job_ends():
    with threadpool_limits(2, "blas"):
        before, first, second = threads(), job(), job()
        next(first)
        next(second)
        first.close()
        assert threads() <= {1}
        second.close()
        assert threads() == before
