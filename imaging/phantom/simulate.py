"""This simulates breast sonograms with known outlines and pathology, for the demo study and for tests."""

import numpy as np

from sonocadx.imaging.geometry import Mask
from sonocadx.imaging.io.simulated_mark import burn_label, write_dicom
from sonocadx.imaging.phantom.beam import SPACING, form_image
from sonocadx.imaging.phantom.mass import cut_mass, embed_mass, true_outline
from sonocadx.imaging.phantom.tissue import breast_tissue
from sonocadx.imaging.phantom.traits import Phantom, plan_lesions
from sonocadx.imaging.scan import Scan

__all__ = ["Phantom", "plan_lesions", "render", "write_dicom"]


def render(phantom: Phantom, view: int) -> tuple[Scan, Mask]:
    """Return one plane through the lesion, and its true outline. The same arguments give the same pixels."""
    random = np.random.default_rng([phantom.seed, view])
    section = cut_mass(phantom, random)
    tissue_db = breast_tissue(phantom, section, random)
    pixels = form_image(embed_mass(tissue_db, phantom, section, random), random)
    return Scan.whole(burn_label(pixels), SPACING), true_outline(section)
