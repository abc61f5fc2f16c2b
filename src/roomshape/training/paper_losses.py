"""The losses of Bi-Layout and uLayout. Targets are NaN where unlabelled, and then add nothing."""

import math

import torch
from torch import Tensor
from torch.nn import functional

from roomshape.estimation.contract import CEILING, FLOOR
from roomshape.geometry.boundaries import MIN_ELEVATION_RAD
from roomshape.geometry.sphere import SphereGrid
from roomshape.training.loop import Batch

# Bi-Layout keeps floor corners between rows 0.501 and 0.999 of the image.
FLOOR_RANGE_RAD = 0.001 * math.pi, 0.499 * math.pi
FILLER_RAD = math.radians(75)


def _mean(errors: Tensor, labelled: Tensor, dim: int | tuple[int, ...]) -> Tensor:
    return (errors * labelled).sum(dim) / labelled.sum(dim).clamp(min=1)


def _depth_terms(depth: Tensor, target: Tensor, dim: int | tuple[int, ...]) -> tuple[Tensor, Tensor, Tensor]:
    """The depth, normal and gradient errors of horizon depths [..., columns] round the whole panorama."""
    azimuth_rad = depth.new_tensor(SphereGrid(depth.shape[-1], 1).azimuths_rad)
    known, target = target.isfinite(), target.nan_to_num(1.0)
    points = torch.stack([depth, target])[..., None] * torch.stack([azimuth_rad.sin(), azimuth_rad.cos()], -1)
    edges = functional.normalize(points.roll(-1, -2) - points, dim=-1, eps=1e-6)
    gradients = edges[..., 1].roll(1, -1) - edges[..., 1].roll(-1, -1)
    known_edge = known & known.roll(-1, -1)
    return (
        _mean((depth - target).abs(), known, dim),
        _mean(1 - (edges[0] * edges[1]).sum(-1), known_edge, dim),
        _mean((gradients[0] - gradients[1]).abs(), known_edge.roll(1, -1) & known_edge.roll(-1, -1), dim),
    )


def bi_layout_loss(outputs: Batch, batch: Batch) -> Batch:
    curves_rad = batch["curves_rad"]
    depths = 1 / (-curves_rad[:, :, FLOOR]).clamp(*FLOOR_RANGE_RAD).tan()
    depth, normal, gradient = (term.sum() for term in _depth_terms(outputs["depth"], depths, (0, 2)))
    ratios = curves_rad[:, :, CEILING].tan() / (-curves_rad[:, :, FLOOR]).tan()
    target = ratios.flatten(1).nanmedian(1, keepdim=True).values
    height = _mean((outputs["ratio"] - target.nan_to_num()).abs(), target.isfinite(), 0).sum()
    return {"depth": 0.9 * depth, "normal": 0.1 * normal, "gradient": 0.1 * gradient, "height": 0.1 * height}


def ulayout_loss(outputs: Batch, batch: Batch, sigmoid: bool = True) -> Batch:
    """Summed over the batch. Without the sigmoids, a photo's unlabelled columns learn ±75°."""
    outward = batch["curves_rad"].new_tensor([[1.0], [-1.0]])
    angle_rad, target_rad = (curves["curves_rad"][:, 0] * outward for curves in (outputs, batch))
    photo = batch["cut_columns"].diff()[:, 0] < angle_rad.shape[-1]
    target_rad = target_rad.clamp(min=MIN_ELEVATION_RAD)
    if not sigmoid:
        target_rad = torch.where(photo[:, None, None], target_rad.nan_to_num(FILLER_RAD), target_rad)
    boundary = _mean((angle_rad - target_rad.nan_to_num()).abs(), target_rad.isfinite(), -1)
    depth, normal, gradient = _depth_terms(1 / angle_rad[~photo].tan(), 1 / target_rad[~photo].tan(), -1)
    return {
        "boundary": boundary[~photo].mean(-1).sum(),
        "depth": 0.1 * depth.mean(-1).sum(),
        "normal": 0.01 * normal.sum(),
        "gradient": 0.01 * gradient.sum(),
        "photo": boundary[photo].sum(),
    }
