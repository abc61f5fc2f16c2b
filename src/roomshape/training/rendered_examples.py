"""One rendered picture as a training example for the `default` preset."""

from dataclasses import replace
from typing import Any

import cv2
import numpy as np

from roomshape.capture.canvas import PANORAMA_GRID, PHOTO_SIDE_PX, default_grid, draw_canvas, squashed
from roomshape.estimation.contract import SCENES, squashed_window
from roomshape.evaluation.views import look_along, reshoot
from roomshape.geometry import polygons
from roomshape.geometry.camera import View
from roomshape.geometry.sphere import Bools, Floats, Pixels, SphereGrid, angles_from_rays, rays_from_angles
from roomshape.network.default import CELL_PX
from roomshape.network.dino import PATCH_PX
from roomshape.room import Room
from roomshape.synthesis import patterns
from roomshape.synthesis.assets import Library
from roomshape.synthesis.develop import degrade, expose
from roomshape.synthesis.dice import Dice
from roomshape.synthesis.homes import Picture, random_photo_view
from roomshape.training.default_loss import IGNORED

Example = dict[str, Any]
ROOM_PHOTO, ROOM_PANORAMA, OUTDOORS = range(len(SCENES))
DENSE_AZIMUTHS_RAD = SphereGrid(2048, 1).azimuths_rad
DENSE_TARGETS = ("image", "curves_rad", "surfaces", "fixtures")


def _curves_rad(room: Room, types: tuple[str, ...], skew: Floats, cells: SphereGrid) -> Floats:
    curves_rad = np.full((len(types), 2, cells.width), np.nan, np.float32)
    for i, name in enumerate(types):
        if name in room.layouts:
            depth_m = polygons.cast(room.layouts[name].corners, DENSE_AZIMUTHS_RAD)[0]
            for k, height_m in enumerate((room.ceiling_height_m or np.nan, 0.0)):
                rays = rays_from_angles(
                    DENSE_AZIMUTHS_RAD, np.arctan2(height_m - room.camera.height_m, depth_m)
                )
                curve_rad = angles_from_rays(rays @ skew.T)
                curves_rad[i, k] = np.interp(cells.azimuths_rad, *curve_rad, period=2 * np.pi)
    return curves_rad


def _fixture_shares(room: Room, skew: Floats, cells: SphereGrid) -> Floats:
    fine = cells.resized(3 * cells.width, 2 * cells.height)
    x, y, z = (fine.rays() @ np.linalg.inv(skew).T.astype(np.float32)).transpose(2, 0, 1)
    column = ((np.arctan2(x, y) / (2 * np.pi) + 0.5) * len(DENSE_AZIMUTHS_RAD)).astype(int)
    column %= len(DENSE_AZIMUTHS_RAD)
    depth_m = polygons.cast(room.enclosed.corners, DENSE_AZIMUTHS_RAD)[0]
    height_m = room.camera.height_m + depth_m.astype(np.float32)[column] * z / np.sqrt(x * x + y * y)
    on_wall_m, shares = polygons.points_at(DENSE_AZIMUTHS_RAD, depth_m), []
    for fixtures in (room.doors, room.windows):
        bottom_m, top_m = np.zeros((2, len(depth_m)), np.float32)
        for fixture in fixtures:
            within = polygons.edges_under(np.array(fixture.ends_m), on_wall_m)[1] < 2e-3
            bottom_m[within], top_m[within] = fixture.bottom_m, fixture.top_m
        inside = ((height_m > bottom_m[column]) & (height_m < top_m[column])).astype(np.float32)
        shares.append(cv2.resize(inside, (cells.width, cells.height), interpolation=cv2.INTER_AREA))
    return np.array(shares, np.float32)


def _believed(view: View, dice: Dice) -> View:
    """The camera as a solver might have it: nearly right."""
    if view.wraps:
        error_deg = dice.pick({0.0: 5, 0.6: 4, 1.5: 1})
        return replace(view, pitch_deg=dice.gauss(0, error_deg), roll_deg=dice.gauss(0, error_deg))
    error_deg = dice.pick({0.3: 4, 1.3: 4, 2.5: 1})
    return replace(
        view,
        pitch_deg=view.pitch_deg + dice.gauss(0, error_deg),
        roll_deg=view.roll_deg + dice.gauss(0, error_deg / 2),
        hfov_deg=view.hfov_deg + dice.gauss(0, 2.5 * error_deg),
    )


def _part_of_sphere(dice: Dice) -> Bools:
    """What a sweep or a cropped Photo Sphere covers."""
    half_rad = np.radians(min(dice.uniform(85, 230), 180))
    top_rad, bottom_rad = np.radians([dice.uniform(18, 65), -dice.uniform(25, 70)])
    elevations_rad = PANORAMA_GRID.elevations_rad[:, None]
    within = (elevations_rad < top_rad) & (elevations_rad > bottom_rad)
    return np.asarray(within & (np.abs(PANORAMA_GRID.azimuths_rad) < half_rad))


def canvas_example(picture: Picture, types: tuple[str, ...], dice: Dice) -> Example:
    """A panorama, a part of one, or a photo, on the level canvas."""
    room, view = picture.room, picture.room.view
    believed = _believed(view, dice)
    grid = default_grid(believed)
    canvas = draw_canvas(picture.rgb, believed, grid)
    seen = _part_of_sphere(dice) if view.wraps and dice.chance(0.06) else canvas.seen
    # Takes a true ray to where the canvas shows it.
    skew = believed.plan_from_camera
    if not view.wraps:
        skew = believed.ray_from_pixel @ np.linalg.inv(view.ray_from_pixel)
    cells = grid.resized(grid.width // CELL_PX[1], grid.height // CELL_PX[0])
    seen_cells = seen[:: CELL_PX[0], CELL_PX[1] // 2 :: CELL_PX[1]]
    xy_px = believed.project(cells.rays())[0]
    x, y = np.clip(xy_px.round(), 0, [view.width - 1, view.height - 1]).astype(int).transpose(2, 0, 1)
    example = {
        "image": (canvas.rgb * seen[..., None]).transpose(2, 0, 1),
        "window_rad": np.array(grid.edges_rad, np.float32),
        "curves_rad": np.where(seen_cells.any(0), _curves_rad(room, types, skew, cells), np.float32("nan")),
        "surfaces": np.where(seen_cells, picture.surfaces[y, x], np.uint8(IGNORED)),
        "fixtures": _fixture_shares(room, skew, cells) * seen_cells,
        "log_height": np.log(np.float32(room.camera.height_m)),
    }
    return example | {"scene": ROOM_PANORAMA} if view.wraps else example


def squashed_example(rgb: Pixels, scene: int, view: View | None = None) -> Example:
    """A whole image, from which the network judges the scene and, for a photo, the camera."""
    side = PHOTO_SIDE_PX // PATCH_PX
    camera, up = np.full(3, np.nan), np.zeros((side, side, 3))
    if view is not None:
        focal = view.focal_px / np.hypot(view.width, view.height)
        camera = np.array([*np.radians([view.pitch_deg, view.roll_deg]), np.log(focal)])
        shares = (View(side, side).pixel_grid() + 0.5) / side
        rays = view.rays(shares * [view.width, view.height] - 0.5)
        right, forward, upward = (rays @ view.plan_from_camera).transpose(2, 0, 1)
        zenith = view.plan_from_camera[2]
        lean = np.arctan2(zenith[0] - right / forward * zenith[1], zenith[2] - upward / forward * zenith[1])
        up = np.stack([4 * np.arcsin(rays[..., 2]), 8 * lean, 4 * np.arctan2(right, forward)], axis=-1)
    return {
        "image": squashed(rgb).transpose(2, 0, 1),
        "window_rad": np.array(squashed_window(rgb.shape[1], rgb.shape[0]), np.float32),
        "squashed": True,
        "scene": scene,
        "camera": camera.astype(np.float32),
        "up": up.astype(np.float32),
    }


def unlabelled_panorama(library: Library, outdoors: bool, dice: Dice) -> Pixels | None:
    """A photographed one from the assets, or a drawn landscape; None when there is neither."""
    stock = library.outdoors if outdoors else library.indoors
    if len(stock) and (not outdoors or dice.chance(0.75)):
        rgb = stock[dice.randrange(len(stock))]
    elif outdoors:
        rgb = expose(patterns.landscape(np.random.default_rng(dice.getrandbits(32))), dice)
    else:
        return None
    rgb = np.roll(rgb[:, :: dice.choice([1, -1])], dice.randrange(rgb.shape[1]), axis=1)
    return recoloured(rgb, dice)


def photo_from(panorama: Pixels, dice: Dice) -> tuple[Pixels, View]:
    view = random_photo_view(dice, PHOTO_SIDE_PX**2)
    whole = View(panorama.shape[1], panorama.shape[0])
    return degrade(look_along(panorama, whole, view.rays(view.pixel_grid())), dice), view


def cut_picture(panorama: Picture, dice: Dice) -> Picture:
    """A soft photo facing any way, so that one home gives many."""
    view, yaw_deg = random_photo_view(dice, 200**2), dice.uniform(-180, 180)
    rgb, room = reshoot(panorama.rgb, panorama.room, view, yaw_deg)
    azimuth_rad, elevation_rad = angles_from_rays(view.rays(view.pixel_grid()))
    rays = rays_from_angles(azimuth_rad + np.radians(yaw_deg), elevation_rad)
    x, y = panorama.room.view.project(rays)[0].round().astype(int).transpose(2, 0, 1)
    height, width = panorama.surfaces.shape
    return Picture(degrade(rgb, dice), panorama.surfaces[y.clip(0, height - 1), x % width], room)


def recoloured(rgb: Pixels, dice: Dice) -> Pixels:
    """Another camera's colour, tone and local contrast."""
    grey = np.full((3, 3), 1 / 3)
    mix = np.eye(3) + np.reshape([dice.gauss(0, 0.04) for _ in range(9)], (3, 3)) @ (np.eye(3) - grey)
    rgb = np.asarray(cv2.transform(np.ascontiguousarray(rgb), grey + (mix - grey) * dice.spread(0.7, 1.35)))
    if dice.chance(0.35):
        clarity, reach_px = dice.uniform(-0.25, 0.7), dice.randrange(5, 41, 2)
        rgb = np.asarray(cv2.addWeighted(rgb, 1 + clarity, cv2.blur(rgb, (reach_px, reach_px)), -clarity, 0))
    gamma = dice.spread(0.68, 1.3)
    curves = [np.linspace(0, 1, 256) ** (gamma * dice.spread(0.92, 1.08)) for _ in range(3)]
    table = np.clip(np.stack(curves, axis=1) * 255 * dice.uniform(0.85, 1.12), 0, 255).astype(np.uint8)
    return np.asarray(cv2.LUT(rgb, table[None]), np.uint8)


def mirrored(example: Example) -> Example:
    left_rad, right_rad, top_rad, bottom_rad = example["window_rad"]
    changed = {key: example[key][..., ::-1] for key in DENSE_TARGETS if key in example}
    changed["window_rad"] = np.array([-right_rad, -left_rad, top_rad, bottom_rad])
    if "camera" in example:
        changed["camera"] = example["camera"] * np.array([1, -1, 1], np.float32)
        changed["up"] = example["up"][:, ::-1] * np.array([1, -1, -1], np.float32)
    return example | changed
