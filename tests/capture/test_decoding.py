import re
import struct
import zlib

import numpy as np
import pytest
from PIL import Image, ImageCms, ImageOps

from roomshape.capture import image_size, read_image
from roomshape.errors import RoomshapeError

KINDS = ["JPEG", "PNG", "WEBP", "HEIF", "AVIF", "TIFF", "BMP"]


@pytest.fixture(scope="module")
def rgb():
    y, x = np.mgrid[:96, :160]
    return np.stack([x * 1.5, y * 2.5, 40 + 150 * ((x < 48) & (y < 32))], axis=-1).astype(np.uint8)


def assert_alike(found, expected, levels=3):
    assert (found.shape, found.dtype) == (expected.shape, np.uint8)
    assert np.abs(found.astype(int) - expected).mean() < levels


@pytest.mark.parametrize("kind", KINDS)
def test_format_is_read_from_content_not_name(kind, rgb, encode, tmp_path):
    path = tmp_path / "Wohnküche (1).PnG"
    path.write_bytes(encode(rgb, kind, quality=95) if kind != "TIFF" else encode(rgb, kind))
    assert_alike(read_image(path), rgb)
    assert_alike(read_image(str(path), 80), rgb[::2, ::2])


@pytest.mark.parametrize(
    ("mode", "kind", "options"),
    [
        ("RGB", "JPEG", {"progressive": True}),
        ("CMYK", "JPEG", {}),
        ("CMYK", "TIFF", {}),
        ("L", "JPEG", {}),
        ("RGBA", "PNG", {}),
        ("LA", "PNG", {}),
        ("P", "PNG", {}),
        ("1", "PNG", {}),
        ("RGB", "JPEG", {"icc_profile": b"damaged", "exif": b"Exif\0\0damaged", "xmp": b"<damaged"}),
    ],
)
def test_colour_modes(mode, kind, options, rgb, encode):
    image = Image.fromarray(rgb).convert(mode)
    assert_alike(read_image(encode(image, kind, **options)), np.asarray(image.convert("RGB")))


@pytest.mark.parametrize("kind", ["PNG", "TIFF"])
def test_sixteen_bit_grey_is_scaled_not_clipped(kind, rgb, encode):
    found = read_image(encode(rgb[..., 0].astype(np.uint16) * 257, kind))
    assert np.array_equal(found, rgb[..., [0, 0, 0]])


def test_colour_profile_is_applied(rgb, encode):
    srgb, lab = ImageCms.createProfile("sRGB"), ImageCms.createProfile("LAB")
    image = ImageCms.profileToProfile(Image.fromarray(rgb), srgb, lab, outputMode="LAB")
    assert_alike(read_image(encode(image, "TIFF")), rgb)


def test_transparent_pixels_do_not_show(rgb, encode):
    alpha = np.full(rgb.shape[:2], 255, np.uint8)
    alpha[:20] = 0
    found = read_image(encode(np.dstack([rgb, alpha]), "PNG"))
    assert not found[:20].any()
    assert np.array_equal(found[20:], rgb[20:])


@pytest.mark.parametrize("kind", KINDS[:-1])
@pytest.mark.parametrize("orientation", [2, 3, 4, 5, 6, 7, 8])
def test_orientation_is_applied_once(kind, orientation, rgb, encode):
    stored = Image.fromarray(rgb)
    stored.getexif()[0x0112] = orientation
    shown = np.asarray(ImageOps.exif_transpose(stored))
    content = encode(rgb, kind, exif=stored.getexif().tobytes())
    assert image_size(content) == shown.shape[1::-1]
    assert_alike(read_image(content, 80), shown[::2, ::2], levels=5)
    assert np.array_equal(read_image(stored), shown)


def test_arrays_of_any_depth(rgb):
    for array in rgb, rgb / 255, rgb.astype(np.float32), rgb.astype(int), rgb.astype(np.uint16) * 257:
        assert np.array_equal(read_image(array), rgb)
    with pytest.raises(RoomshapeError, match=r"\[height, width, 3\]"):
        read_image(rgb.transpose(2, 0, 1))


def test_callers_image_is_left_at_full_size(rgb, encode, tmp_path):
    (tmp_path / "a.jpg").write_bytes(encode(rgb))
    with Image.open(tmp_path / "a.jpg") as image:
        assert read_image(image, 40).shape == (24, 40, 3)
        assert image.size == (160, 96)


def assert_refused(path, cause):
    with pytest.raises(RoomshapeError, match=f"^{re.escape(str(path))}: [^\n]*{cause}[^\n]*$"):
        read_image(path, 64)


def test_bad_files_get_one_line_naming_them(tmp_path):
    path = tmp_path / "room.jpg"
    assert_refused(path, "no such file")
    assert_refused(tmp_path, "")
    path.touch()
    assert_refused(path, "empty")
    path.write_text("<html>Not found</html>")
    assert_refused(path, "not an image")


@pytest.mark.parametrize("kind", [*KINDS, "progressive", "lzw"])
@pytest.mark.parametrize("share", [0.01, 0.5, 0.9])
def test_cut_off_files(kind, share, clouds, encode, tmp_path, capfd):
    special = {"progressive": ("JPEG", {"progressive": True}), "lzw": ("TIFF", {"compression": "tiff_lzw"})}
    kind, options = special.get(kind, (kind, {}))
    content = encode(clouds(160, 96), kind, **options)
    (tmp_path / "cut").write_bytes(content[: int(share * len(content))])
    assert_refused(tmp_path / "cut", "cut.off")
    assert not capfd.readouterr().err


def png_claiming(width, height, small):
    header = b"IHDR" + struct.pack(">II", width, height) + small[24:29]
    return small[:12] + header + struct.pack(">I", zlib.crc32(header)) + small[33:]


@pytest.mark.filterwarnings("ignore::PIL.Image.DecompressionBombWarning")
def test_size_limit_is_checked_on_the_header(rgb, encode):
    assert image_size(png_claiming(20_000, 12_500, encode(rgb, "PNG"))) == (20_000, 12_500)
    for height in 12_501, 60_000:
        with pytest.raises(RoomshapeError, match="250 megapixels"):
            read_image(png_claiming(20_000, height, encode(rgb, "PNG")))
