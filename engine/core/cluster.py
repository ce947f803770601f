"""This makes a joblib backend of a Dask cluster that the user names. No other code touches the network."""

import re
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache
from typing import TYPE_CHECKING, Any

from joblib import ParallelBackendBase

from sonocadx.engine.core.errors import InputError
from sonocadx.engine.core.versions import versions_of

if TYPE_CHECKING:
    from distributed import Client, Future

CONNECTING_S = 5.0
WITHOUT_WORKERS_S = 120.0
_LOOK_S = 0.5
_LEAST_WORKERS = 2
_ADDRESS = re.compile(r"((tcp|tls)://)?([\w.-]+|\[[0-9a-f:]+\]):(?P<port>[0-9]{1,5})/?", re.IGNORECASE)


@contextmanager
def connect(address: str, fail: Callable[[InputError], object]) -> Iterator[ParallelBackendBase]:
    """`fail` is called, on another thread, if the cluster goes away. Leaving withdraws all work from it."""
    address = address.strip()
    if not (parts := _ADDRESS.fullmatch(address)) or not 0 < int(parts["port"]) < 2**16:
        raise InputError(f"The scheduler '{address}' is not an address such as tcp://name:8786.")
    try:
        from distributed import Client
    except ImportError:
        raise InputError(
            "A cluster needs Dask. Install sonocadx with its extra: sonocadx[cluster]."
        ) from None
    try:
        client = Client(address.lower().rstrip("/"), timeout=CONNECTING_S, set_as_default=False)
    except (OSError, TypeError) as error:  # TypeError: a tls address without certificates.
        raise InputError(
            f"The scheduler {address} cannot be reached. Check the address, and that it is running. ({error})"
        ) from None
    left = threading.Event()
    threading.Thread(target=_watch, args=(client, address, left, fail), daemon=True).start()
    try:
        yield _Backend(client, address)
    finally:
        left.set()
        client.close()


def _watch(
    client: "Client", address: str, left: threading.Event, fail: Callable[[InputError], object]
) -> None:
    """Dask would wait for ever for workers, or for its scheduler to come back."""
    staffed = time.monotonic()
    while not left.wait(_LOOK_S):
        try:
            if client.nthreads():
                staffed = time.monotonic()
        except Exception:
            fail(InputError(f"The connection to the scheduler {address} was lost."))
            return
        if time.monotonic() - staffed > WITHOUT_WORKERS_S:
            fail(InputError(f"The cluster at {address} has had no worker for {WITHOUT_WORKERS_S:g} s."))
            return


class _Backend(ParallelBackendBase):  # type: ignore[misc]
    """This stands in for joblib's own Dask backend.

    That one scatters arrays where a lost worker takes them with it, never hears of a task that the cluster
    gave up, and does the work at home if there is only one worker.
    """

    supports_retrieve_callback = True

    def __init__(self, client: "Client", address: str) -> None:
        super().__init__(nesting_level=0)
        self._client, self._address = client, address

    def effective_n_jobs(self, n_jobs: int | None) -> int:
        return max(_LEAST_WORKERS, sum(self._client.nthreads().values()))

    def submit(self, func: Callable[[], Any], callback: Callable[["Future[Any]"], object]) -> "Future[Any]":
        future = self._client.submit(_on_worker, func, _versions(), pure=False)
        future.add_done_callback(callback)
        return future

    def retrieve_result_callback(self, future: "Future[Any]") -> Any:
        try:
            return future.result()
        except InputError:
            raise
        except BaseException as error:
            if future.status == "cancelled":
                raise InputError(f"The connection to the scheduler {self._address} was lost.") from None
            raise InputError(
                f"The cluster at {self._address} could not do the work. Its scheduler and workers each need "
                f"sonocadx installed, and enough memory. ({type(error).__name__}: {error})"
            ) from error


@cache
def _versions() -> dict[str, str]:
    return versions_of("scikit-learn")


def _on_worker(work: Callable[[], Any], wanted: dict[str, str]) -> Any:
    """A run records this machine's versions, so no other may compute it."""
    for name, found in _versions().items():
        if found != wanted[name]:
            raise InputError(
                f"A worker of the cluster has {name} {found}, but this machine has {wanted[name]}."
            )
    return work()
