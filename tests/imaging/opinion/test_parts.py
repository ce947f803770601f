"""Tests the parts of the opinion that need no network."""

import itertools
from collections import Counter

import numpy as np
import pytest
from scipy.special import logit

from sonocadx.imaging.geometry import Box, Point, Spacing
from sonocadx.imaging.opinion.crop import CLOSE, Lesion, Square
from sonocadx.imaging.opinion.descriptors import stated_terms, term_chances
from sonocadx.imaging.opinion.evidence import Evidence
from sonocadx.imaging.opinion.members import MEMBERS, members_without
from sonocadx.imaging.opinion.targets import TARGETS
from sonocadx.imaging.scan import Pane, Scan


def block(shape, rows, columns):
    mask = np.zeros(shape, bool)
    mask[slice(*rows), slice(*columns)] = True
    return mask


def test_the_patch_is_square_in_the_tissue_whatever_the_shape_of_the_pixels():
    outline = block((400, 200), (160, 240), (70, 130))
    scan = Scan.whole(np.where(outline, 255, 51).astype(np.uint8), Spacing(0.1, 0.2))
    patch = (Lesion(scan, outline).patch(CLOSE)[0, 0] - 0.2) / 0.8
    cell_mm = (1.3 * 12 + 0.15 * 40) / CLOSE.cells
    assert patch[:, 80].sum() * cell_mm == pytest.approx(8, abs=0.01)
    assert patch[80].sum() * cell_mm == pytest.approx(12, abs=0.01)


def test_the_patch_shows_nothing_of_the_other_pane():
    panes = tuple(Pane(Box(0, left, 200, left + 200), Spacing(0.1, 0.1)) for left in (0, 200))
    pixels = np.where(np.arange(400) < 200, 255, 51).astype(np.uint8)[None].repeat(200, 0)
    patch = Lesion(Scan(pixels, panes, True), block((200, 400), (80, 120), (200, 240))).patch(CLOSE)
    assert np.unique(patch.round(4)).tolist() == pytest.approx([0, 0.2])


def test_each_patient_is_unseen_by_three_members_and_no_two_members_leave_out_the_same_patients():
    unseen = [members_without(patient) for patient in range(1, 271)]
    assert {len(set(members)) for members in unseen} == {3}
    assert Counter(itertools.chain(*unseen)) == dict.fromkeys(MEMBERS, 90)
    assert max(Counter(pair for trio in unseen for pair in itertools.combinations(trio, 2)).values()) == 30


@pytest.mark.parametrize(
    ("chances", "terms", "confidence"),
    [
        ((0.7, 0.2, 0.1, 0.1, 0.1), ("circumscribed",), 0.7),
        ((0.2, 0.6, 0.1, 0.1, 0.45), ("indistinct", "spiculated"), 0.8),
        ((0.4, 0.1, 0.2, 0.1, 0.1), ("angular",), 0.6),
    ],
)
def test_a_margin_is_circumscribed_or_has_at_least_one_other_term(chances, terms, confidence):
    answers = np.zeros(len(TARGETS))
    answers[[subject == "margin" for subject, _ in TARGETS]] = logit(chances)
    assert stated_terms("margin", term_chances("margin", answers, 1, 1)) == (terms, pytest.approx(confidence))


@pytest.mark.parametrize(("depth_to_width", "term"), [(0.5, "parallel"), (2, "not parallel")])
def test_orientation_follows_the_outline(depth_to_width, term):
    chances = term_chances("orientation", np.zeros(len(TARGETS)), depth_to_width, 2)
    assert stated_terms("orientation", chances) == ((term,), pytest.approx(0.8))


def test_evidence_lies_where_its_part_of_the_square_does():
    log_odds = np.zeros((5, 5))
    log_odds[1, 3] = -2
    square = Square(Point(100, 200), np.array([100.0, 200.0]), Box(0, 0, 300, 260))
    picture = Evidence(log_odds, square).on((300, 400))
    assert np.unravel_index(picture.argmin(), picture.shape) == (80, 240)
    assert picture.max() == 0
    assert not picture[~block((300, 400), (50, 150), (100, 260))].any()
