"""The `default` preset's loss. Each term applies where the batch has its target."""

import torch
from torch import Tensor
from torch.nn import functional

from roomshape.estimation.contract import FLOOR
from roomshape.geometry.boundaries import MIN_ELEVATION_RAD

IGNORED = 255  # In `surfaces`, where the canvas has no content.


def _log_depth(elevation_rad: Tensor) -> Tensor:
    return -elevation_rad.abs().clamp(5 * MIN_ELEVATION_RAD, 1.5).tan().log()


def _boundary_terms(row_logits: Tensor, curves_rad: Tensor, window_rad: Tensor) -> dict[str, Tensor]:
    rows = row_logits.shape[3]
    top, bottom = (window_rad[:, i, None, None, None, None] for i in (2, 3))
    step_rad = (bottom - top) / rows
    # Columns in which the layouts part are few, and they are what finds openings.
    floors_rad = curves_rad[:, :, FLOOR, None]
    parted = floors_rad.amax(1, keepdim=True) - floors_rad.amin(1, keepdim=True) > 0.02
    weight = (curves_rad.isfinite() * (1 + 0.5 * parted))[:, :, :, None]
    weight = weight / weight.sum().clamp(min=1)
    row = ((curves_rad.nan_to_num()[:, :, :, None] - top) / step_rad - 0.5).clamp(0, rows - 1.001)
    share, above = row.frac(), row.long()
    surprise = -(row_logits.gather(3, above) * (1 - share) + row_logits.gather(3, above + 1) * share)
    # Area goes with depth, so a row near the horizon matters more than one near a pole.
    rows_rad = top + step_rad * (torch.arange(rows, device=top.device)[:, None] + 0.5)
    miss = (_log_depth(rows_rad) - _log_depth(top + step_rad * (row + 0.5))).abs().clamp(max=1)
    expected_miss = (row_logits.exp() * miss).sum(3, keepdim=True)
    return {"rows": (surprise * weight).sum(), "depth": 5 * (expected_miss * weight).sum()}


def _laplace(prediction: Tensor, target: Tensor) -> Tensor:
    """Negative log-likelihood under (mean, log standard deviation)."""
    mean, log_deviation = prediction.unbind(-1)
    known = target.isfinite()
    surprise = 2**0.5 * (mean - target.nan_to_num()).abs() / log_deviation.exp() + log_deviation
    return (surprise * known).sum() / known.sum().clamp(min=1)


def default_loss(outputs: dict[str, Tensor], batch: dict[str, Tensor]) -> dict[str, Tensor]:
    terms: dict[str, Tensor] = {}
    if "curves_rad" in batch:
        terms |= _boundary_terms(outputs["row_logits"], batch["curves_rad"], batch["window_rad"])
    if "surfaces" in batch:
        ids = batch["surfaces"].long()
        terms["surfaces"] = 0.6 * functional.cross_entropy(outputs["surfaces"], ids, ignore_index=IGNORED)
    if "fixtures" in batch:
        known, shares = batch["fixtures"].isfinite().float(), batch["fixtures"].nan_to_num()
        terms["fixtures"] = 6 * functional.binary_cross_entropy_with_logits(
            outputs["fixtures"], shares, known
        )
    if "scene" in batch:
        terms["scene"] = 0.3 * functional.cross_entropy(
            outputs["scene"], batch["scene"], label_smoothing=0.01
        )
    if "log_height" in batch:
        terms["height"] = 0.05 * _laplace(outputs["log_height"], batch["log_height"])
    if "camera" in batch:
        known = batch["camera"][:, 0].isfinite()
        terms["camera"] = 0.5 * _laplace(outputs["camera"], batch["camera"])
        # Where the zenith lies for each patch: a dense signal that teaches the camera sooner.
        terms["up"] = ((outputs["up"] - batch["up"]).abs().mean((1, 2, 3)) * known).mean()
        miss_deg = (outputs["camera"][:, 0, 0] - batch["camera"][:, 0]).abs().rad2deg()
        terms["_pitch_deg"] = miss_deg.nan_to_num().sum() / known.sum().clamp(min=1)
    return terms
