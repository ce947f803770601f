"""These tests use a real cluster of worker processes, all on this machine's loopback address."""

import socket
import subprocess
import sys
import threading
import time
from contextlib import suppress

import numpy as np
import pandas as pd
import pytest
from distributed import LocalCluster
from sklearn.ensemble import RandomForestClassifier

from sonocadx.engine.core import cluster as backend
from sonocadx.engine.core.errors import InputError
from sonocadx.engine.core.jobs import finish
from sonocadx.engine.repeatability.run import analyse_table
from sonocadx.engine.repeatability.run_estimator import repeatability
from sonocadx.engine.study.runs import Protocol, Settings
from sonocadx.engine.tables.features import read_features

HOST = "127.0.0.1"


def until(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def no_workers():
    status = {"dashboard_address": f"{HOST}:0", "scheduler_kwargs": {"dashboard": False}}
    return LocalCluster(n_workers=0, host=HOST, protocol="tcp://", **status)


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    with no_workers() as made:
        command = [
            sys.executable,
            "-m",
            "distributed.cli.dask_worker",
            made.scheduler_address,
            "--nthreads=1",
        ]
        command += [f"--host={HOST}", f"--dashboard-address={HOST}:0", "--no-dashboard", "--no-nanny"]
        command += [f"--local-directory={tmp_path_factory.mktemp('workers')}"]
        made.workers_by_name = {
            name: subprocess.Popen([*command, f"--name={name}"], stderr=subprocess.DEVNULL) for name in "ab"
        }
        try:
            until(lambda: len(made.scheduler.workers) == 2)
            yield made
        finally:
            for worker in made.workers_by_name.values():
                worker.kill()
                worker.wait()


class Wire:
    """This stands between this machine and the scheduler, and keeps all that is sent."""

    def __init__(self, cluster):
        self._server, self._port = socket.create_server((HOST, 0)), cluster.scheduler.port
        self.address, self.sent, self._ends = f"{HOST}:{self._server.getsockname()[1]}", [], []
        threading.Thread(target=self._accept, daemon=True).start()

    def _accept(self):
        with suppress(OSError):
            while True:
                near, far = self._server.accept()[0], socket.create_connection((HOST, self._port))
                self._ends += [near, far]
                self.sent.append(bytearray())
                for way in ((near, far, self.sent[-1]), (far, near, bytearray())):
                    threading.Thread(target=self._carry, args=way, daemon=True).start()

    def _carry(self, source, target, kept):
        with suppress(OSError):
            while data := source.recv(2**16):
                kept += data
                target.sendall(data)

    def cut(self):
        for end in (self._server, *self._ends):
            with suppress(OSError):
                end.shutdown(socket.SHUT_RDWR)
            end.close()


@pytest.fixture
def wire(cluster):
    yield (made := Wire(cluster))
    made.cut()


@pytest.fixture
def small(reference):
    return reference / "features_small.csv"


def long_run(path, address, iterations=100_000):
    settings = Settings(("logistic",), (Protocol(120, iterations),))
    return analyse_table(read_features(path), settings, 1, address)


def begin(job):
    while not next(job).done:
        pass


def test_the_command_gives_the_same_on_a_cluster(cluster, cli, small):
    flags = "--classifiers=lda,bnn,logistic,svm", "--protocol=120:24", "--protocol=60:12", "--select=3"
    before = cluster.scheduler.n_tasks
    there = cli.json("repeatability", small, *flags, "--scheduler", cluster.scheduler_address)
    assert cluster.scheduler.n_tasks >= before + 4
    assert there == cli.json("repeatability", small, *flags, "--jobs=1")


def test_the_planner_gives_the_same_on_a_cluster(cluster, cli, small):
    flags = "--classifiers=lda", "--sizes=60", "--subsets=2", "--iterations=40"
    before = cluster.scheduler.n_tasks
    there = cli.json("plan", small, *flags, "--scheduler", cluster.scheduler_address)
    assert cluster.scheduler.n_tasks >= before + 3
    assert there == cli.json("plan", small, *flags)


def test_only_features_and_labels_leave_the_machine(wire, cli, small, tmp_path):
    frame = pd.read_csv(small)
    frame["case"] = "lesion-of-Okonkwo-" + frame["case"].astype(str)
    frame["patient"] = frame["case"].str.replace("lesion-of-Okonkwo", "Lindqvist")
    frame.to_csv(path := tmp_path / "Hallam-clinic.csv", index=False)
    flags = "--classifiers=lda,logistic", "--protocol=120:4", "--by-patient", "--scheduler", wire.address
    cli.json("repeatability", path, *flags)
    features = frame.drop(columns=["case", "label", "patient"]).set_index(frame["case"])
    given = RandomForestClassifier(2), features, frame["label"], frame["case"]
    there, here = (
        repeatability(*given, patients=frame["patient"], iterations=4, **how).protocols[0].classifiers
        for how in ({"scheduler": wire.address}, {"n_jobs": 1})
    )
    np.testing.assert_array_equal(*(found["RandomForestClassifier"].mean for found in (there, here)))
    sent = b"".join(wire.sent)
    assert features.to_numpy()[0].tobytes() in sent
    for name in ("Okonkwo", "Lindqvist", "Hallam"):
        assert not any(name.encode(encoding) in sent for encoding in ("utf-8", "utf-32-le"))


def test_cancel_withdraws_the_work(cluster, small):
    begin(job := long_run(small, cluster.scheduler_address))
    before = cluster.scheduler.n_tasks
    job.close()
    until(lambda: not cluster.scheduler.tasks)
    assert cluster.scheduler.n_tasks < before + 50


def test_a_lost_scheduler_is_explained(wire, small, monkeypatch):
    monkeypatch.setattr(backend, "CONNECTING_S", 2.0)
    begin(job := long_run(small, wire.address))
    wire.cut()
    with pytest.raises(InputError, match="was lost"):
        finish(job)


def test_a_worker_of_another_version_is_refused(cluster, small, monkeypatch):
    monkeypatch.setattr(backend, "_versions", lambda: {"sonocadx": "0.0.1", "scikit-learn": "1.0"})
    with pytest.raises(InputError, match=r"A worker of the cluster has sonocadx .* this machine has 0\.0\.1"):
        finish(long_run(small, cluster.scheduler_address))


def test_a_worker_killed_midway_changes_nothing(cluster, small):
    begin(job := long_run(small, cluster.scheduler_address, 200))
    busy = next(worker.name for worker in list(cluster.scheduler.workers.values()) if worker.processing)
    cluster.workers_by_name[busy].kill()
    there, here = (
        finish(run).protocols[0].classifiers["logistic"] for run in (job, long_run(small, None, 200))
    )
    assert len(cluster.scheduler.workers) == 1
    np.testing.assert_array_equal(there.aucs, here.aucs)
    np.testing.assert_array_equal(there.sigma, here.sigma)


def test_a_cluster_without_workers_can_be_cancelled_and_is_given_up(small, monkeypatch):
    with no_workers() as empty:
        job = long_run(small, empty.scheduler_address)
        until(lambda: next(job).done == 0 and empty.scheduler.tasks)
        job.close()
        until(lambda: not empty.scheduler.tasks)
        monkeypatch.setattr(backend, "WITHOUT_WORKERS_S", 0.1)
        with pytest.raises(InputError, match="has had no worker"):
            finish(long_run(small, empty.scheduler_address))


def test_an_unreachable_scheduler_is_explained(cli, small, monkeypatch):
    with socket.create_server((HOST, 0)) as closed:
        address = f"tcp://{HOST}:{closed.getsockname()[1]}"
    monkeypatch.setattr(backend, "CONNECTING_S", 0.3)
    assert f"{address} cannot be reached" in cli.refusal("repeatability", small, "--scheduler", address)


@pytest.fixture
def offline(monkeypatch):
    """Run without Dask, and report the sockets that were asked for."""
    asked = []
    monkeypatch.setitem(sys.modules, "distributed", None)
    monkeypatch.setattr(socket.socket, "connect", lambda _, address: asked.append(address))
    return asked


@pytest.mark.parametrize(
    ("address", "message"),
    [(f"{HOST}:8786", "sonocadx[cluster]"), ("no port", "not an address"), (" ", "--scheduler is empty")],
)
def test_what_is_missing_is_named(offline, cli, small, address, message):
    assert message in cli.refusal("repeatability", small, "--scheduler", address)


def test_without_an_address_nothing_connects(offline, cli, small, monkeypatch):
    monkeypatch.setenv("DASK_SCHEDULER_ADDRESS", f"tcp://{HOST}:8786")
    assert cli.json("repeatability", small, "--classifiers=logistic", "--protocol=120:4", "--jobs=1")[
        "protocols"
    ]
    assert offline == []
