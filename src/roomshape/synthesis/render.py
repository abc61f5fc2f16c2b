"""A scene into radiance and surface classes, through any view."""

import numpy as np

from roomshape.geometry.camera import View
from roomshape.geometry.sphere import Bools, Floats, Pixels
from roomshape.synthesis import bvh, shading
from roomshape.synthesis.scene import Scene, Triple

# With the pixel's centre, these offsets give each row and column of a 3×3 split one sample.
EDGE_OFFSETS_PX = np.array([[-1 / 3, 1 / 3], [1 / 3, -1 / 3]], np.float32)
CONTRAST_FOR_MORE_SAMPLES = 0.06


def render(scene: Scene, view: View, eye_m: Triple, heading_rad: float) -> tuple[Floats, Pixels]:
    """Linear RGB and `SURFACES` indices. The heading turns the plan frame anticlockwise in the scene."""
    nodes, instances, materials, lights = scene.tables
    library, environment = scene.library, scene.environment
    world = nodes, instances, library.nodes, library.triangles, np.empty((bvh.STACK_SIZE, 2), np.float32)
    eye = tuple(np.array(eye_m, np.float32))
    cos, sin = np.cos(heading_rad), np.sin(heading_rad)
    turn = np.array([[cos, sin, 0], [-sin, cos, 0], [0, 0, 1]], np.float32)
    step = shading.COARSE

    def directions(xy_px: Floats) -> Floats:
        return view.rays(xy_px).astype(np.float32) @ turn

    columns, rows = -(-view.width // step), -(-view.height // step)
    coarse = View(columns, rows).pixel_grid().reshape(-1, 2)
    seeds = coarse[:, :1] % 4 + 4 * (coarse[:, 1:] % 4)
    cells = np.zeros((len(coarse), 12), np.float32)
    rays = np.hstack([directions(coarse * step + step // 2), seeds])
    scratch = np.empty((257 + len(lights), 3), np.float32)
    shading.gather_light(world, materials, lights, environment, eye, rays, scratch, cells)
    for stride in (1, 2):
        shading.smooth_light(cells.copy(), columns, stride, cells)

    def shade(xy_px: Floats, rays: Floats) -> Floats:
        result = np.empty((len(xy_px), 5), np.float32)
        rays = np.hstack([rays, (xy_px - step // 2) / step])
        pixel_rad = float(np.radians(view.hfov_deg) / view.width)
        tables = materials, library.textures, environment, scene.sky
        shading.shade(world, *tables, eye, rays, pixel_rad, cells, columns, result)
        return result

    xy_px = view.pixel_grid().reshape(-1, 2)
    if view.projection == "equirectangular":
        centre_rays = view.grid.rays().reshape(-1, 3) @ (view.plan_from_camera.T @ turn).astype(np.float32)
    else:
        centre_rays = directions(xy_px)
    centres = shade(xy_px, centre_rays)
    image = centres.reshape(view.height, view.width, 5)
    edges = np.flatnonzero(_edges(np.ascontiguousarray(image[..., 4]), np.ascontiguousarray(image[..., 1])))
    total = _compress(centres[edges, :3])
    for offset_px in EDGE_OFFSETS_PX:
        total += _compress(shade(xy_px[edges] + offset_px, directions(xy_px[edges] + offset_px))[:, :3])
    mean = total / (1 + len(EDGE_OFFSETS_PX))
    centres[edges, :3] = mean / (1 - mean / 2)
    return np.maximum(image[..., :3], 0), image[..., 3].astype(np.uint8)


def _compress(radiance: Floats) -> Floats:
    """Averaged after this, a bright window does not swallow its own edge."""
    return radiance / (1 + np.abs(radiance) / 2)


def _edges(ids: Floats, green: Floats) -> Bools:
    edges = np.zeros(ids.shape, bool)
    for near, far in ((np.s_[1:], np.s_[:-1]), (np.s_[:, 1:], np.s_[:, :-1])):
        step = np.abs(green[near] - green[far]) > CONTRAST_FOR_MORE_SAMPLES * green[near]
        step &= np.abs(ids[near] - ids[far]) > 0.5
        edges[near] |= step
        edges[far] |= step
    return edges
