"""This module runs the shipped ONNX networks."""

import hashlib
import os
from functools import cache
from importlib.resources import files
from importlib.resources.abc import Traversable
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

SHIPPED = files("sonocadx.resources") / "models"


def run_network(name: str, patch: NDArray[np.float32], folder: Traversable = SHIPPED) -> list[Any]:
    """Return the network's outputs for a batch of one patch."""
    session = _session(str(folder / f"{name}.onnx"))
    outputs: list[Any] = session.run(None, {"patch": np.ascontiguousarray(patch)})
    return outputs


@cache
def weights_digest(prefix: str) -> str:
    """Identify the networks whose names start so, which a later version may retrain."""
    digest = hashlib.sha256()
    for file in sorted(SHIPPED.iterdir(), key=lambda file: file.name):
        if file.name.startswith(prefix) and file.name.endswith(".onnx"):
            digest.update(file.read_bytes())
    return digest.hexdigest()[:12]


@cache
def _session(path: str) -> Any:
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    import onnxruntime

    onnxruntime.disable_telemetry_events()
    options = onnxruntime.SessionOptions()
    # Views are worked on side by side, and one thread each gives the same sums on any number of cores.
    options.intra_op_num_threads = 1
    return onnxruntime.InferenceSession(Path(path).read_bytes(), options, ["CPUExecutionProvider"])
