import io
import subprocess
import sys

import gdcm
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image
from pydicom import Dataset, dcmread, dcmwrite, uid
from pydicom.dataset import FileMetaDataset
from pydicom.encaps import encapsulate, get_frame

from sonocadx.engine.importing.read_files import examine
from sonocadx.imaging.geometry import Box, Spacing
from sonocadx.imaging.io.dicom import GDCM_SYNTAXES
from sonocadx.imaging.io.identity import Identity
from sonocadx.imaging.io.read import read_frames, read_image
from sonocadx.imaging.scan import ASSUMED_SPACING, ImageError, Pane

pytestmark = pytest.mark.filterwarnings("ignore:::pydicom")

RAMP = np.add.outer(np.arange(40), 3 * np.arange(60) + 20).astype(np.uint8)
COLOUR = np.dstack([RAMP, 255 - RAMP, RAMP // 2])
WHOLE = Box(0, 0, 40, 60)
LOSSLESS = [uid.RLELossless, uid.JPEGLosslessSV1, uid.JPEGLSLossless, uid.JPEG2000Lossless]


def ultrasound(pixels=RAMP, photometric="MONOCHROME2", bits=8, **tags):
    dataset = Dataset()
    dataset.file_meta = FileMetaDataset()
    dataset.SOPClassUID, dataset.Modality = uid.UltrasoundImageStorage, "US"
    dataset.set_pixel_data(pixels, photometric, bits)
    dataset.SOPInstanceUID = "1.2.3"
    dataset.update(tags)
    return dataset


def region(top=0, left=0, bottom=40, right=60, delta=(0.007, 0.008), form=1, kind=1, units=3):
    item = Dataset()
    item.RegionSpatialFormat, item.RegionDataType = form, kind
    item.RegionLocationMinY0, item.RegionLocationMinX0 = top, left
    item.RegionLocationMaxY1, item.RegionLocationMaxX1 = bottom - 1, right - 1
    item.PhysicalUnitsXDirection = item.PhysicalUnitsYDirection = units
    item.PhysicalDeltaY, item.PhysicalDeltaX = delta
    return item


def with_regions(*regions, **tags):
    return ultrasound(SequenceOfUltrasoundRegions=list(regions), **tags)


def save(dataset, path):
    dcmwrite(path, dataset, enforce_file_format=True)
    return path


def with_frame(dataset, frame, syntax):
    dataset.PixelData = encapsulate([frame])
    dataset["PixelData"].VR = "OB"
    dataset.file_meta.TransferSyntaxUID = syntax
    return dataset


def compressed(dataset, syntax, path):
    if syntax == uid.JPEGBaseline8Bit:
        stream = io.BytesIO()
        Image.fromarray(dataset.pixel_array).save(stream, "JPEG", quality=98)
        if dataset.SamplesPerPixel == 3:
            dataset.PhotometricInterpretation = "YBR_FULL_422"
        return with_frame(dataset, stream.getvalue(), syntax)
    if syntax == uid.ExplicitVRLittleEndian:
        return dataset
    reader, change, writer = gdcm.ImageReader(), gdcm.ImageChangeTransferSyntax(), gdcm.ImageWriter()
    reader.SetFileName(str(save(dataset, path)))
    assert reader.Read()
    change.SetTransferSyntax(gdcm.TransferSyntax(gdcm.TransferSyntax.GetTSType(str(syntax))))
    change.SetInput(reader.GetImage())
    assert change.Change()
    writer.SetFileName(str(path))
    writer.SetFile(reader.GetFile())
    writer.SetImage(change.GetOutput())
    assert writer.Write()
    return dcmread(path)


@pytest.fixture
def path(tmp_path):
    return tmp_path / "IM0001"


@pytest.fixture
def read(path):
    return lambda dataset: read_image(save(dataset, path)).scan


@pytest.mark.parametrize("bits", [8, 10, 12, 16])
@pytest.mark.parametrize(("photometric", "expected"), [("MONOCHROME2", RAMP), ("MONOCHROME1", 255 - RAMP)])
def test_grey_is_scaled_by_bit_depth(read, bits, photometric, expected):
    stored = np.rint(RAMP / 255 * (2**bits - 1)).astype(np.uint8 if bits == 8 else np.uint16)
    assert np.array_equal(read(ultrasound(stored, photometric, bits)).pixels, expected)


@pytest.mark.parametrize("syntax", [uid.ExplicitVRLittleEndian, uid.RLELossless])
@pytest.mark.parametrize(("used", "claimed"), [(8, 12), (10, 12), (10, 16), (12, 12)])
def test_a_still_and_a_loop_are_scaled_by_the_bits_they_use(read, path, syntax, used, claimed):
    loop = np.stack([RAMP // 8, RAMP])
    stored = np.rint(loop / 255 * (2**used - 1)).astype(np.uint16)
    assert np.array_equal(read(ultrasound(stored[1], bits=claimed)).pixels, RAMP)
    frames = read_frames(save(compressed(ultrasound(stored, bits=claimed), syntax, path), path))
    assert np.array_equal([frame.scan.pixels for frame in frames], loop)


def test_signed_values_keep_their_order(read):
    assert np.array_equal(read(ultrasound((RAMP.astype(int) - 128).astype(np.int8))).pixels, RAMP)


def test_both_planar_orders_give_the_same_colours(read):
    planes = ultrasound(COLOUR, "RGB", PlanarConfiguration=1, PixelData=COLOUR.transpose(2, 0, 1).tobytes())
    assert np.array_equal(read(planes).pixels, COLOUR)
    assert np.array_equal(read(ultrasound(COLOUR, "RGB")).pixels, COLOUR)


@pytest.mark.parametrize("stream", ["JFIF", "Adobe", "bare"])
def test_a_jpeg_labelled_rgb_keeps_its_colours(read, stream):
    picture = Image.fromarray(COLOUR) if stream != "bare" else Image.frombytes("YCbCr", (60, 40), COLOUR)
    picture.save(saved := io.BytesIO(), "JPEG", quality=98, subsampling=0, keep_rgb=stream == "Adobe")
    frame = saved.getvalue()[:2] + saved.getvalue()[20 if stream == "bare" else 2 :]
    pixels = read(with_frame(ultrasound(COLOUR, "RGB"), frame, uid.JPEGBaseline8Bit)).pixels
    assert np.abs(pixels.astype(int) - COLOUR).mean() < 2


def test_uncompressed_ybr_with_shared_colour(read):
    y, blue, red = np.moveaxis(np.array(Image.fromarray(COLOUR).convert("YCbCr")), 2, 0)
    packed = np.dstack([y[:, ::2], y[:, 1::2], blue[:, ::2], red[:, ::2]]).tobytes()
    dataset = ultrasound(COLOUR, "RGB", PhotometricInterpretation="YBR_FULL_422", PixelData=packed)
    shared = np.dstack([y, *(plane[:, ::2].repeat(2, axis=1) for plane in (blue, red))])
    expected = Image.frombytes("YCbCr", (60, 40), shared).convert("RGB")
    assert np.abs(read(dataset).pixels.astype(int) - expected).max() <= 2


def test_ybr_is_converted_once(read, path):
    ybr = ultrasound(np.array(Image.fromarray(COLOUR).convert("YCbCr")), "YBR_FULL")
    jpeg = compressed(ultrasound(COLOUR, "RGB"), uid.JPEGBaseline8Bit, path)
    for dataset in (ybr, jpeg):
        assert np.abs(read(dataset).pixels.astype(int) - COLOUR).mean() < 2


@pytest.mark.parametrize(("entry", "gain"), [("u1", 1), ("<u2", 1), ("<u2", 256), (">u2", 256)])
def test_palettes(read, entry, gain):
    dataset, index = ultrasound(RAMP, "PALETTE COLOR"), np.arange(256)
    for name, table in {"Red": index, "Green": 255 - index, "Blue": index // 2}.items():
        dataset.add_new(f"{name}PaletteColorLookupTableDescriptor", "US", [256, 0, 8 if gain == 1 else 16])
        dataset.add_new(f"{name}PaletteColorLookupTableData", "OW", (table * gain).astype(entry).tobytes())
    if entry.startswith(">"):
        dataset.file_meta.TransferSyntaxUID = uid.ExplicitVRBigEndian
    assert np.array_equal(read(dataset).pixels, COLOUR)


def test_a_segmented_palette(read):
    dataset = ultrasound(RAMP, "PALETTE COLOR")
    black_to_white = np.array([0, 1, 0, 1, 255, 65535], "<u2").tobytes()
    for name in ("Red", "Green", "Blue"):
        dataset.add_new(f"{name}PaletteColorLookupTableDescriptor", "US", [256, 0, 16])
        dataset.add_new(f"Segmented{name}PaletteColorLookupTableData", "OW", black_to_white)
    assert np.array_equal(read(dataset).pixels, RAMP)


@pytest.mark.parametrize("syntax", LOSSLESS)
@pytest.mark.parametrize(
    ("stored", "photometric", "bits", "expected"),
    [
        (RAMP, "MONOCHROME2", 8, RAMP),
        (np.rint(RAMP / 255 * 4095).astype(np.uint16), "MONOCHROME2", 12, RAMP),
        (COLOUR, "RGB", 8, COLOUR),
    ],
)
def test_lossless_compression_is_exact(read, path, syntax, stored, photometric, bits, expected):
    dataset = compressed(ultrasound(stored, photometric, bits), syntax, path)
    assert dataset.file_meta.TransferSyntaxUID == syntax
    assert np.array_equal(read(dataset).pixels, expected)


@pytest.mark.parametrize("syntax", [uid.JPEGBaseline8Bit, *LOSSLESS])
def test_a_frame_cut_short_in_a_whole_file_is_refused(read, path, syntax):
    dataset = compressed(ultrasound(), syntax, path)
    frame = get_frame(dataset.PixelData, 0, number_of_frames=1)
    with pytest.raises(ImageError, match="truncated"):
        read(with_frame(dataset, frame[: len(frame) * 3 // 4], syntax))


@pytest.mark.parametrize(
    "damage",
    [
        lambda frame: frame[: len(frame) // 2] + b"\xff\xd9",
        lambda frame: frame[:2] + b"\xff\xe0\x00\x10JFIF\x00\x09" + bytes(8) + frame[2:],
    ],
    ids=["ends early", "unknown JFIF version"],
)
def test_a_lossless_jpeg_that_gdcm_pads_or_aborts_on_is_refused(read, path, damage):
    dataset = compressed(ultrasound(), uid.JPEGLosslessSV1, path)
    frame = get_frame(dataset.PixelData, 0, number_of_frames=1)
    with pytest.raises(ImageError, match="truncated or damaged"):
        read(with_frame(dataset, damage(frame), uid.JPEGLosslessSV1))


@pytest.mark.parametrize("syntax", [uid.ExplicitVRLittleEndian, *LOSSLESS])
def test_a_cine_gives_each_frame(path, syntax):
    loop = np.stack([RAMP, 255 - RAMP, RAMP // 2])
    frames = list(read_frames(save(compressed(ultrasound(loop, FrameTime=25), syntax, path), path)))
    assert (frames[0].frames, frames[0].tags.frame_ms) == (3, 25)
    assert np.array_equal([frame.scan.pixels for frame in frames], loop)


def test_a_jpeg_that_was_cut_and_closed_is_not_shown_half_grey(read, path):
    dataset = compressed(ultrasound(), uid.JPEGBaseline8Bit, path)
    frame = get_frame(dataset.PixelData, 0, number_of_frames=1)
    with pytest.raises(ImageError, match="truncated"):
        read(with_frame(dataset, frame[: len(frame) * 3 // 4] + b"\xff\xd9", uid.JPEGBaseline8Bit))
    grey = np.full_like(RAMP, 128)
    assert np.array_equal(read(compressed(ultrasound(grey), uid.JPEGBaseline8Bit, path)).pixels, grey)


def test_a_deflated_file(read):
    dataset = ultrasound()
    dataset.file_meta.TransferSyntaxUID = uid.DeflatedExplicitVRLittleEndian
    assert np.array_equal(read(dataset).pixels, RAMP)


def test_a_file_without_preamble_or_meta_header(path):
    dataset = ultrasound()
    del dataset.file_meta
    dcmwrite(path, dataset, implicit_vr=True)
    assert np.array_equal(read_image(path).scan.pixels, RAMP)


def test_regions_give_panes_and_the_rest_is_blanked(read):
    left, right = region(5, 2, 30, 30, delta=(-0.007, 0.008)), region(5, 30, 30, 61, delta=(0.01, 0.01))
    flow, spectrum = region(10, 10, 20, 20, kind=2), region(30, 0, 40, 60, form=3, kind=3)
    scan = read(with_regions(flow, spectrum, left, right, PixelSpacing=[0.3, 0.3]))
    assert scan.calibrated
    assert scan.panes == (
        Pane(Box(5, 2, 30, 30), pytest.approx((0.07, 0.08))),
        Pane(Box(5, 30, 30, 60), pytest.approx((0.1, 0.1))),
    )
    assert np.array_equal(scan.pixels[5:30, 2:], RAMP[5:30, 2:])
    assert np.count_nonzero(scan.pixels) == 25 * 58


def test_a_region_that_overshoots_on_one_axis_keeps_its_scale_and_blanking(path):
    image = read_image(save(with_regions(region(12, 10, 47, 52)), path))
    assert image.scan.panes == (Pane(Box(12, 10, 40, 52), pytest.approx((0.07, 0.08))),)
    assert (image.scan.calibrated, image.blanked, image.warning) == (True, True, "")
    assert not image.scan.pixels[:12].any()


@pytest.mark.parametrize(
    ("boxes", "blanked"),
    [
        ([(80, 100, 560, 700)], True),
        ([(30, 0, 600, 400), (30, 400, 600, 800)], True),
        ([], False),
        ([(1, 1, 600, 800)], False),
        ([(15, 0, 600, 800)], False),
        ([(0, 0, 600, 400), (0, 400, 600, 800)], False),
        ([(0, 60, 600, 740)], False),
        ([(0, 0, 500, 800)], False),
        ([(80, 0, 600, 400), (0, 400, 600, 800)], False),
    ],
)
def test_banners_count_as_blanked_only_with_a_band_above_every_region(path, boxes, blanked):
    dataset = with_regions(*(region(*box) for box in boxes), pixels=np.full((600, 800), 90, np.uint8))
    assert read_image(save(dataset, path)).blanked == blanked


def test_flow_is_found_in_any_frame_and_is_small_where_it_is_declared(path):
    loop = np.full((7, 120, 160, 3), 90, np.uint8)
    loop[3, 50:57, 70:77] = [(150 + 15 * step, 20, 0) for step in range(7)]
    for box, expected in (((40, 60, 80, 100), True), ((70, 20, 100, 60), False)):
        regions = region(12, 10, 120, 160), region(*box, kind=2)
        assert examine(save(with_regions(*regions, pixels=loop, photometric="RGB"), path)).doppler == expected


def test_a_coloured_banner_does_not_make_a_colour_scan(read):
    pixels = np.dstack([RAMP] * 3)
    pixels[:5] = (0, 0, 200)
    assert read(ultrasound(pixels, "RGB", SequenceOfUltrasoundRegions=[region(top=5)])).pixels.ndim == 2


@pytest.mark.parametrize(
    ("dataset", "spacing", "calibrated"),
    [
        (ultrasound(PixelSpacing=[0.05, 0.06]), (0.05, 0.06), True),
        (with_regions(region(units=0), PixelSpacing=[0.05, 0.06]), (0.05, 0.06), True),
        (with_regions(region(bottom=90)), (0.07, 0.08), True),
        (ultrasound(), ASSUMED_SPACING, False),
        (ultrasound(PixelSpacing=[1, 1]), ASSUMED_SPACING, False),
        (ultrasound(PixelSpacing=0.1), ASSUMED_SPACING, False),
        (ultrasound(PixelAspectRatio=[3, 2]), (0.15, 0.1), False),
        (ultrasound(PixelAspectRatio=[3, 0]), ASSUMED_SPACING, False),
        (with_regions(region(delta=(0, 0))), ASSUMED_SPACING, False),
        (with_regions(region(delta=(float("nan"), 0.01))), ASSUMED_SPACING, False),
        (with_regions(region(10, 10, 80, 120), PixelSpacing=[0.07, 0.08]), ASSUMED_SPACING, False),
        (with_regions(region(10, 10, 46, 69)), ASSUMED_SPACING, False),
        (with_regions(region(0, 0, 42, 63)), (0.07, 0.08), True),
    ],
)
def test_scale(read, dataset, spacing, calibrated):
    scan = read(dataset)
    assert scan.panes == (Pane(WHOLE, pytest.approx(Spacing(*spacing))),)
    assert scan.calibrated == calibrated


def test_identity(path):
    tags = {"PatientID": "P7", "PatientName": "Müller^Anna", "AccessionNumber": "A1", "Laterality": "L"}
    dataset = ultrasound(SpecificCharacterSet="ISO_IR 192", SeriesInstanceUID="1.2.4", **tags)
    image = read_image(save(dataset, path))
    assert image.identity == Identity("P7", "Müller^Anna", "A1", "1.2.4", "L", instance="1.2.3")
    assert not image.simulated


@pytest.mark.parametrize(
    ("dataset", "cause"),
    [
        (ultrasound(Modality="MG", SOPClassUID=uid.SecondaryCaptureImageStorage), "not an ultrasound"),
        (ultrasound(Rows=6000, Columns=6000), "25 million pixels"),
        (ultrasound(Rows=41), "truncated"),
        (ultrasound(Columns=50), "contradicts the size"),
        (ultrasound(NumberOfFrames=2001), "2,000 frames"),
        (with_frame(ultrasound(), b"film", uid.MPEG2MPML), "compression is not supported"),
        (with_frame(ultrasound(BitsStored=12), b"deep", uid.JPEGExtended12Bit), "not supported"),
    ],
)
def test_refusals_give_the_cause(read, dataset, cause):
    with pytest.raises(ImageError, match=cause):
        read(dataset)


def test_faulty_values_are_neither_warned_of_nor_logged(path):
    save(ultrasound(AccessionNumber="SECRET" * 5, SeriesInstanceUID="SECRET"), path)
    script = (
        "import logging, pathlib, sys; logging.basicConfig(level=logging.DEBUG);"
        "from sonocadx.imaging.io.read import read_image;"
        "print(read_image(pathlib.Path(sys.argv[1])).identity.series)"
    )
    result = subprocess.run([sys.executable, "-c", script, path], capture_output=True, text=True, check=True)
    assert (result.stdout.strip(), result.stderr) == ("SECRET", "")


@pytest.mark.parametrize("syntax", [uid.ExplicitVRLittleEndian, uid.JPEGBaseline8Bit, *LOSSLESS])
def test_damaged_bytes_give_an_image_or_an_image_error(path, syntax):
    whole = save(compressed(with_regions(region(top=5)), syntax, path), path).read_bytes()

    examples = 3 if syntax in GDCM_SYNTAXES else 40  # a faulty GDCM example ends a process

    @settings(max_examples=examples, derandomize=True, deadline=None, database=None)
    @given(st.dictionaries(st.integers(128, len(whole) - 1), st.integers(0, 255), min_size=1, max_size=4))
    def check(changes):
        path.write_bytes(bytes(changes.get(place, byte) for place, byte in enumerate(whole)))
        try:
            scan = read_image(path).scan
        except ImageError:
            return
        assert scan.pixels.dtype == np.uint8
        assert all(scan.pixels[pane.box.slices].size for pane in scan.panes)

    check()
