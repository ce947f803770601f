"""The outline network is a U-Net whose encoder has the form of ResNet-18's first stages."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from sonocadx.imaging.segmentation.patch import CELLS


def convolution(
    inputs: int, outputs: int, size: int = 3, stride: int = 1, dilation: int = 1
) -> nn.Sequential:
    return nn.Sequential(nn.Conv2d(inputs, outputs, size, stride, dilation * (size // 2), dilation))


def layer(inputs: int, outputs: int, size: int = 3, dilation: int = 1) -> nn.Sequential:
    return convolution(inputs, outputs, size, dilation=dilation).append(nn.ReLU(inplace=True))


def doubled(maps: Tensor) -> Tensor:
    return functional.interpolate(maps, scale_factor=2.0)


class Block(nn.Module):
    """This is one of ResNet's residual blocks. It halves the maps if it widens them."""

    def __init__(self, inputs: int, outputs: int) -> None:
        super().__init__()
        stride = outputs // inputs
        self.first, self.second = convolution(inputs, outputs, stride=stride), convolution(outputs, outputs)
        self.bypass = convolution(inputs, outputs, 1, stride) if stride > 1 else nn.Identity()

    def forward(self, maps: Tensor) -> Tensor:
        return (self.second(self.first(maps).relu_()) + self.bypass(maps)).relu_()


class Trunk(nn.Module):
    """These are the stem and first stage, which release 0.1.0 kept in a file of their own."""

    def __init__(self) -> None:
        super().__init__()
        self.stem, self.stage = convolution(1, 64, 7, 2), nn.Sequential(Block(64, 64), Block(64, 64))

    def forward(self, patch: Tensor) -> tuple[Tensor, Tensor]:
        """Returns feature maps at a half and at a quarter of the patch's resolution."""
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
    """Gives the log odds that each cell lies in the lesion at the patch's centre."""

    def __init__(self) -> None:
        super().__init__()
        self.encoder = nn.ModuleList([nn.Sequential(Block(64, 128), Block(128, 128)), Block(128, 256)])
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


class WholeMember(nn.Module):
    """Joins the trunk and a member, as they are shipped."""

    def __init__(self, trunk: Trunk, member: Member) -> None:
        super().__init__()
        self.trunk, self.member = trunk, member

    def forward(self, patch: Tensor) -> Tensor:
        return self.member(patch, *self.trunk(patch))


def whereabouts(patch: Tensor, stride: int) -> Tensor:
    """Returns the patch, coarser, and where each cell lies from the click, which convolutions cannot tell."""
    across = torch.linspace(-2, 2, CELLS // stride, device=patch.device).expand(CELLS // stride, -1)
    radius = (across**2 + across.T**2).sqrt()
    places = [across, across.T, across / radius, across.T / radius, radius - 1.5, 3 * (-2 * radius).exp()]
    places = torch.stack(places).expand(patch.shape[0], -1, -1, -1)
    return torch.cat([functional.avg_pool2d(patch, stride), places], 1)
