"""Light and texture. Soft light is sampled on a coarse grid and smoothed; colour is sampled per pixel."""

from typing import Any

import numpy as np

from roomshape.estimation.contract import SURFACES
from roomshape.synthesis.bvh import (
    MATERIAL,
    SURFACE,
    Table,
    Vector,
    along,
    cross,
    dot,
    f32,
    kernel,
    times,
    to_local,
    trace,
    unit,
    vector_at,
)

# Columns of a material, after its linear RGB.
TEXTURE, CONTRAST, PER_M_U, PER_M_V, FITTED, GLOW, GLOSS, KIND, TURN_COS, TURN_SIN = range(3, 13)
MATTE, MIRROR, SKY = 0, 1, 2
# Columns of a light, after its position.
COLOUR, FACING, FOCUS, RADIUS = 3, 6, 9, 10
# Values of FOCUS. A shaded lamp throws one cone up and one down.
BULB, PANEL, SPOT, SHADED = range(4)
# Rows of the environment table.
AMBIENT, AMBIENT_SLOPE, SUN_DIRECTION, SUN_COLOUR, SKY_GAIN, SOFTNESS = range(6)
OTHER = SURFACES.index("other")
TEXTURE_PX = 128
COARSE = 3
BOUNCE_RAYS, SHADOW_RAYS = 4, 2
GAP_M = 0.003

World = tuple[Table, ...]


@kernel
def _product(a: Vector, b: Vector) -> Vector:
    return a[0] * b[0], a[1] * b[1], a[2] * b[2]


@kernel
def _put(table: Table, row: int, column: int, v: Vector) -> None:
    table[row, column], table[row, column + 1], table[row, column + 2] = v


@kernel
def _material_of(world: World, instance: int, triangle: int) -> int:
    return int(world[1][instance, MATERIAL] + (world[3][triangle, 9] if triangle >= 0 else f32(0)))


@kernel
def _look(world: World, materials: Table, origin: Vector, direction: Vector) -> tuple[Any, ...]:
    """Follow a ray through mirrors: instance, material, point, normal, direction, length, first hit."""
    instances, triangles = world[1], world[3]
    travelled, first, instance, material, normal = f32(0), -1, -1, 0, direction
    for bounce in range(3):
        distance, instance, triangle = trace(world, origin, direction, 200.0, False)
        if instance < 0:
            return instance, 0, origin, normal, direction, travelled, first
        first = instance if bounce == 0 else first
        origin, travelled = along(origin, direction, distance), travelled + distance
        x, y = vector_at(instances, instance, 0), vector_at(instances, instance, 4)
        z = vector_at(instances, instance, 8)
        if triangle >= 0:
            local = cross(vector_at(triangles, triangle, 3), vector_at(triangles, triangle, 6))
            normal = unit(along(along(times(x, local[0]), y, local[1]), z, local[2]))
        else:
            # The face nearest in metres: thin boxes have no precision to spare in their own units.
            p = to_local(instances, instance, origin, 1.0)
            half = f32(0.5)
            off_x, off_y = (abs(p[0]) - half) ** 2 / dot(x, x), (abs(p[1]) - half) ** 2 / dot(y, y)
            off_z = (abs(p[2] - half) - half) ** 2 / dot(z, z)
            normal = unit(x if off_x < min(off_y, off_z) else y if off_y < off_z else z)
        normal = times(normal, -1.0) if dot(normal, direction) > 0 else normal
        origin, material = along(origin, normal, GAP_M), _material_of(world, instance, triangle)
        if materials[material, KIND] != MIRROR:
            break
        direction = along(direction, normal, -2 * dot(direction, normal))
    return instance, material, origin, normal, direction, travelled, first


@kernel
def _sky(sky: Table, environment: Table, d: Vector) -> Vector:
    turn = np.arctan2(d[0], d[1]) / (2 * np.pi) + environment[SOFTNESS, 2]
    column = int((turn + 2) * sky.shape[1]) % sky.shape[1]
    row = min(int(np.arccos(min(max(d[2], -1.0), 1.0)) / np.pi * sky.shape[0]), sky.shape[0] - 1)
    colour = sky[row, column, 0], sky[row, column, 1], sky[row, column, 2]
    return _product(colour, vector_at(environment, SKY_GAIN, 0))


@kernel
def _scatter(seed: int, a: float, b: float) -> Vector:
    """A point of a low-discrepancy sequence on the unit sphere."""
    z, angle = f32(2 * ((seed * 0.7548777 + a) % 1) - 1), f32(6.2831853 * ((seed * 0.5698403 + b) % 1))
    radius = np.sqrt(max(f32(1) - z * z, f32(0)))
    return radius * np.cos(angle), radius * np.sin(angle), z


@kernel
def _unshadowed(
    lights: Table, point: Vector, normal: Vector, soft_m2: float, weights: Table
) -> tuple[Vector, Any]:
    """The lamps' light on a point, and its sum, which `weights` holds lamp by lamp as it grows."""
    direct, total = (f32(0), f32(0), f32(0)), f32(0)
    for light in range(len(lights)):
        toward = along(vector_at(lights, light, 0), point, -1.0)
        square_m2, colour = dot(toward, toward), vector_at(lights, light, COLOUR)
        toward = unit(toward)
        gain = max(dot(toward, normal), f32(0)) / (square_m2 + lights[light, RADIUS] ** 2 + f32(soft_m2))
        beam = -dot(toward, vector_at(lights, light, FACING))
        if lights[light, FOCUS] == PANEL:
            gain *= max(beam, f32(0))
        elif lights[light, FOCUS] == SPOT:
            gain *= f32(3) * max(beam, f32(0)) ** 4
        elif lights[light, FOCUS] == SHADED:
            gain *= min(max(f32(14) * abs(beam) - f32(8), f32(0.45)), f32(2.5))
        direct = along(direct, colour, gain)
        total += gain * (colour[0] + colour[1] + colour[2])
        weights[light, 0] = total
    return direct, total


@kernel
def gather_light(
    world: World,
    materials: Table,
    lights: Table,
    environment: Table,
    eye: Vector,
    rays: Table,
    scratch: Table,
    cells: Table,
) -> None:
    """Fill each coarse cell with its point, normal, irradiance and blurred reflection."""
    zero = f32(0), f32(0), f32(0)
    spread, weights = scratch[:256], scratch[256:]
    for i in range(256):
        _put(spread, i, 0, _scatter(i, 0.1, 0.3))
    for cell in range(len(rays)):
        instance, material, point, normal, direction, _, _ = _look(
            world, materials, eye, vector_at(rays, cell, 0)
        )
        if instance < 0 or materials[material, KIND] == SKY:
            continue
        direct, total = _unshadowed(lights, point, normal, 0.04, weights)
        # The glow that reaches a place after many bounces.
        ambient = vector_at(environment, AMBIENT, 0)
        for light in range(len(lights)):
            toward = along(vector_at(lights, light, 0), point, -1.0)
            gain = environment[SOFTNESS, 1] / (dot(toward, toward) + f32(4))
            ambient = along(ambient, vector_at(lights, light, COLOUR), gain)
        # Neighbouring cells take consecutive samples, so that smoothing averages them evenly.
        seed, lit = int(rays[cell, 3]), 0
        for k in range(SHADOW_RAYS if total > 1e-3 else 0):
            share, light = ((seed * 0.618034) % 1 + k) / SHADOW_RAYS * total, 0
            while light < len(lights) - 1 and weights[light, 0] < share:
                light += 1
            offset = vector_at(spread, (seed * SHADOW_RAYS + k) % 256, 0)
            facing = vector_at(lights, light, FACING)
            offset = along(offset, facing, -dot(offset, facing))
            target = along(vector_at(lights, light, 0), offset, lights[light, RADIUS])
            lit += trace(world, point, along(target, point, -1.0), 0.97, True)[1] < 0
        bounced, reach_m = zero, environment[SOFTNESS, 0]
        for k in range(BOUNCE_RAYS):
            ray = unit(along(normal, vector_at(spread, (seed * BOUNCE_RAYS + k) % 256, 0), 0.98))
            other, met, there, turned, _, distance, _ = _look(world, materials, point, ray)
            seen = ambient
            if materials[met, KIND] != SKY:
                # Nothing shades the far point, so a near hit is darkened in place of its shadows.
                nearness = max(f32(1) - distance / reach_m, f32(0))
                is_thing = world[1][other, SURFACE] == OTHER
                openness = f32(1) - nearness * (f32(0.97) if is_thing else f32(0.65) * nearness)
                seen = along(times(ambient, 1.3), _unshadowed(lights, there, turned, 1.0, weights)[0], 1.0)
                albedo = along(times(vector_at(materials, met, 0), 0.85), (f32(1), f32(1), f32(1)), 0.1)
                seen = times(_product(albedo, seen), openness)
            bounced = along(bounced, seen, 1 / BOUNCE_RAYS)
        slope = f32(1) + dot(normal, vector_at(environment, AMBIENT_SLOPE, 0))
        irradiance = along(times(bounced, slope), direct, lit / SHADOW_RAYS)
        reflection = zero
        if materials[material, GLOSS] > 0:
            facing_share = -dot(direction, normal)
            ray = along(along(direction, normal, 2 * facing_share), vector_at(spread, seed % 256, 0), 0.03)
            _, other, triangle = trace(world, point, ray, 50.0, False)
            mirrored = _material_of(world, other, triangle) if other >= 0 else 0
            reflection = along(ambient, (f32(1), f32(1), f32(1)), min(materials[mirrored, GLOW], 1.5))
            reflection = _product(vector_at(materials, mirrored, 0), reflection)
            if materials[mirrored, KIND] == SKY:
                reflection = times(vector_at(environment, SKY_GAIN, 0), 0.6)
            reflection = times(reflection, materials[material, GLOSS] * (0.15 + (1 - facing_share) ** 3))
        _put(cells, cell, 0, point)
        _put(cells, cell, 3, normal)
        _put(cells, cell, 6, irradiance)
        _put(cells, cell, 9, reflection)


@kernel
def _blend(
    cells: Table, columns: int, x: Any, y: Any, reach: int, stride: int, point: Vector, normal: Vector
) -> tuple[Vector, Vector, Any]:
    """Mean irradiance and reflection of the cells near (x, y) that lie on the same surface."""
    light = shine = f32(0), f32(0), f32(0)
    total, rows = f32(1e-12), len(cells) // columns
    for row in range(int(y + 1) - 1 - (reach - 1) * stride, int(y + 1) + reach * stride, stride):
        down = f32(1) - abs(f32(row) - y) / f32(reach * stride)
        if down <= 0:
            continue
        for column in range(int(x + 1) - 1 - (reach - 1) * stride, int(x + 1) + reach * stride, stride):
            cell = min(max(row, 0), rows - 1) * columns + min(max(column, 0), columns - 1)
            alike = max(dot(normal, vector_at(cells, cell, 3)), f32(0))
            off_plane_m = dot(normal, along(vector_at(cells, cell, 0), point, -1.0))
            weight = down * max(f32(1) - abs(f32(column) - x) / f32(reach * stride), f32(0))
            weight *= (alike**8 + f32(1e-4) * alike) / (f32(1) + f32(900) * off_plane_m**2)
            light = along(light, vector_at(cells, cell, 6), weight)
            shine = along(shine, vector_at(cells, cell, 9), weight)
            total += weight
    return times(light, 1 / total), times(shine, 1 / total), total


@kernel
def smooth_light(cells: Table, columns: int, stride: int, smoothed: Table) -> None:
    for cell in range(len(cells)):
        x, y = f32(cell % columns), f32(cell // columns)
        point, normal = vector_at(cells, cell, 0), vector_at(cells, cell, 3)
        light, shine, _ = _blend(cells, columns, x, y, 2, stride, point, normal)
        _put(smoothed, cell, 6, light)
        _put(smoothed, cell, 9, shine if stride == 1 else vector_at(cells, cell, 9))


@kernel
def _texel(textures: Table, texture: int, u: Any, v: Any, footprint: Any) -> Vector:
    """A bilinear sample, relative to the texture's mean, from the level that suits the footprint."""
    side, start = TEXTURE_PX, 0
    while side > 1 and footprint * side > 1.3:
        side, start = side // 2, start + side * side
    x, y = u * f32(side) - f32(0.5), v * f32(side) - f32(0.5)
    left, top, value = np.floor(x), np.floor(y), (f32(0), f32(0), f32(0))
    for j in range(2):
        for i in range(2):
            at = start + ((int(top) + j) & (side - 1)) * side + ((int(left) + i) & (side - 1))
            weight = (x - left if i else f32(1) - x + left) * (y - top if j else f32(1) - y + top)
            texel = (
                f32(textures[texture, at, 0]),
                f32(textures[texture, at, 1]),
                f32(textures[texture, at, 2]),
            )
            value = along(value, texel, weight)
    last = textures.shape[1] - 1
    one = f32(1)
    return (
        (value[0] / (f32(textures[texture, last, 0]) + one)) ** 2,
        (value[1] / (f32(textures[texture, last, 1]) + one)) ** 2,
        (value[2] / (f32(textures[texture, last, 2]) + one)) ** 2,
    )


@kernel
def shade(
    world: World,
    materials: Table,
    textures: Table,
    environment: Table,
    sky: Table,
    eye: Vector,
    rays: Table,
    pixel_rad: float,
    cells: Table,
    columns: int,
    result: Table,
) -> None:
    """For rays (direction, coarse x, coarse y), write radiance, surface class and an id of what was hit."""
    for i in range(len(rays)):
        instance, m, point, normal, direction, distance, first = _look(
            world, materials, eye, vector_at(rays, i, 0)
        )
        result[i, 3] = world[1][first, SURFACE] if first >= 0 else OTHER
        result[i, 4] = m + 1000 * (normal[0] + 2 * normal[1] + 3 * normal[2]) * (instance >= 0)
        if instance < 0 or materials[m, KIND] == SKY:
            _put(result, i, 0, _sky(sky, environment, direction))
            continue
        albedo = vector_at(materials, m, 0)
        if materials[m, TEXTURE] >= 0:
            level = abs(normal[2]) > 0.7
            footprint = distance * f32(pixel_rad) / np.sqrt(max(-dot(direction, normal), f32(0.03)))
            if materials[m, FITTED]:
                local = to_local(world[1], instance, point, 1.0)
                u, v = local[0] + f32(0.5), local[1] + f32(0.5) if level else -local[2]
                x_axis = vector_at(world[1], instance, 0)
                footprint *= np.sqrt(dot(x_axis, x_axis))
            else:
                a = point[0] if level or abs(normal[1]) > abs(normal[0]) else point[1]
                b = point[1] if level else -point[2]
                u = a * materials[m, TURN_COS] + b * materials[m, TURN_SIN]
                v = b * materials[m, TURN_COS] - a * materials[m, TURN_SIN]
            u, v = u * materials[m, PER_M_U], v * materials[m, PER_M_V]
            texel = _texel(textures, int(materials[m, TEXTURE]), u, v, footprint * materials[m, PER_M_U])
            contrast = materials[m, CONTRAST]
            red, green, blue = along(times(albedo, 1 - contrast), _product(albedo, texel), contrast)
            albedo = min(red, f32(1)), min(green, f32(1)), min(blue, f32(1))
        light, shine, weight = _blend(cells, columns, rays[i, 3], rays[i, 4], 1, 1, point, normal)
        if weight < 0.02:
            light, shine, weight = _blend(cells, columns, rays[i, 3], rays[i, 4], 2, 1, point, normal)
        if weight < 1e-7:
            light = vector_at(environment, AMBIENT, 0)
        sun = vector_at(environment, SUN_DIRECTION, 0)
        if dot(sun, normal) > 0.05:
            _, other, triangle = trace(world, point, sun, 100.0, False)
            if other < 0 or materials[_material_of(world, other, triangle), KIND] == SKY:
                light = along(light, vector_at(environment, SUN_COLOUR, 0), dot(sun, normal))
        light = along(light, (f32(1), f32(1), f32(1)), materials[m, GLOW])
        _put(result, i, 0, along(_product(albedo, light), shine, materials[m, GLOSS] > 0))
