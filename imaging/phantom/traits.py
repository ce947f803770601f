"""This module draws the lesions of a simulated study. Benign and malignant overlap in every trait."""

from dataclasses import dataclass

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray
from scipy.special import expit, ndtri

MALIGNANT_SHARE = 0.38
SECOND_LESION_SHARE = 0.05
VIEW_SHARES = (0.2, 0.42, 0.26, 0.12)
# Between the classes' mean suspicion, in standard deviations. It sets how hard the study is.
SEPARATION = 1.75


@dataclass(frozen=True)
class Phantom:
    """A phantom is a simulated lesion. Echo levels are in decibels above subcutaneous fat."""

    malignant: bool
    age: int
    patient: int
    """Patients count from 0. A few have two lesions."""
    views: int
    seed: int
    gland_db: float
    """This is the echo of the fibroglandular tissue around the mass."""
    diameter_mm: float
    """This is the diameter of a circle with the same area."""
    depth_to_width: float
    lobulation: float
    """It runs from 0, an ellipse, to 1, irregular."""
    spiculation: float
    """It runs from 0, none, to 1."""
    margin_mm: float
    """The mass fades into the tissue over this distance."""
    halo_db: float
    echo_db: float
    mottling_db: float
    posterior_db: float
    """This is enhancement behind the mass if positive, and shadowing if negative."""
    cyst: bool
    calcifications: int


def plan_lesions(seed: int, count: int = 120) -> list[Phantom]:
    """Return the lesions of a study, in order of patient. Nothing is rendered."""
    random = np.random.default_rng(seed)
    cancers = round(MALIGNANT_SHARE * count)
    suspicion = np.concatenate(
        [_normal_quantiles(cancers) + SEPARATION / 2, _normal_quantiles(count - cancers) - SEPARATION / 2]
    )
    lesions: list[Phantom] = []
    patient, age, has_two = -1, 0, True
    for index in random.permutation(count):
        malignant = bool(index < cancers)
        has_two = not has_two and random.random() < SECOND_LESION_SHARE
        if not has_two:
            patient += 1
            age = round(np.clip(random.normal(59 if malignant else 46, 12), 20, 88))
        lesions.append(_draw_lesion(malignant, age, patient, float(suspicion[index]), random))
    return lesions


def _normal_quantiles(count: int) -> NDArray[np.float64]:
    """Return an evenly spread normal sample, so that every seed gives a study of like difficulty."""
    return np.asarray(ndtri((np.arange(count) + 0.5) / count))


def _draw_lesion(malignant: bool, age: int, patient: int, suspicion: float, random: Generator) -> Phantom:
    def trait(benign: float, suspicious: float, onset: float = 0.0) -> float:
        """Return a value between two extremes, which follows the lesion's suspicion loosely."""
        weight = float(expit(1.3 * (suspicion - onset + random.normal(0, 0.6))))
        return benign + weight * (suspicious - benign)

    cyst = not malignant and suspicion < -0.6 and random.random() < 0.3
    return Phantom(
        malignant=malignant,
        age=age,
        patient=patient,
        views=1 + int(random.choice(len(VIEW_SHARES), p=VIEW_SHARES)),
        seed=int(random.integers(2**32)),
        gland_db=float(np.clip(random.normal(11.5 - 0.08 * (age - 50), 2), 6, 16)),
        diameter_mm=float(np.clip(random.lognormal(np.log(10), 0.25), 6, 14)),
        depth_to_width=trait(0.45, 1.15, onset=0.3) + (0.1 if cyst else 0),
        lobulation=0.1 if cyst else trait(0.15, 1),
        spiculation=0 if cyst else max(0, trait(-0.3, 1.0, onset=0.5)),
        margin_mm=0.2 if cyst else trait(0.2, 1.3, onset=0.3),
        halo_db=0 if cyst else max(0, trait(-2, 7, onset=0.5)),
        echo_db=random.uniform(-23, -17) if cyst else trait(-3.5, -9) + random.normal(0, 1.5),
        mottling_db=2 if cyst else trait(1.8, 3),
        posterior_db=random.uniform(6, 10) if cyst else trait(7, -15, onset=0.7),
        cyst=cyst,
        calcifications=0 if cyst else max(0, round(trait(-12, 7, onset=0.5))),
    )
