"""Ray casting against placed copies of meshes, through two levels of bounding boxes.

A node is a row (low xyz, high xyz, first, count). A leaf holds `count` items from `first`; an inner
node has count 0 and its children at `first` and `first + 1`. An instance is a row of 12 numbers taking
the world to the unit cube of its mesh, then the mesh's root node (-1: the cube itself), its first
material, its surface class, and whether it casts shadows. A triangle is a corner, two edges and a part.
"""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba
import numpy as np
from numpy.typing import NDArray

Function = TypeVar("Function", bound=Callable[..., Any])
Table = NDArray[Any]
Vector = tuple[Any, Any, Any]
f32 = np.float32
FAR = f32(1e9)
ROOT, MATERIAL, SURFACE, OPAQUE = 12, 13, 14, 15
STACK_SIZE = 192


def compiled(function: Function) -> Function:
    return cast(Function, numba.njit(function, cache=True, fastmath=True, error_model="numpy", nogil=True))


def kernel(function: Function) -> Function:
    """For inner loops. They allocate nothing, and counting references would double their time."""
    options: Any = {"cache": True, "fastmath": True, "error_model": "numpy", "_nrt": False}
    return cast(Function, numba.njit(function, **options))


@kernel
def _grow(box: Table, other: Table) -> Any:
    """Widen `box` to hold `other`, and return half its surface area."""
    for axis in range(3):
        box[axis] = min(box[axis], other[axis])
        box[axis + 3] = max(box[axis + 3], other[axis + 3])
    x, y, z = box[3] - box[0], box[4] - box[1], box[5] - box[2]
    return x * y + y * z + z * x


@compiled
def build_tree(boxes: Table, leaf_size: int) -> tuple[Table, Table]:
    """Nodes over boxes [n, 6], split by the surface area heuristic, and the items' order."""
    order = np.arange(len(boxes))
    nodes = np.zeros((2 * len(boxes), 8), np.float32)
    nodes[0, 7], used, at = len(boxes), 1, 0
    while at < used:
        first, count = int(nodes[at, 6]), int(nodes[at, 7])
        items = order[first : first + count]
        nodes[at, :6] = boxes[items[0]]
        for item in items:
            _grow(nodes[at], boxes[item])
        if count > leaf_size:
            best_cost, best_split, best_items = 1e30, count // 2, items.copy()
            costs = np.zeros(count)
            for axis in range(3):
                ranked = items[np.argsort(boxes[items, axis] + boxes[items, axis + 3])]
                left, right = boxes[ranked[0]].copy(), boxes[ranked[-1]].copy()
                for i in range(1, count):
                    costs[i] = _grow(left, boxes[ranked[i - 1]]) * i
                for i in range(count - 1, 0, -1):
                    # The last factor balances ties, which would otherwise make a list of the tree.
                    cost = costs[i] + _grow(right, boxes[ranked[i]]) * (count - i)
                    cost = (cost + 1e-12) * (1 + 0.01 * abs(i / count - 0.5))
                    if cost < best_cost:
                        best_cost, best_split, best_items = cost, i, ranked
            order[first : first + count] = best_items
            nodes[at, 6], nodes[at, 7] = used, 0
            nodes[used, 6], nodes[used, 7] = first, best_split
            nodes[used + 1, 6], nodes[used + 1, 7] = first + best_split, count - best_split
            used += 2
        at += 1
    return nodes[:used], order


@kernel
def dot(a: Vector, b: Vector) -> Any:
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]


@kernel
def cross(a: Vector, b: Vector) -> Vector:
    return a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]


@kernel
def along(start: Vector, direction: Vector, distance: Any) -> Vector:
    step = f32(distance)
    return start[0] + step * direction[0], start[1] + step * direction[1], start[2] + step * direction[2]


@kernel
def times(a: Vector, factor: Any) -> Vector:
    return a[0] * f32(factor), a[1] * f32(factor), a[2] * f32(factor)


@kernel
def unit(a: Vector) -> Vector:
    return times(a, f32(1) / np.sqrt(dot(a, a) + f32(1e-30)))


@kernel
def vector_at(table: Table, row: Any, column: int) -> Vector:
    return table[row, column], table[row, column + 1], table[row, column + 2]


@kernel
def to_local(instances: Table, i: int, v: Vector, is_point: float) -> Vector:
    return (
        dot(vector_at(instances, i, 0), v) + f32(is_point) * instances[i, 3],
        dot(vector_at(instances, i, 4), v) + f32(is_point) * instances[i, 7],
        dot(vector_at(instances, i, 8), v) + f32(is_point) * instances[i, 11],
    )


@kernel
def _inverse(d: Vector) -> Vector:
    tiny = f32(1e-12)
    return (
        f32(1) / (d[0] if abs(d[0]) > tiny else tiny),
        f32(1) / (d[1] if abs(d[1]) > tiny else tiny),
        f32(1) / (d[2] if abs(d[2]) > tiny else tiny),
    )


@kernel
def _entry(low: Vector, high: Vector, origin: Vector, inverse: Vector, limit: Any) -> Any:
    x0, x1 = (low[0] - origin[0]) * inverse[0], (high[0] - origin[0]) * inverse[0]
    y0, y1 = (low[1] - origin[1]) * inverse[1], (high[1] - origin[1]) * inverse[1]
    z0, z1 = (low[2] - origin[2]) * inverse[2], (high[2] - origin[2]) * inverse[2]
    near = max(max(min(x0, x1), min(y0, y1)), max(min(z0, z1), f32(0)))
    far = min(min(max(x0, x1), max(y0, y1)), min(max(z0, z1), limit))
    return near if near <= far else FAR


@kernel
def _next_leaf(
    nodes: Table, stack: Table, base: int, top: int, origin: Vector, inverse: Vector, limit: Any
) -> tuple[int, int]:
    """Walk on to the next leaf that the ray meets, nearer child first; -1 when there is none."""
    while top > base:
        top -= 1
        if stack[top, 1] >= limit:
            continue
        node = np.uint32(stack[top, 0])
        while nodes[node, 7] == 0:
            a = np.uint32(nodes[node, 6])
            b = np.uint32(a + 1)
            to_a = _entry(vector_at(nodes, a, 0), vector_at(nodes, a, 3), origin, inverse, limit)
            to_b = _entry(vector_at(nodes, b, 0), vector_at(nodes, b, 3), origin, inverse, limit)
            if min(to_a, to_b) == FAR:
                break
            node = a if to_a <= to_b else b
            stack[top, 0], stack[top, 1] = b if to_a <= to_b else a, max(to_a, to_b)
            top += max(to_a, to_b) < FAR
        else:
            return int(node), top
    return -1, top


@kernel
def _triangle_distance(triangles: Table, i: int, origin: Vector, direction: Vector) -> Any:
    first, second = vector_at(triangles, i, 3), vector_at(triangles, i, 6)
    p = cross(direction, second)
    determinant = dot(first, p)
    if abs(determinant) < f32(1e-14):
        return FAR
    offset = along(origin, vector_at(triangles, i, 0), -1.0)
    q, scale = cross(offset, first), f32(1) / determinant
    u, v, distance = dot(offset, p) * scale, dot(direction, q) * scale, dot(second, q) * scale
    return distance if min(u, v) >= f32(-1e-5) and u + v <= f32(1.00001) and distance > 0 else FAR


@kernel
def trace(
    world: tuple[Table, ...], origin: Vector, direction: Vector, limit: Any, shadow: bool
) -> tuple[Any, int, int]:
    """Distance, instance (-1: none) and triangle of the nearest hit. A shadow ray takes any opaque hit."""
    nodes, instances, mesh_nodes, triangles, stack = world
    nearest, hit, hit_triangle = f32(limit), -1, -1
    inverse = _inverse(direction)
    stack[0, 0], stack[0, 1], top = 0, 0, 1
    while True:
        leaf, top = _next_leaf(nodes, stack, 0, top, origin, inverse, nearest)
        if leaf < 0 or (shadow and hit >= 0):
            return nearest, hit, hit_triangle
        i = int(nodes[leaf, 6])
        if shadow and instances[i, OPAQUE] == 0:
            continue
        start, step = to_local(instances, i, origin, 1.0), to_local(instances, i, direction, 0.0)
        local_inverse = _inverse(step)
        low, high = (f32(-0.5), f32(-0.5), f32(0)), (f32(0.5), f32(0.5), f32(1))
        distance = _entry(low, high, start, local_inverse, nearest)
        if distance == FAR:
            continue
        if instances[i, ROOT] < 0:
            if distance > 0:
                nearest, hit, hit_triangle = distance, i, -1
            continue
        stack[top, 0], stack[top, 1], mesh_top = instances[i, ROOT], 0, top + 1
        while True:
            leaf, mesh_top = _next_leaf(mesh_nodes, stack, top, mesh_top, start, local_inverse, nearest)
            if leaf < 0:
                break
            first = int(mesh_nodes[leaf, 6])
            for triangle in range(first, first + int(mesh_nodes[leaf, 7])):
                distance = _triangle_distance(triangles, triangle, start, step)
                if distance < nearest:
                    nearest, hit, hit_triangle = distance, i, triangle
