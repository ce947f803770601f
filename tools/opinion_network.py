"""The opinion's network is an ImageNet ConvNeXt that gives log odds for each part of a patch."""

import re
from collections.abc import Mapping
from pathlib import Path

import torch
from safetensors.torch import load_file
from torch import Tensor, nn
from torch.nn import functional

PRETRAINED = "convnext_atto.safetensors"
FROZEN = 2
"""These stages, and all spatial filters, keep their ImageNet weights: they cost the most to train."""
BLACK = 0.012
"""Cells up to this level are the frame around the picture, or fluid: they say nothing about the gain."""
MASK_CELLS = 4
"""Each cell of the third stage also outlines the lesion, in this many parts a side."""

Weights = Mapping[str, Tensor]


def _loaded(layer: nn.Module, source: Weights, name: str) -> nn.Module:
    own = layer.state_dict()
    layer.load_state_dict({key: source[f"{name}.{key}"].reshape(own[key].shape) for key in own})
    return layer


def _norm(source: Weights, name: str) -> nn.Module:
    return _loaded(nn.LayerNorm(len(source[f"{name}.weight"]), eps=1e-6), source, name)


def _linear(source: Weights, name: str) -> nn.Module:
    outputs, inputs, *_ = source[f"{name}.weight"].shape
    return _loaded(nn.Linear(inputs, outputs), source, name)


class Convolution(nn.Module):
    """Convolves maps whose last axis is the channel: each channel alone, or all of them with a stride."""

    def __init__(self, source: Weights, name: str, depthwise: bool = False) -> None:
        super().__init__()
        outputs, inputs, size, _ = source[f"{name}.weight"].shape
        if depthwise:
            layer = nn.Conv2d(outputs, outputs, size, padding=size // 2, groups=outputs)
        else:
            layer = nn.Conv2d(inputs, outputs, size, stride=size)
        self.layer = _loaded(layer, source, name)

    def forward(self, maps: Tensor) -> Tensor:
        return self.layer(maps.permute(0, 3, 1, 2)).permute(0, 2, 3, 1)


class Block(nn.Module):
    """This is one of ConvNeXt's residual blocks. In training, it is skipped for a share of the patches."""

    def __init__(self, source: Weights, name: str, skipped: float) -> None:
        super().__init__()
        self.branch = nn.Sequential(
            Convolution(source, f"{name}.conv_dw", depthwise=True).requires_grad_(False),
            _norm(source, f"{name}.norm"),
            _linear(source, f"{name}.mlp.fc1"),
            nn.GELU(),
            _linear(source, f"{name}.mlp.fc2"),
        )
        self.gain, self.skipped = nn.Parameter(source[f"{name}.gamma"].float().clone()), skipped

    def forward(self, maps: Tensor) -> Tensor:
        if not self.training:
            return maps + self.branch(maps) * self.gain
        kept = functional.dropout(maps.new_ones(len(maps), 1, 1, 1), self.skipped)
        return torch.addcmul(maps, self.branch(maps), (kept * self.gain).to(maps.dtype))


class Judge(nn.Module):
    """Answers each question with a map of log odds, whose mean is the answer."""

    def __init__(self, pretrained: Path, questions: int, stages: int = 4, skipped: float = 0) -> None:
        super().__init__()
        source = {name: weights.float() for name, weights in load_file(pretrained).items()}
        source["stem.0.weight"] = source["stem.0.weight"].sum(1, keepdim=True)
        self.stages, widths = nn.ModuleList(), []
        for index in range(stages):
            name = f"stages.{index}"
            if index == 0:
                entry = Convolution(source, "stem.0"), _norm(source, "stem.1")
            else:
                entry = _norm(source, f"{name}.downsample.0"), Convolution(source, f"{name}.downsample.1")
            count = sum(key.startswith(name) and key.endswith("gamma") for key in source)
            share = skipped * (index + 1) / stages if index >= FROZEN else 0
            blocks = (Block(source, f"{name}.blocks.{block}", share) for block in range(count))
            self.stages.append(nn.Sequential(*entry, *blocks))
            widths.append(len(source[f"{name}.blocks.0.gamma"]))
        self.norm, self.answers = nn.LayerNorm(widths[-1]), nn.Linear(widths[-1], questions)
        self.outliner = nn.Sequential(nn.LayerNorm(widths[2]), nn.Linear(widths[2], MASK_CELLS**2))
        nn.init.normal_(self.answers.weight, std=0.005)
        self.stages[:FROZEN].requires_grad_(False)

    def forward(self, patch: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        return self.late(self.early(patch))

    def early(self, patch: Tensor) -> Tensor:
        """Returns the maps of the frozen stages, which are the same for every judge."""
        return self.stages[1](self.stages[0](levelled(patch).permute(0, 2, 3, 1)))

    def late(self, maps: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """Returns the log odds (rows × columns × question), the features behind them, and a lesion's mask."""
        maps = self.stages[2](maps)
        mask = functional.pixel_shuffle(self.outliner(maps).permute(0, 3, 1, 2), MASK_CELLS)
        for stage in self.stages[3:]:
            maps = stage(maps)
        features = self.norm(maps)
        return self.answers(features), features.mean((1, 2)), mask


def levelled(patch: Tensor) -> Tensor:
    """Undoes the gain, and brings the grey levels near those of ImageNet's pictures."""
    lit = (patch > BLACK).float().mean((2, 3), keepdim=True)
    level = ((patch**2).mean((2, 3), keepdim=True) / (lit + 0.01)).sqrt() + 0.01
    return 2.2 * patch / level - 2


def rate_by_depth(name: str, rate: float, decay: float) -> float:
    """Early stages, which know edges and textures already, learn more slowly."""
    if stage := re.search(r"stages\.(\d)", name):
        return rate * decay ** (3 - int(stage[1]))
    return 3 * rate
