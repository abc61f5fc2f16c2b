"""A scene under construction: materials, lights, and shapes placed through local frames."""

import math
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
import shapely
from shapely.geometry.base import BaseGeometry

from roomshape.estimation.contract import SURFACES
from roomshape.geometry.sphere import Floats
from roomshape.synthesis import bvh, shading
from roomshape.synthesis.assets import Library

Triple = tuple[float, float, float]
FLOOR, CEILING, WALL, OTHER = (SURFACES.index(name) for name in ("floor", "ceiling", "wall", "other"))
SHEET_M = 0.002


@dataclass
class Scene:
    library: Library
    sky: Floats
    environment: Floats = field(default_factory=lambda: np.zeros((6, 3), np.float32))
    materials: list[tuple[float, ...]] = field(default_factory=list)
    lights: list[tuple[float, ...]] = field(default_factory=list)
    placements: list[tuple[float, ...]] = field(default_factory=list)

    def __post_init__(self) -> None:
        # Material 0, so that it also stands for a ray that hits nothing.
        self.outside = self.material((1, 1, 1), kind=shading.SKY)
        self.mirror = self.material((0.7, 0.7, 0.7), kind=shading.MIRROR)

    def material(
        self,
        colour: Triple,
        texture: int = -1,
        *,
        contrast: float = 1.0,
        tile_m: tuple[float, float] | None = None,
        glow: float = 0.0,
        gloss: float = 0.0,
        kind: int = shading.MATTE,
        turn_rad: float = 0.0,
    ) -> int:
        """Add a material. Without `tile_m`, the texture is stretched once over each shape."""
        per_m = (1 / tile_m[0], 1 / tile_m[1]) if tile_m else (1, 1)
        turn = math.cos(turn_rad), math.sin(turn_rad)
        self.materials.append((*colour, texture, contrast, *per_m, not tile_m, glow, gloss, kind, *turn))
        return len(self.materials) - 1

    def light(
        self,
        at_m: Triple,
        colour: Triple,
        radius_m: float,
        facing: Triple = (0, 0, 0),
        focus: int = shading.BULB,
    ) -> None:
        self.lights.append((*at_m, *colour, *facing, focus, radius_m))

    def place(
        self, shape: str, base_m: Triple, axes_m: tuple[Triple, Triple, Triple], material: int, surface: int
    ) -> None:
        """Put a shape's unit cube, centred in x and y and standing on z = 0, onto three axes."""
        root = -1 if shape == "box" else self.library.meshes[shape].root
        opaque = self.materials[material][shading.GLOW] == 0  # A shade lets its own bulb through.
        self.placements.append((*axes_m[0], *axes_m[1], *axes_m[2], *base_m, root, material, surface, opaque))

    def sheet(self, region: BaseGeometry, z_m: float, material: int, surface: int) -> None:
        """A level polygon of no thickness."""
        x0, y0, x1, y1 = region.bounds
        if region.area > (x1 - x0) * (y1 - y0) - 1e-6:
            axes_m = (x1 - x0, 0, 0), (0, y1 - y0, 0), (0, 0, 2e-4)
            self.place("box", ((x0 + x1) / 2, (y0 + y1) / 2, z_m - 1e-4), axes_m, material, surface)
            return
        corners = shapely.get_coordinates(shapely.constrained_delaunay_triangles(region))
        for ring in corners.reshape(-1, 4, 2):
            self.triangle(np.column_stack([ring[:3], [z_m] * 3]), material, surface)

    def triangle(self, corners_m: Floats, material: int, surface: int) -> None:
        a, b, c = corners_m
        normal = np.cross(b - a, c - a)
        if (size_m2 := np.linalg.norm(normal)) > 1e-6:
            axes_m = tuple(b - a), tuple(c - a), tuple(normal * 2e-4 / size_m2)
            self.place("triangle", tuple((b + c) / 2), axes_m, material, surface)

    @cached_property
    def tables(self) -> tuple[bvh.Table, bvh.Table, bvh.Table, bvh.Table]:
        """Nodes, instances, materials and lights for the ray caster. The scene is final after this."""
        rows = np.array(self.placements)
        axes, base = rows[:, :9].reshape(-1, 3, 3).transpose(0, 2, 1), rows[:, 9:12]
        centre, half = base + axes[:, :, 2] / 2, np.abs(axes).sum(axis=2) / 2 + 1e-4
        nodes, order = bvh.build_tree(np.hstack([centre - half, centre + half]).astype(np.float32), 1)
        inverse = np.linalg.inv(axes)
        to_unit = np.concatenate([inverse, -inverse @ base[..., None]], axis=2).reshape(-1, 12)
        instances = np.hstack([to_unit, rows[:, 12:]])[order].astype(np.float32)
        lights = np.array(self.lights, np.float32).reshape(-1, 11)
        return nodes, instances, np.array(self.materials, np.float32), lights


@dataclass(frozen=True)
class Frame:
    """A place and heading on the floor. On a wall, x runs along it and y into the room."""

    x_m: float = 0.0
    y_m: float = 0.0
    turn_rad: float = 0.0

    def point(self, x_m: float, y_m: float) -> tuple[float, float]:
        cos, sin = math.cos(self.turn_rad), math.sin(self.turn_rad)
        return self.x_m + x_m * cos - y_m * sin, self.y_m + x_m * sin + y_m * cos

    def moved(self, x_m: float, y_m: float = 0.0, turn_rad: float = 0.0) -> "Frame":
        return Frame(*self.point(x_m, y_m), self.turn_rad + turn_rad)

    def rectangle(self, x0_m: float, x1_m: float, y0_m: float, y1_m: float) -> list[tuple[float, float]]:
        """Counter-clockwise corners."""
        return [self.point(*at) for at in ((x0_m, y0_m), (x1_m, y0_m), (x1_m, y1_m), (x0_m, y1_m))]

    def put(
        self, scene: Scene, shape: str, at_m: Triple, size_m: Triple, material: int, surface: int = OTHER
    ) -> None:
        """Stand a shape with the middle of its base at a point of this frame."""
        cos, sin = math.cos(self.turn_rad), math.sin(self.turn_rad)
        x, y, z = at_m
        width, depth, height = size_m
        if min(size_m) > 1e-4:
            base_m = self.x_m + x * cos - y * sin, self.y_m + x * sin + y * cos, z
            axes_m = (width * cos, width * sin, 0), (-depth * sin, depth * cos, 0), (0, 0, height)
            scene.place(shape, base_m, axes_m, material, surface)

    def slab(
        self,
        scene: Scene,
        x_m: tuple[float, float],
        y_m: tuple[float, float],
        z_m: tuple[float, float],
        material: int,
        surface: int = OTHER,
        shape: str = "box",
    ) -> None:
        """Fill three ranges."""
        at_m = (x_m[0] + x_m[1]) / 2, (y_m[0] + y_m[1]) / 2, z_m[0]
        self.put(scene, shape, at_m, (x_m[1] - x_m[0], y_m[1] - y_m[0], z_m[1] - z_m[0]), material, surface)
