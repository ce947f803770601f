"""Trains the learned outline and writes it to resources/models. See docs/methods/outline-model.md.

    pip install torch safetensors onnx huggingface_hub
    python tools/train_outline.py CHECKPOINT.pt

Each member leaves out a fifth of the BrEaST patients. A run that is stopped goes on from its checkpoint.
SONOCADX_DATA names the folder that holds breast-usg (default: ../shared).
"""

import sys
import time
from argparse import ArgumentParser, RawDescriptionHelpFormatter
from dataclasses import replace
from pathlib import Path

import numpy as np
import torch
from huggingface_hub import hf_hub_download
from outline_examples import Examples, Lesion
from outline_export import export
from outline_network import Member, Pretrained, Trunk
from torch import Tensor, nn
from torch.nn import functional

from sonocadx.imaging.phantom.simulate import plan_lesions, render
from sonocadx.imaging.segmentation.learned import MEMBERS, fold_of
from sonocadx.imaging.segmentation.patch import CELLS, WIDTHS

ROOT = Path(__file__).parents[1]
sys.path.append(str(ROOT / "benchmarks"))
from breast_usg import load_cases  # noqa: E402

RESNET = "timm/resnet18.a1_in1k"
RESNET_REVISION = "491b427b45c94c7fb0e78b5474cc919aff584bbf"
BATCH = [*MEMBERS] * 3 + [len(MEMBERS)]
"""Where each patch of a step comes from: three from each fold, and one from the simulated scans."""
STEPS = 4000
WARM_UP = 40
SAVE_EVERY = 100
RATE = 5e-3
ENCODER_RATE = 2e-3
DECAY = 0.08
SIMULATED = 150
SIMULATION_SEED = 7_000_001
"""Far from the seeds of the demo study and the benchmark."""
AREAS = torch.tensor(np.outer(WIDTHS, WIDTHS), dtype=torch.float32)
BLUR = torch.ones(CELLS, CELLS).triu(-6).tril(6) / 13


def simulated_lesions() -> list[Lesion]:
    """Every other one is strongly spiculated."""
    phantoms = plan_lesions(SIMULATION_SEED, SIMULATED)
    phantoms[::2] = [replace(one, spiculation=0.6 + one.spiculation) for one in phantoms[::2]]
    return [(scan.pixels, truth) for scan, truth in (render(one, 0) for one in phantoms)]


def loss_of(logits: Tensor, truth: Tensor) -> Tensor:
    """Dice by area, plus cross-entropy that counts most at the margin, and there at spicules and notches."""
    chances = logits.sigmoid()
    shared, both = ((maps * AREAS).sum((1, 2, 3)) for maps in (chances * truth, chances + truth))
    around = BLUR @ truth @ BLUR
    entropy = functional.binary_cross_entropy_with_logits(logits, truth, 1 + 8 * (around - truth).abs())
    return 1 - (2 * shared / (both + 1e-6)).mean() + entropy


def train(source: Pretrained, checkpoint: Path, steps: int) -> tuple[Trunk, nn.ModuleList]:
    """All members learn side by side, so that a patch is made, and put through the trunk, only once."""
    torch.manual_seed(0)
    trunk = Trunk(source).to(memory_format=torch.channels_last)
    members = nn.ModuleList(Member(source) for _ in MEMBERS).to(memory_format=torch.channels_last)
    groups = [
        {"params": [weights for name, weights in members.named_parameters() if ("encoder" in name) == kind]}
        for kind in (True, False)
    ]
    optimiser, done = torch.optim.AdamW(groups, weight_decay=DECAY, fused=True), 0
    if checkpoint.exists():
        done, weights, moments = torch.load(checkpoint)
        members.load_state_dict(weights)
        optimiser.load_state_dict(moments)
    cases, random = load_cases(), np.random.default_rng(done)
    folds = [[(one.pixels, one.truth) for one in cases if fold_of(one.number) == fold] for fold in MEMBERS]
    supplies = [Examples(lesions, random) for lesions in (*folds, simulated_lesions())]
    losses = []
    for step in range(done + 1, steps + 1):
        for group, rate in zip(optimiser.param_groups, (ENCODER_RATE, RATE), strict=True):
            group["lr"] = rate * min(step / WARM_UP, 1 - step / steps)
        drawn = zip(*(supplies[fold].draw() for fold in BATCH), strict=True)
        patches, truth = (torch.from_numpy(np.array(part, np.float32)) for part in drawn)
        maps = [one.contiguous(memory_format=torch.channels_last) for one in trunk(patches)]
        for fold, member in enumerate(members):
            allowed = torch.tensor(BATCH) != fold
            logits = member(*(one[allowed] for one in (patches, *maps)))
            loss = loss_of(logits, truth[allowed, None])
            loss.backward()
            losses.append(loss.item())
        optimiser.step()
        optimiser.zero_grad()
        if step % SAVE_EVERY == 0 or step == steps:
            torch.save((step, members.state_dict(), optimiser.state_dict()), checkpoint.with_suffix(".new"))
            checkpoint.with_suffix(".new").replace(checkpoint)
            print(f"step {step}, loss {np.mean(losses):.3f}, {time.process_time():.0f} s", flush=True)
            losses.clear()
    return Trunk(source), members


def main() -> None:
    parser = ArgumentParser(description=__doc__, formatter_class=RawDescriptionHelpFormatter)
    parser.add_argument("checkpoint", type=Path, help="a file for the state of the training")
    parser.add_argument("--steps", type=int, default=STEPS)
    parser.add_argument("--out", type=Path, default=ROOT / "resources" / "models", help="for the ONNX files")
    options = parser.parse_args()
    source = Pretrained(Path(hf_hub_download(RESNET, "model.safetensors", revision=RESNET_REVISION)))
    export(*train(source, options.checkpoint, options.steps), options.out)


if __name__ == "__main__":
    main()
