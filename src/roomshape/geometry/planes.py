"""Homographies from a photo's pixels to metres on the room's planes."""

import numpy as np

from roomshape.geometry.camera import View
from roomshape.geometry.sphere import Floats


def plane_from_pixel(
    view: View, camera_height_m: float, origin_m: Floats, u_axis: Floats, v_axis: Floats
) -> Floats:
    """The 3×3 matrix taking (x, y, 1) to a multiple of (u, v, 1), positive where the ray meets the plane."""
    ray_from_plane = np.column_stack([u_axis, v_axis, origin_m - [0, 0, camera_height_m]])
    homography = np.linalg.pinv(ray_from_plane) @ view.ray_from_pixel
    return np.asarray(homography / np.linalg.norm(homography))
