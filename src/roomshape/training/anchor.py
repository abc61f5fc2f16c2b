"""Keeping what the labels do not cover: outputs share one trunk, so any left out of the loss drift."""

import copy
import math

import torch
from torch import Tensor, nn
from torch.nn import functional

from roomshape.estimation.contract import FLOOR
from roomshape.estimation.evidence import AMBIGUOUS_DEG
from roomshape.training.loop import Batch, Loss, forward

APART_RAD = math.radians(AMBIGUOUS_DEG)


def completed_curves_rad(labels: Tensor, before: Tensor, types: tuple[str, ...]) -> Tensor:
    """Targets for the layout types that an image's label lacks, from what the starting model gave.

    Where that model saw an opening, the type keeps its curve. Where it saw none, the type follows the label,
    unless the label says there may be one.
    """
    labelled = labels.isfinite().flatten(2).any(2)
    targets = torch.where(labelled[..., None, None], labels, before)
    if not {"enclosed", "extended"} <= set(types):
        return targets
    near, far = types.index("enclosed"), types.index("extended")
    opening = before[:, far, FLOOR] - before[:, near, FLOOR] > APART_RAD
    for given, lacking, outward in ((near, far, 1), (far, near, -1)):
        beyond_rad = outward * (before[:, lacking, FLOOR] - labels[:, given, FLOOR])
        own = torch.where(opening[:, None], before[:, lacking], torch.nan)
        filled = torch.where((beyond_rad > APART_RAD * ~opening)[:, None], own, labels[:, given])
        chosen = labelled[:, given] & ~labelled[:, lacking]
        targets[chosen, lacking] = filled[chosen]
    return targets


class Anchored:
    """A loss that also holds a network to the outputs it began with, wherever there is no label."""

    def __init__(self, loss: Loss, start: nn.Module, types: tuple[str, ...], bfloat16: bool) -> None:
        self.loss, self.start, self.types, self.bfloat16 = loss, copy.deepcopy(start).eval(), types, bfloat16

    def __call__(self, outputs: Batch, batch: Batch) -> Batch:
        labels = batch.get("curves_rad")
        if labels is not None and "scene" not in outputs and labels.isfinite().flatten(2).any(2).all():
            return dict(self.loss(outputs, batch))
        device = batch["image"].device
        with torch.no_grad(), torch.autocast(device.type, torch.bfloat16, self.bfloat16):
            before = {key: value.float() for key, value in forward(self.start.to(device), batch).items()}
        terms = {"kept": _drift(outputs, before)} if "scene" in outputs else {}
        if labels is not None:
            targets = completed_curves_rad(labels, before["curves_rad"], self.types)
            terms |= self.loss(outputs, batch | {"curves_rad": targets})
        return terms


def _divergence(logits: Tensor, old_logits: Tensor) -> Tensor:
    pair = logits.log_softmax(1), old_logits.log_softmax(1)
    return functional.kl_div(*pair, reduction="none", log_target=True).sum(1).mean()


def _drift(outputs: Batch, before: Batch) -> Tensor:
    """How far the `default` preset's other outputs have moved."""
    drift = _divergence(outputs["scene"], before["scene"])
    if "surfaces" not in outputs:
        return drift + 10 * functional.l1_loss(outputs["camera"], before["camera"])
    fixtures = (torch.stack([x["fixtures"], torch.zeros_like(x["fixtures"])], 1) for x in (outputs, before))
    drift = drift + _divergence(outputs["surfaces"], before["surfaces"]) + 10 * _divergence(*fixtures)
    return drift + functional.l1_loss(outputs["log_height"], before["log_height"])
