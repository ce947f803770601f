"""Writes the trunk and the members as ONNX files, with the large weights in one byte each."""

import io
from pathlib import Path

import numpy as np
import onnx
import torch
from onnx import helper, numpy_helper
from outline_network import Trunk, fold_norms
from torch import Tensor, nn

from sonocadx.imaging.segmentation.patch import CELLS

LEAST_PACKED = 4000
"""Smaller layers cost little room and suffer most from rounding."""


def export(trunk: Trunk, members: nn.ModuleList, folder: Path) -> None:
    patch = torch.zeros(1, 2, CELLS, CELLS)
    half, quarter = trunk(patch)
    _write(trunk, {"patch": patch}, ["half", "quarter"], folder / "outline-trunk.onnx")
    for index, member in enumerate(members):
        inputs = {"patch": patch, "half": half, "quarter": quarter}
        _write(fold_norms(member), inputs, ["logits"], folder / f"outline-member-{index}.onnx")


def _write(module: nn.Module, inputs: dict[str, Tensor], outputs: list[str], path: Path) -> None:
    written = io.BytesIO()
    torch.onnx.export(
        module,
        tuple(inputs.values()),
        written,
        input_names=list(inputs),
        output_names=outputs,
        opset_version=17,
        dynamo=False,
    )
    model = onnx.load_from_string(written.getvalue())
    for weights in list(model.graph.initializer):
        if np.prod(weights.dims) >= LEAST_PACKED:
            _pack(model.graph, weights)
    onnx.checker.check_model(model)
    onnx.save(model, path)


def _pack(graph: onnx.GraphProto, weights: onnx.TensorProto) -> None:
    """Only the file shrinks: the runtime unpacks the weights as it loads, and computes in floating point."""
    name, values = weights.name, numpy_helper.to_array(weights)
    scale = np.abs(values).max(axis=(1, 2, 3), keepdims=True) / 127 + np.float32(1e-12)
    weights.CopyFrom(numpy_helper.from_array((values / scale).round().astype(np.int8), f"{name}.bytes"))
    graph.initializer.append(numpy_helper.from_array(scale, f"{name}.scale"))
    graph.node.insert(0, helper.make_node("Mul", [f"{name}.whole", f"{name}.scale"], [name]))
    graph.node.insert(
        0, helper.make_node("Cast", [weights.name], [f"{name}.whole"], to=onnx.TensorProto.FLOAT)
    )
