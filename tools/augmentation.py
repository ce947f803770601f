"""Changes a batch of patches as another scanner or another sonographer might."""

import torch
from bank import DEVICE, Layers, Regions
from torch import Tensor
from torch.nn import functional


class Throw:
    """Throws random numbers, one for each patch of a batch, shaped to broadcast over `trailing` axes."""

    def __init__(self, batch: int, *trailing: int) -> None:
        self.shape = batch, *trailing

    def uniform(self, low: float, high: float) -> Tensor:
        return low + (high - low) * torch.rand(self.shape, device=DEVICE)

    def normal(self, mean: float, deviation: float) -> Tensor:
        return mean + deviation * torch.randn(self.shape, device=DEVICE)

    def factor(self, deviation: float) -> Tensor:
        return self.normal(0, deviation).exp()

    def chance(self, probability: float) -> Tensor:
        """Returns 1 with this probability, and otherwise 0."""
        return (torch.rand(self.shape, device=DEVICE) < probability).float()


def draw(pool: Tensor, batch: int) -> Tensor:
    return pool[torch.randint(len(pool), (batch,), device=DEVICE)]


def cut_box(shapes: Tensor, truths: Regions, chosen: Tensor, share: float) -> Tensor:
    """Returns the part of each picture that is kept: all of it or, for this share, the lesion and a rim."""
    batch, extents = len(chosen), truths.extents[chosen]
    room = Throw(batch, 2, 2).uniform(0.05, 1.2) * extents.prod(1).sqrt()[:, None, None]
    reach = extents[..., None] / 2 + room + 1e4 * Throw(batch, 1, 1).chance(1 - share)
    middles = truths.middles[chosen] + 0.5
    starts, stops = (middles - reach[..., 0]).clamp(min=0), torch.minimum(middles + reach[..., 1], shapes)
    return torch.stack([starts, stops], 2)


def blur_widths(widths: Tensor) -> Tensor:
    """Half of the pictures get coarser pixels, above all across the beam."""
    batch = len(widths)
    pixel = Throw(batch, 1, 1).uniform(1, 3) * Throw(batch, 2, 1).factor(0.25)
    return torch.maximum(widths, pixel * Throw(batch, 1, 1).chance(0.5))


def waves(like: Tensor, rows: int, columns: int) -> Tensor:
    """Returns a smooth random field for each patch, with about this many bumps down and across."""
    knots = torch.randn(len(like), 1, rows, columns, device=DEVICE)
    return functional.interpolate(knots, like.shape[2:], mode="bicubic")


def places(cells: int) -> tuple[Tensor, Tensor]:
    """Returns how far down and across each cell lies from the middle, in cells."""
    offsets = torch.arange(cells, device=DEVICE) - (cells - 1) / 2
    return torch.meshgrid(offsets, offsets, indexing="ij")


def moved(layers: Layers, down: Tensor, across: Tensor) -> Layers:
    """Reads the patches again at these places, which are in cells from the middle. Half are mirrored."""
    stack = torch.cat(layers, 1)
    across = across * (1 - 2 * Throw(len(stack), 1, 1, 1).chance(0.5))
    grid = torch.stack(torch.broadcast_tensors(across, down), 4)[:, 0] * 2 / stack.shape[2]
    stack = functional.grid_sample(stack, grid, "bicubic", "border", align_corners=False).clamp(0, 1)
    grey, lesion, ink, tissue = stack.split(1, 1)
    return Layers(grey, lesion, ink, tissue.round())


def smoothed(maps: Tensor, size: int) -> Tensor:
    return functional.avg_pool2d(maps, size, 1, size // 2, count_include_pad=False)


def rescanned(grey: Tensor, strength: float = 1) -> Tensor:
    """Gives other speckle, sharpening, gain with depth, grey map, black level and gain."""
    throw, cells = Throw(len(grey), 1, 1, 1), grey.shape[2]
    fine, coarse = waves(grey, cells * 3 // 4, cells // 2), waves(grey, cells // 2, cells // 4)
    speckle = torch.lerp(fine, coarse, throw.chance(0.5))
    grey = grey * (1 + throw.chance(0.4) * throw.uniform(0.03, 0.25 * strength) * speckle)
    soft = smoothed(grey, 3)
    soft = torch.lerp(soft, smoothed(soft, 5), throw.chance(0.4))
    grey = (grey + throw.chance(0.5) * throw.uniform(-1, 1.2 * strength) * (grey - soft)).clamp(min=0)
    field = throw.uniform(0, 0.2 * strength) * waves(grey, 3, 1) + throw.uniform(0, 0.1) * waves(grey, 3, 3)
    level = grey.mean((2, 3), keepdim=True) + 1e-3
    grey = level * (grey * field.exp() / level) ** throw.factor(0.28 * strength)
    grey = grey + level * throw.chance(0.45) * throw.uniform(-0.45, 0.3) * strength
    return (grey * throw.normal(0.05, 0.25).exp()).clamp(0, 1)


def inked(grey: Tensor, ink: Tensor, share: float) -> Tensor:
    """Burns calipers and text into this share of the patches."""
    throw = Throw(len(grey), 1, 1, 1)
    return torch.lerp(grey, throw.uniform(0.65, 1.1).clamp(max=1), ink * throw.chance(share))
