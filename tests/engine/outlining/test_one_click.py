import numpy as np
import pytest
from PIL import Image
from support.shapes import ellipse, save_scan, speckled, write

from sonocadx.engine.outlining.one_click import DISAGREEMENT, outline_by
from sonocadx.engine.study.marks import Method
from sonocadx.imaging.geometry import Point, dice
from sonocadx.imaging.scan import Scan


@pytest.mark.parametrize(("flags", "method"), [((), "horsch"), (("--method", "learned"), "learned")])
def test_segment_outlines_by_the_method_asked_for(cli, tmp_path, flags, method):
    image = save_scan(tmp_path / "a.png", 0)
    clicks = write(tmp_path / "clicks.csv", "image,x,y\na.png,70,50")
    document = cli.json("segment", clicks, "--out", tmp_path / "masks", *flags)
    assert (document["method"], document["masks"][0]["doubts"]) == (method, [])
    mask = np.array(Image.open(tmp_path / "masks" / "a.png")) == 255
    assert dice(mask, ellipse()) > 0.92
    scan = Scan.whole(np.array(Image.open(image)))
    same = [
        method
        for method in ("horsch", "learned")
        if (outline_by(Method(method), scan, Point(50, 70)).mask == mask).all()
    ]
    assert same == [method]


def test_a_disagreement_is_a_doubt_of_the_learned_outline_alone():
    """In tissue with no lesion, each method finds something else."""
    scan, click = Scan.whole(speckled(np.zeros((300, 400), bool))), Point(150, 200)
    learned, classical = (outline_by(method, scan, click) for method in (Method.LEARNED, Method.HORSCH))
    assert dice(learned.mask, classical.mask) < 0.7
    assert DISAGREEMENT in learned.doubts
    assert (
        DISAGREEMENT not in classical.doubts + outline_by(Method.LEARNED, scan, click, compare=False).doubts
    )
