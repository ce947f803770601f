import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import ExifTags, Image, ImageFilter

from sonocadx.imaging.geometry import dice
from sonocadx.imaging.io.identity import Identity
from sonocadx.imaging.io.masks import read_mask, write_mask
from sonocadx.imaging.io.read import read_frames, read_image
from sonocadx.imaging.scan import ASSUMED_SPACING, ImageError

pytestmark = pytest.mark.filterwarnings("ignore:::PIL")

GREY = np.random.default_rng(0).integers(0, 256, (40, 60), dtype=np.uint8)
COLOUR = np.dstack([GREY, 255 - GREY, GREY // 2])
DISC = np.hypot(*np.ogrid[-18:22, -25:35]) < 12
FORMATS = ["PNG", "JPEG", "BMP", "TIFF"]


@pytest.fixture
def save(tmp_path):
    def save(picture, kind="PNG", **options):
        picture = picture if isinstance(picture, Image.Image) else Image.fromarray(picture)
        picture.save(tmp_path / "Jane Doe", kind, **options)
        return tmp_path / "Jane Doe"

    return save


def painted(inside, outside):
    return np.where(DISC[..., None], inside, outside).astype(np.uint8).squeeze()


@pytest.mark.parametrize("kind", ["PNG", "BMP", "TIFF"])
def test_a_picture_is_anonymous_and_uncalibrated_whatever_its_dpi(save, kind):
    image = read_image(save(COLOUR, kind, dpi=(300, 300)))
    assert np.array_equal(image.scan.pixels, COLOUR)
    assert (image.scan.calibrated, image.scan.panes[0].spacing) == (False, ASSUMED_SPACING)
    assert (image.frames, image.simulated, image.identity) == (1, False, Identity("", "", "", "", ""))


@pytest.mark.parametrize("mode", ["L", "LA", "P", "RGB", "RGBA"])
def test_grey_comes_back_as_one_channel(save, mode):
    assert np.array_equal(read_image(save(Image.fromarray(GREY).convert(mode))).scan.pixels, GREY)


@pytest.mark.parametrize("kind", ["PNG", "TIFF"])
@pytest.mark.parametrize("bits", [8, 10, 12, 16])
def test_16_bit_pictures_keep_their_greys(save, kind, bits):
    stored = np.rint(GREY / 255 * (2**bits - 1)).astype(np.uint16)
    assert np.array_equal(read_image(save(stored, kind)).scan.pixels, GREY)


@pytest.mark.parametrize("white", [1, 255])
def test_floating_point_tiff(save, white):
    stored = (GREY / 255 * white).astype(np.float32)
    assert np.array_equal(read_image(save(stored, "TIFF")).scan.pixels, GREY)


def test_what_is_transparent_is_black(save):
    assert np.array_equal(read_image(save(np.dstack([GREY, painted(255, 0)]))).scan.pixels, GREY * DISC)


@pytest.mark.parametrize("kind", ["PNG", "TIFF"])
def test_exif_orientation_is_honoured(save, kind):
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = 6
    assert np.array_equal(read_image(save(COLOUR, kind, exif=exif)).scan.pixels, np.rot90(COLOUR, -1))


def test_the_pages_of_a_16_bit_stack_share_one_depth(save):
    loop = np.stack([GREY // 8, GREY])
    dark, bright = np.rint(loop / 255 * 1023).astype(np.uint16)
    frames = read_frames(save(dark, "TIFF", save_all=True, append_images=[Image.fromarray(bright)]))
    assert np.array_equal([frame.scan.pixels for frame in frames], loop)


def test_a_tiff_stack_gives_its_first_page(save):
    image = read_image(save(GREY, "TIFF", save_all=True, append_images=[Image.fromarray(255 - GREY)]))
    assert image.frames == 2
    assert np.array_equal(image.scan.pixels, GREY)


@pytest.mark.parametrize("reader", [read_image, read_mask])
@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda path: None, "cannot be opened"),
        (lambda path: path.mkdir(), "not a regular file"),
        (lambda path: path.touch(), "empty"),
        (lambda path: path.write_text("Jane Doe, 54"), "not a readable"),
        (lambda path: Image.new("1", (5001, 5000)).save(path, "PNG"), "25 million pixels"),
    ],
)
def test_refusals_give_the_cause_and_not_the_name(tmp_path, reader, make, cause):
    make(tmp_path / "Jane Doe")
    with pytest.raises(ImageError, match=cause) as refusal:
        reader(tmp_path / "Jane Doe")
    assert "Jane" not in str(refusal.value)


@pytest.mark.parametrize("kind", FORMATS)
def test_a_truncated_picture_is_refused(save, kind):
    path = save(GREY, kind)
    path.write_bytes(path.read_bytes()[:-300])
    with pytest.raises(ImageError, match="truncated"):
        read_image(path)


@pytest.mark.parametrize("kind", FORMATS)
def test_damaged_bytes_give_an_image_or_an_image_error(save, kind):
    path = save(COLOUR[:10, :10], kind)
    whole = path.read_bytes()

    @settings(max_examples=40, derandomize=True, deadline=None, database=None)
    @given(st.dictionaries(st.integers(0, len(whole) - 1), st.integers(0, 255), min_size=1, max_size=4))
    def check(changes):
        path.write_bytes(bytes(changes.get(place, byte) for place, byte in enumerate(whole)))
        try:
            pixels = read_image(path).scan.pixels
        except ImageError:
            return
        assert pixels.dtype == np.uint8
        assert pixels.size > 0

    check()


@pytest.mark.parametrize(
    "picture",
    [
        DISC,
        DISC.astype(np.uint16),
        painted(1, 0),
        painted(255, 0),
        painted(0, 255),
        painted((0, 0, 128), 0),
        painted((253, 231, 36), (68, 1, 84)),
        painted(255, (255, 255, 255, 0)),
        painted((0, 0, 0, 255), 0),
        painted(255, (0, 0, 0, 255)),
        Image.fromarray(painted((128, 0, 0), 0)).quantize(2),
        (DISC * (1 + GREY % 3)).astype(np.uint8),
    ],
)
def test_masks_in_every_convention(save, picture):
    assert np.array_equal(read_mask(save(picture)), DISC)


@pytest.mark.parametrize("fill", [255, (255, 0, 0)])
def test_a_jpeg_mask_loses_its_ringing(save, fill):
    assert dice(read_mask(save(painted(fill, 0), "JPEG", quality=60)), DISC) > 0.97


def test_a_soft_edge_is_cut_half_way(save):
    soft = Image.fromarray(painted(255, 0)).filter(ImageFilter.GaussianBlur(1))
    assert dice(read_mask(save(soft)), DISC) > 0.98


@pytest.mark.parametrize("picture", [painted(0, 0), painted((0, 0, 0, 255), (0, 0, 0, 255))])
def test_an_empty_mask_is_returned_as_it_is(save, picture):
    assert np.array_equal(read_mask(save(picture)), np.zeros_like(DISC))


def test_a_scan_is_not_a_mask(save):
    with pytest.raises(ImageError, match="not a mask"):
        read_mask(save(GREY))


def test_a_written_mask_is_an_8_bit_png(tmp_path):
    write_mask(tmp_path / "mask", DISC)
    with Image.open(tmp_path / "mask") as picture:
        assert (picture.format, picture.mode) == ("PNG", "L")
        assert np.array_equal(picture, painted(255, 0))
    with pytest.raises(ImageError, match="cannot be written"):
        write_mask(tmp_path / "absent" / "mask", DISC)
