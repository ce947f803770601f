"""Writes and reads networks as ONNX files, with the large weights in one byte each."""

import io
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import onnx
import torch
from onnx import helper, numpy_helper
from torch import Tensor, nn

MODELS = Path(__file__).parents[1] / "resources" / "models"
LEAST_PACKED = 4000
"""Smaller layers cost little room and suffer most from rounding."""


def export(network: nn.Module, patch: Tensor, outputs: Sequence[str], path: Path) -> None:
    written = io.BytesIO()
    torch.onnx.export(
        network.cpu().eval(),
        (patch,),
        written,
        input_names=["patch"],
        output_names=list(outputs),
        opset_version=17,
        dynamo=False,
    )
    model = onnx.load_from_string(written.getvalue())
    for weights in list(model.graph.initializer):
        if np.prod(weights.dims) >= LEAST_PACKED:
            _pack(model.graph, weights)
    onnx.checker.check_model(model)
    path.parent.mkdir(parents=True, exist_ok=True)
    onnx.save(model, path)


def loaded(network: nn.Module, path: Path) -> nn.Module:
    """Gives a network the weights that were exported from one of its kind."""
    stored = {
        part.name: torch.tensor(numpy_helper.to_array(part)) for part in onnx.load(path).graph.initializer
    }
    network.load_state_dict(
        {
            name: stored[name] if name in stored else stored[f"{name}.bytes"] * stored[f"{name}.scale"]
            for name in network.state_dict()
        }
    )
    return network


def _pack(graph: onnx.GraphProto, weights: onnx.TensorProto) -> None:
    """Only the file shrinks: the runtime unpacks the weights as it loads, and computes in floating point."""
    name, values = weights.name, numpy_helper.to_array(weights)
    inputs = (0,) if values.ndim == 2 else tuple(range(1, values.ndim))
    scale = np.abs(values).max(axis=inputs, keepdims=True) / 127 + np.float32(1e-12)
    weights.CopyFrom(numpy_helper.from_array((values / scale).round().astype(np.int8), f"{name}.bytes"))
    graph.initializer.append(numpy_helper.from_array(scale, f"{name}.scale"))
    graph.node.insert(0, helper.make_node("Mul", [f"{name}.whole", f"{name}.scale"], [name]))
    graph.node.insert(
        0, helper.make_node("Cast", [weights.name], [f"{name}.whole"], to=onnx.TensorProto.FLOAT)
    )
