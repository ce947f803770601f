"""Tests the shipped ensemble on simulated scans."""

import numpy as np
import pytest
from PIL import Image, ImageDraw
from scipy.special import logit
from skimage import data

from sonocadx.imaging.geometry import Spacing, centroid
from sonocadx.imaging.networks import SHIPPED, weights_digest
from sonocadx.imaging.opinion import refusal
from sonocadx.imaging.opinion.card import read_card
from sonocadx.imaging.opinion.embedding import NAMES, embed
from sonocadx.imaging.opinion.members import MEMBERS
from sonocadx.imaging.opinion.view import judge_view
from sonocadx.imaging.phantom.simulate import plan_lesions, render
from sonocadx.imaging.scan import ImageError, Scan

PHANTOMS = plan_lesions(5, 40)
SCAN, OUTLINE = render(PHANTOMS[0], 0)


def disc(shape, radius):
    return np.hypot(*(np.indices(shape) - np.reshape(shape, (2, 1, 1)) / 2)) < radius


def test_the_card_belongs_to_the_weights_and_all_stay_under_60_mb():
    assert (read_card().digest, read_card().members) == (weights_digest("opinion"), len(MEMBERS))
    assert sum(len(file.read_bytes()) for file in SHIPPED.iterdir()) < 60e6


def test_a_new_scan_is_judged_by_all_members_and_the_evidence_adds_up_to_its_score():
    opinion = judge_view(SCAN, OUTLINE)
    assert (opinion.members, opinion.training, opinion.refusal) == (MEMBERS, None, "")
    assert len(set(opinion.logits)) == len(MEMBERS)
    score = opinion.evidence.log_odds.mean() + logit(read_card().prevalence)
    assert score == pytest.approx(np.mean(opinion.logits))
    assert opinion.descriptors.keys() == read_card().kappas.keys()
    assert judge_view(SCAN, OUTLINE, (7, 2)).logits == (opinion.logits[7], opinion.logits[2])


def test_spiculated_lesions_score_above_smooth_ones():
    ordered = sorted(PHANTOMS, key=lambda phantom: phantom.spiculation)
    scores = [
        np.mean(judge_view(*render(phantom, 0), (0, 1, 2)).logits) for phantom in ordered[:3] + ordered[-3:]
    ]
    assert np.mean(scores[3:]) > np.mean(scores[:3]) + 1


def test_neither_mirroring_nor_zoom_nor_gain_nor_a_frame_changes_the_score():
    def score(pixels, outline):
        return np.mean(judge_view(Scan.whole(pixels), outline, (0, 4)).logits)

    plain = score(SCAN.pixels, OUTLINE)
    assert score(SCAN.pixels[:, ::-1], OUTLINE[:, ::-1]) == pytest.approx(plain, abs=1e-3)
    assert score(SCAN.pixels // 2, OUTLINE) == pytest.approx(plain, abs=0.2)
    assert score(np.pad(SCAN.pixels, 200), np.pad(OUTLINE, 200)) == pytest.approx(plain, abs=0.1)
    enlarged = (picture.repeat(4, 0).repeat(4, 1) for picture in (SCAN.pixels, OUTLINE))
    assert score(*enlarged) == pytest.approx(plain, abs=0.3)


@pytest.mark.parametrize("colour", ["white", "yellow", "lime"])
def test_calipers_across_the_lesion_do_not_change_the_score(colour):
    picture, (row, column) = Image.fromarray(SCAN.pixels).convert("RGB"), centroid(OUTLINE)
    pen = ImageDraw.Draw(picture)
    for x in range(round(column) - 40, round(column) + 41, 20):
        pen.line((x - 6, row, x + 6, row), colour, 2)
        pen.line((x, row - 6, x, row + 6), colour, 2)
    marked, plain = (
        np.mean(judge_view(Scan.whole(pixels), OUTLINE, (0, 4)).logits)
        for pixels in (np.asarray(picture), SCAN.pixels)
    )
    assert marked == pytest.approx(plain, abs=0.15)


@pytest.mark.parametrize("name", ["coins", "chelsea", "rocket"])
def test_a_photograph_that_it_never_saw_is_refused(name):
    grey = Scan.whole(getattr(data, name)()).grey.astype(np.uint8)
    assert judge_view(Scan.whole(grey), disc(grey.shape, 40), (0,)).refusal == refusal.NOT_BREAST


def test_flow_a_deep_scan_and_a_speck_are_refused():
    flow = np.dstack([SCAN.pixels] * 3)
    vessel = disc(SCAN.shape, 12)
    flow[vessel] = np.random.default_rng(0).integers((150, 0, 0), (256, 60, 30), (vessel.sum(), 3))
    speck = np.zeros_like(OUTLINE)
    speck[tuple(map(round, centroid(OUTLINE)))] = True
    assert judge_view(Scan.whole(flow), OUTLINE, (0,)).refusal == refusal.COLOUR
    assert judge_view(SCAN.rescaled(Spacing(0.4, 0.4)), OUTLINE, (0,)).refusal == refusal.TOO_DEEP
    assert judge_view(SCAN, speck, (0,)).refusal == refusal.TOO_SMALL
    with pytest.raises(ImageError, match="empty"):
        judge_view(SCAN, np.zeros_like(OUTLINE))


def test_the_embedding_tells_lesions_apart_and_not_their_gain():
    plain = np.array(embed(SCAN, OUTLINE))
    darker, other = embed(Scan.whole(SCAN.pixels // 2), OUTLINE), embed(*render(PHANTOMS[1], 0))
    assert len(plain) == len(NAMES)
    assert np.linalg.norm(plain - darker) < 0.3 * np.linalg.norm(plain - other)
