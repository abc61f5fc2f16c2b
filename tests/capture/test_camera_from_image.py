from dataclasses import astuple, replace

import cv2
import numpy as np
import pytest
from PIL import Image
from PIL.ExifTags import IFD, Base

from roomshape.capture import Judgement, open_capture
from roomshape.capture.continuity import seam_gap
from roomshape.errors import RoomshapeError
from roomshape.geometry.camera import View

LEVEL = View(512, 256)
PHOTO = View(400, 300, "perspective", 78, -14, 3)
SWEEP = View(640, 180, "equirectangular", 220, 1, -2, 24, -33)


def assert_view(found, expected, within_deg=0.5):
    assert astuple(found) == pytest.approx(astuple(expected), abs=within_deg)


def gpano(as_elements=False, **tags):
    attributes = "" if as_elements else " ".join(f'p:{name}="{value}"' for name, value in tags.items())
    elements = "".join(f"<p:{name}>{value}</p:{name}>" for name, value in tags.items()) * as_elements
    return (
        '<?xpacket begin=""?><x xmlns:p="http://ns.google.com/photos/1.0/panorama/">'
        f'<d {attributes}>{elements}</d></x><?xpacket end="w"?>\0\0'
    ).encode()


def crop_tags(left, top, width, height, **more):
    return gpano(
        FullPanoWidthPixels=3600,
        FullPanoHeightPixels=1800,
        CroppedAreaLeftPixels=left,
        CroppedAreaTopPixels=top,
        CroppedAreaImageWidthPixels=width,
        CroppedAreaImageHeightPixels=height,
        **more,
    )


def exif(orientation=1, **tags):
    block = Image.Exif()
    block[Base.Orientation] = orientation
    block.get_ifd(IFD.Exif).update({Base[name]: value for name, value in tags.items()})
    return block.tobytes()


def judge_saying(scene=(1, 0, 0), pitch_deg=0.0, focal=0.6):
    mean = np.array([np.radians(pitch_deg), 0, np.log(focal)])
    return lambda rgb: Judgement(*scene, mean, np.array([0.03, 0.02, 0.05]))


def never(rgb):
    raise AssertionError("a clear panorama needs no judge")


@pytest.fixture(scope="module")
def level(shoot):
    return shoot(LEVEL)


@pytest.fixture(scope="module")
def photo(shoot):
    return shoot(PHOTO)


def test_level_panorama_stays_exactly_level(level):
    assert open_capture(level, judge=never).view == LEVEL
    assert open_capture(level, hfov_deg=70).view == LEVEL


@pytest.mark.parametrize(("pitch_deg", "roll_deg"), [(2, -1), (15, 15), (-12, 7), (24, -28)])
def test_tilted_panorama(pitch_deg, roll_deg, shoot):
    view = replace(LEVEL, pitch_deg=pitch_deg, roll_deg=roll_deg)
    assert_view(open_capture(shoot(view)).view, view, 0.2)


def test_panorama_faults_do_not_matter(shoot):
    view = replace(LEVEL, pitch_deg=6, roll_deg=-4)
    rgb = shoot(view)
    black, logo, blurred = rgb.copy(), rgb.copy(), rgb.copy()
    black[:64] = black[-64:] = 0
    logo[-36:] = 255
    cv2.putText(logo, "TRIPOD  TRIPOD  TRIPOD", (5, 250), 0, 1.2, (200, 0, 0), 3)
    blurred[-40:] = cv2.blur(rgb, (61, 21))[-40:]
    framed = cv2.copyMakeBorder(logo[:, 1:-1], 0, 0, 1, 1, cv2.BORDER_CONSTANT)
    for faulty in (
        black,
        framed,
        logo,
        blurred,
        rgb // 8,
        cv2.resize(rgb, (511, 256)),
        cv2.resize(rgb, (512, 257)),
    ):
        height, width, _ = faulty.shape
        assert_view(open_capture(faulty).view, replace(view, width=width, height=height))


def test_stale_pose_loses_to_the_lines(level, encode):
    assert open_capture(encode(level, xmp=gpano(PosePitchDegrees=9, PoseRollDegrees=-5))).view == LEVEL


def test_pose_settles_what_lines_cannot(shoot, encode):
    upside_down = replace(LEVEL, pitch_deg=3, roll_deg=172)
    tags = gpano(as_elements=True, PosePitchDegrees=4, PoseRollDegrees=171)
    assert_view(open_capture(encode(shoot(upside_down), xmp=tags)).view, upside_down)


def test_pose_stands_without_lines(encode):
    rgb = np.full((256, 512, 3), 90, np.uint8)
    rgb[100:160:6, ::6] = 255
    tags = crop_tags(0, 0, 3600, 1800, PosePitchDegrees=8, PoseRollDegrees=-5)
    assert_view(
        open_capture(encode(rgb, "WEBP", xmp=tags, lossless=True)).view,
        replace(LEVEL, pitch_deg=8, roll_deg=-5),
        1.5,
    )


@pytest.mark.parametrize("kind", ["JPEG", "WEBP", "HEIF"])
def test_cropped_and_resized_photo_sphere(kind, shoot, encode):
    view = View(400, 200, "equirectangular", 200, 0, 0, 40, -60)
    assert_view(open_capture(encode(shoot(view), kind, xmp=crop_tags(300, 500, 2000, 1000))).view, view)


def test_pose_is_moved_to_the_centre_of_a_crop(shoot, encode):
    # The crop looks to the right, where the sphere's roll is a pitch. Lines alone would stop at 45°.
    view = View(360, 240, "equirectangular", 180, -60, 0, 60, -60)
    tags = crop_tags(1800, 300, 1800, 1200, PoseRollDegrees=60)
    assert_view(open_capture(encode(shoot(view), xmp=tags)).view, view)


def test_tagged_cylinder(shoot, encode):
    view = View(400, 140, "equirectangular", 200, 0, 0, 27.64, -34.92, cylindrical=True)
    tags = crop_tags(0, -300, 2000, 700, ProjectionType="cylindrical")
    assert_view(open_capture(encode(shoot(view), xmp=tags)).view, view)


def test_photo_cut_from_a_sphere_ignores_the_tags_it_kept(photo, encode):
    assert_view(open_capture(encode(photo, xmp=crop_tags(0, 0, 3600, 1800))).view, PHOTO, 1)


@pytest.mark.parametrize(
    "view",
    [
        PHOTO,
        View(300, 400, "perspective", 55, 8, -4),
        View(400, 300, "perspective", 100, -3, 0),
        View(400, 300, "perspective", 65, -55, 2),  # Floor only.
        View(400, 300, "perspective", 65, 50, 0),  # Ceiling only.
        View(480, 240, "perspective", 90, -10, 2),  # As wide as a panorama.
        View(600, 230, "perspective", 95, -8, 0),  # As wide as a sweep.
    ],
)
def test_photo_from_pixels_alone(view, shoot):
    steep = judge_saying(pitch_deg=view.pitch_deg + 5) if abs(view.pitch_deg) > 45 else None
    assert_view(open_capture(shoot(view), judge=steep).view, view, 1)


def test_camera_is_in_the_full_size_pixels(photo, encode):
    capture = open_capture(encode(cv2.resize(photo, (2400, 1800), interpolation=cv2.INTER_CUBIC)))
    assert capture.rgb.shape == (900, 1200, 3)
    assert_view(capture.view, replace(PHOTO, width=2400, height=1800), 1)


def test_judge_decides_without_lines(clouds):
    view = open_capture(clouds(400, 300), judge=judge_saying(pitch_deg=-30, focal=0.4)).view
    assert (view.pitch_deg, view.hfov_deg) == (pytest.approx(-30, abs=5), pytest.approx(90, abs=10))


def test_field_of_view_from_option_then_exif(photo, encode):
    tagged = encode(photo, exif=exif(FocalLengthIn35mmFilm=26))
    assert open_capture(tagged).view.hfov_deg == pytest.approx(67.3, abs=0.1)
    assert open_capture(tagged, hfov_deg=70).view.hfov_deg == 70
    turned = open_capture(encode(photo, exif=exif(6, FocalLengthIn35mmFilm=26))).view
    assert (turned.width, turned.hfov_deg) == (300, pytest.approx(53.1, abs=0.1))
    sensor = exif(FocalLength=18.0, FocalPlaneXResolution=2540.0, ExifImageWidth=3600, ExifImageHeight=2700)
    assert open_capture(encode(photo, exif=sensor)).view.hfov_deg == pytest.approx(90)
    assert_view(open_capture(encode(photo, exif=exif(FocalLengthIn35mmFilm=0))).view, PHOTO, 1)


def test_crop_is_not_held_to_the_focal_length_of_the_whole_frame(photo, encode):
    tags = exif(FocalLengthIn35mmFilm=round(PHOTO.focal_px / 500 * 43.27))
    assert_view(open_capture(encode(photo[50:-50], exif=tags)).view, replace(PHOTO, height=200), 1)


def test_shifted_frame_keeps_its_horizon(shoot):
    tall = View(400, 400, "perspective", 80)
    view = open_capture(shoot(tall)[100:]).view
    (_, horizon_px), _ = view.project(np.array([0.0, 1, 0]))
    assert (horizon_px, view.hfov_deg) == (pytest.approx(99.5, abs=1.5), pytest.approx(80, abs=1))


def test_framed_photo_is_not_a_panorama(shoot):
    framed = shoot(View(480, 240, "perspective", 90, -10, 2))
    framed[:6] = framed[-6:] = framed[:, :6] = framed[:, -6:] = 255
    assert open_capture(framed).view.projection == "perspective"


def test_projection_overrides_the_guess(level, photo):
    assert open_capture(level, projection="perspective").view.projection == "perspective"
    assert (
        open_capture(photo, projection="equirectangular", hfov_deg=100).view.projection == "equirectangular"
    )
    assert open_capture(cv2.resize(level, (480, 270)), projection="equirectangular").view == View(480, 270)


@pytest.mark.parametrize("cylindrical", [True, False])
def test_sweep_without_tags(cylindrical, shoot):
    heights = (np.tan if cylindrical else np.asarray)(np.radians([SWEEP.top_deg, SWEEP.bottom_deg]))
    view = replace(SWEEP, height=round(640 * np.ptp(heights) / np.radians(220)), cylindrical=cylindrical)
    found = open_capture(shoot(view)).view
    assert_view(found, view, 1.5)
    assert found.cylindrical == cylindrical


def test_cropped_sphere_that_lost_its_tags(shoot):
    view = View(720, 260, top_deg=80, bottom_deg=-50)
    assert_view(open_capture(shoot(view)).view, view, 1)


def test_sweep_without_lines_asks_for_its_angle(clouds):
    with pytest.raises(RoomshapeError, match="--fov"):
        open_capture(clouds(900, 200))
    assert open_capture(clouds(900, 200), hfov_deg=200).view.hfov_deg == 200


@pytest.mark.parametrize(
    "options",
    [
        {"hfov_deg": 0},
        {"hfov_deg": float("nan")},
        {"hfov_deg": 200, "projection": "perspective"},
        {"projection": "cube"},
    ],
)
def test_bad_options(options, photo):
    with pytest.raises(RoomshapeError, match=r"field of view|projection"):
        open_capture(photo, **options)


def test_blank_frames():
    ramp = np.broadcast_to(np.linspace(60, 200, 512)[:, None], (256, 512, 3))
    lens_cap = np.random.default_rng(0).normal(8, 3, (600, 800, 3)).clip(0)
    for blank in np.zeros((256, 512, 3)), np.full((300, 400, 3), 255), ramp, lens_cap:
        with pytest.raises(RoomshapeError, match="blank"):
            open_capture(blank.astype(np.uint8))


def test_tiny_image(photo):
    with pytest.raises(RoomshapeError, match="too small"):
        open_capture(photo[:1, :2])


@pytest.mark.parametrize("height", [256, 288])
def test_dual_fisheye(height, clouds):
    lit = np.zeros((height, 512), np.uint8)
    for x in 128, 384:
        cv2.circle(lit, (x, 128), 126, 1, -1)
    with pytest.raises(RoomshapeError, match="dual fisheye"):
        open_capture(clouds(512, height) * lit[..., None])


def test_outdoors_is_named_with_the_file(photo, encode, tmp_path):
    (tmp_path / "lawn.jpg").write_bytes(encode(photo))
    with pytest.raises(RoomshapeError, match=r"lawn\.jpg: .*outdoor"):
        open_capture(tmp_path / "lawn.jpg", judge=judge_saying(scene=(0.001, 0, 0.999)))
    assert open_capture(photo, judge=judge_saying(scene=(0.5, 0, 0.5))).view.projection == "perspective"


def test_poles_painted_over_do_not_hide_that_the_sides_join(shoot):
    rgb = shoot(View(1024, 512))
    rgb[:80] = np.linspace(0, 255, 1024)[:, None]
    assert seam_gap(rgb) < 0.1
