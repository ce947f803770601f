"""The outline network: a U-Net whose encoder is the start of an ImageNet ResNet-18.

The trunk (the stem and first stage) keeps its ImageNet weights, so all members share it.
"""

from pathlib import Path

import torch
from safetensors.torch import load_file
from torch import Tensor, nn
from torch.nn import functional
from torch.nn.utils import fuse_conv_bn_eval

from sonocadx.imaging.segmentation.patch import CELLS

IMAGENET_SD = 0.226
GREY_SD = 0.18
"""A patch's standard deviation, on the scale from 0 to 1 of the pictures that ResNet-18 learned from."""


def convolution(
    inputs: int, outputs: int, size: int = 3, stride: int = 1, dilation: int = 1
) -> nn.Sequential:
    padding = dilation * (size // 2)
    return nn.Sequential(
        nn.Conv2d(inputs, outputs, size, stride, padding, dilation, bias=False), nn.BatchNorm2d(outputs)
    )


def layer(inputs: int, outputs: int, size: int = 3, dilation: int = 1) -> nn.Sequential:
    return convolution(inputs, outputs, size, dilation=dilation).append(nn.ReLU(inplace=True))


def doubled(maps: Tensor) -> Tensor:
    return functional.interpolate(maps, scale_factor=2.0)


def fold_norms(module: nn.Module) -> nn.Module:
    """Merge each batch normalisation into the convolution before it."""
    for part in list(module.eval().modules()):
        if isinstance(part, nn.Sequential) and len(part) > 1 and isinstance(part[1], nn.BatchNorm2d):
            part[0], part[1] = fuse_conv_bn_eval(part[0], part[1]), nn.Identity()
    return module


class Pretrained:
    def __init__(self, path: Path) -> None:
        self.weights = load_file(path)
        self.weights["conv1.weight"] = self.weights["conv1.weight"].sum(1, True) * GREY_SD / IMAGENET_SD

    def convolution(self, name: str, norm: str, stride: int = 1) -> nn.Sequential:
        outputs, inputs, size, _ = self.weights[f"{name}.weight"].shape
        pair = convolution(inputs, outputs, size, stride)
        for part, prefix in zip(pair, (name, norm), strict=True):
            part.load_state_dict({key: self.weights[f"{prefix}.{key}"] for key in part.state_dict()})
        return pair


class Block(nn.Module):
    """One of ResNet's residual blocks."""

    def __init__(self, source: Pretrained, name: str, stride: int = 1) -> None:
        super().__init__()
        self.first = source.convolution(f"{name}.conv1", f"{name}.bn1", stride)
        self.second = source.convolution(f"{name}.conv2", f"{name}.bn2")
        self.bypass: nn.Module = nn.Identity()
        if stride > 1:
            self.bypass = source.convolution(f"{name}.downsample.0", f"{name}.downsample.1", stride)

    def forward(self, maps: Tensor) -> Tensor:
        return (self.second(self.first(maps).relu_()) + self.bypass(maps)).relu_()


class Trunk(nn.Module):
    def __init__(self, source: Pretrained) -> None:
        super().__init__()
        self.stem = source.convolution("conv1", "bn1", 2)
        self.stage = nn.Sequential(Block(source, "layer1.0"), Block(source, "layer1.1"))
        fold_norms(self).requires_grad_(False)

    def forward(self, patch: Tensor) -> tuple[Tensor, Tensor]:
        """Feature maps at a half and at a quarter of the patch's resolution."""
        half = self.stem(patch[:, :1]).relu_()
        return half, self.stage(functional.max_pool2d(half, 3, 2, 1))


class Comparison(nn.Module):
    """Sets each cell against the one across the click, and the click's own: too far for a convolution."""

    def __init__(self, channels: int) -> None:
        super().__init__()
        self.mix = layer(3 * channels, channels, 1)

    def forward(self, maps: Tensor) -> Tensor:
        middle = slice(maps.shape[2] // 2 - 1, maps.shape[2] // 2 + 1)
        clicked = maps[:, :, middle, middle].mean((2, 3), keepdim=True)
        return maps + self.mix(torch.cat([maps, maps.flip(2, 3), (maps - clicked).abs()], 1))


class Member(nn.Module):
    """From the trunk's maps to the log odds that each cell lies in the lesion at the patch's centre."""

    def __init__(self, source: Pretrained) -> None:
        super().__init__()
        self.encoder = nn.ModuleList(
            [
                nn.Sequential(Block(source, "layer2.0", 2), Block(source, "layer2.1")),
                Block(source, "layer3.0", 2),
            ]
        )
        self.skips = nn.ModuleList(layer(*sizes, 1) for sizes in ((256, 80), (128, 64), (64, 32), (64, 16)))
        self.places = nn.ModuleList(nn.Conv2d(8, outputs, 1) for outputs in (80, 64))
        self.context = nn.ModuleList(layer(80, 80, dilation=dilation) for dilation in (1, 2, 1))
        self.comparisons = nn.ModuleList(Comparison(80) for _ in self.context)
        self.narrowings = nn.ModuleList(nn.Conv2d(*sizes, 1) for sizes in ((80, 64), (64, 32), (32, 16)))
        self.decoder = nn.ModuleList(
            [nn.Sequential(layer(64, 64), Comparison(64), layer(64, 64)), layer(32, 32), layer(16, 16)]
        )
        self.output = nn.Conv2d(16, 4, 3, padding=1)

    def forward(self, patch: Tensor, half: Tensor, quarter: Tensor) -> Tensor:
        eighth = self.encoder[0](quarter)
        levels = self.encoder[1](eighth), eighth, quarter, half
        skips = [skip(level) for skip, level in zip(self.skips, levels, strict=True)]
        for level, place in enumerate(self.places):
            skips[level] = skips[level] + place(whereabouts(patch, 16 >> level))
        maps = skips[0]
        for step, compare in zip(self.context, self.comparisons, strict=True):
            maps = compare(maps + step(maps))
        for narrow, decode, skip in zip(self.narrowings, self.decoder, skips[1:], strict=True):
            maps = decode(doubled(narrow(maps)) + skip)
        return functional.pixel_shuffle(self.output(maps), 2)


def whereabouts(patch: Tensor, stride: int) -> Tensor:
    """The patch, coarser, and where each cell lies from the click, which convolutions cannot tell."""
    across = torch.linspace(-2, 2, CELLS // stride).expand(CELLS // stride, -1)
    radius = (across**2 + across.T**2).sqrt()
    places = [across, across.T, across / radius, across.T / radius, radius - 1.5, 3 * (-2 * radius).exp()]
    places = torch.stack(places).expand(patch.shape[0], -1, -1, -1)
    return torch.cat([functional.avg_pool2d(patch, stride), places], 1)
