"""The opinion's networks are ImageNet classifiers that give log odds for each part of a patch."""

import re
from pathlib import Path
from typing import NamedTuple

import timm
from torch import Tensor, nn
from torch.nn import functional

BLACK = 0.012
"""Cells up to this level are the frame around the picture, or fluid: they say nothing about the gain."""
MASK_CELLS = 4
"""Each cell of the last stage but one also outlines the lesion, in this many parts a side."""
FIRST_RATE = 0.4
"""The first layers know edges and textures already, and learn at this share of the last ones' rate."""


class Backbone(NamedTuple):
    name: str
    """As timm publishes it."""
    revision: str
    rate: float
    skipped: float
    """In training, the last block is skipped for this share of the patches, and earlier ones for fewer."""

    def file(self, work: Path) -> Path:
        return work / f"{self.name}.safetensors"


ATTO = Backbone("convnext_atto.d2_in1k", "435c0a8d02d5b872e90c8cde36887465982cb399", 4e-4, 0.1)
EFFICIENT = Backbone("efficientnet_b0.ra_in1k", "1b5383e5f79cc0f7fc067e372f8f26a5fa73f26a", 1.2e-3, 0.15)


class Judgement(NamedTuple):
    maps: Tensor
    """Log odds, as batch × rows × columns × question. An answer is the mean of its map."""
    features: Tensor
    """What lies behind them, as batch × rows × columns × feature."""
    mask: Tensor


class Judge(nn.Module):
    def __init__(self, backbone: Backbone, work: Path, questions: int, stages: tuple[int, int] = (-2, -1)):
        super().__init__()
        self.backbone = backbone
        self.body = timm.create_model(
            backbone.name,
            pretrained=True,
            pretrained_cfg_overlay={"file": str(backbone.file(work))},
            features_only=True,
            out_indices=stages,
            in_chans=1,
            drop_path_rate=backbone.skipped,
        )
        finer, self.width = self.body.feature_info.channels()
        self.norm, self.answers = nn.LayerNorm(self.width), nn.Linear(self.width, questions)
        self.outliner = nn.Sequential(nn.LayerNorm(finer), nn.Linear(finer, MASK_CELLS**2))
        nn.init.normal_(self.answers.weight, std=0.005)

    def forward(self, patch: Tensor) -> Judgement:
        finer, last = (maps.permute(0, 2, 3, 1) for maps in self.body(levelled(patch)))
        features = self.norm(last)
        mask = functional.pixel_shuffle(self.outliner(finer).permute(0, 3, 1, 2), MASK_CELLS)
        return Judgement(self.answers(features), features, mask)

    def rate_of(self, name: str) -> float:
        """Returns a weight's learning rate. The new layers learn fastest."""
        if "body." not in name:
            return 2e-3
        stage = re.search(r"body\.(?:stages_|blocks\.)(\d)", name)
        depth = int(stage[1]) / (6 if self.backbone == EFFICIENT else 3) if stage else 0
        return self.backbone.rate * FIRST_RATE ** (1 - depth)


def levelled(patch: Tensor) -> Tensor:
    """Undoes the gain, and brings the grey levels near those of ImageNet's pictures."""
    lit = (patch > BLACK).float().mean((2, 3), keepdim=True)
    level = ((patch**2).mean((2, 3), keepdim=True) / (lit + 0.01)).sqrt() + 0.01
    return 2.2 * patch / level - 2
