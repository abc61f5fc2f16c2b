"""AdamW that steps chosen groups' matrices along their orthogonalised momentum (Muon, Jordan et al.)."""

from typing import Any

import torch
from torch import Tensor

MOMENTUM = 0.9


def suits_muon(name: str, parameter: Tensor) -> bool:
    """Layers' own matrices. Pretrained ones are too large to be worth it, and tables are not maps."""
    is_matrix = name.endswith("weight") and parameter.ndim > 1 and len(parameter) >= 16
    return is_matrix and "backbone" not in name.split(".")


def _orthogonal(matrix: Tensor) -> Tensor:
    """Five Newton-Schulz steps, which bring every singular value near one."""
    tall = matrix.shape[0] > matrix.shape[1]
    x = matrix.T if tall else matrix
    x = x / (x.norm() + 1e-12)
    for _ in range(5):
        gram = x @ x.T
        x = torch.addmm(x, torch.addmm(gram, gram, gram, beta=-4.775, alpha=2.0315), x, beta=3.4445)
    return x.T if tall else x


class Muon(torch.optim.AdamW):
    """Groups marked `"muon": True` take steps as large as AdamW's, so one learning rate serves both."""

    def step(self, closure: Any = None) -> Any:
        loss = closure() if closure else None
        with torch.no_grad():
            for group in self.param_groups:
                for weight in group["params"] if group.get("muon") else ():
                    if weight.grad is None:
                        continue
                    average = self.state[weight].setdefault("average", torch.zeros_like(weight))
                    self.state[weight].setdefault("step", torch.zeros(()))  # AdamW expects it on loading.
                    ahead = weight.grad.lerp(average.lerp_(weight.grad, 1 - MOMENTUM), MOMENTUM).flatten(1)
                    update = _orthogonal(ahead).reshape(weight.shape)
                    weight.mul_(1 - group["lr"] * group["weight_decay"])
                    weight.sub_(update, alpha=group["lr"] * 0.2 * max(ahead.shape) ** 0.5)
                    weight.grad = None  # So that AdamW passes over it.
        super().step()
        return loss
