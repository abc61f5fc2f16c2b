"""Height compression: each backbone stage's map becomes a quarter of every column's token."""

import itertools
import math

import torch
from torch import Tensor, nn
from torch.nn import functional

from roomshape.network.resnet import WrapConv


def stretched(x: Tensor, columns: int, circular: bool) -> Tensor:
    """Half-pixel linear interpolation along the last axis, round the seam or clamped at the ends."""
    width = x.shape[-1]
    position = (torch.arange(columns, device=x.device) + 0.5) * width / columns - 0.5
    left = position.floor().long()
    ends = (x[..., -1:], x[..., :1]) if circular else (x[..., :1], x[..., -1:])
    padded = torch.cat([ends[0], x, ends[1]], dim=-1)
    share = position - left
    return padded.index_select(-1, left + 1) * (1 - share) + padded.index_select(-1, left + 2) * share


class _Norm(nn.BatchNorm2d):
    def forward(self, x: Tensor) -> Tensor:
        # At reduced size a lone photo can shrink to one cell, which has no statistics of its own.
        if self.training and x.numel() == self.num_features:
            return functional.batch_norm(x, self.running_mean, self.running_var, self.weight, self.bias)
        return super().forward(x)


class HeightCompression(nn.Module):
    """Four maps to [batch, tokens, width], with a token for each column of the first."""

    def __init__(self, channels: list[int], canvas_height: int, width: int, circular: bool = True) -> None:
        super().__init__()
        self.circular = circular
        self.chains = nn.ModuleList()
        for stage, inputs in enumerate(channels):
            rows_left = math.ceil(canvas_height / (64 << stage))
            sizes = inputs, inputs // 2, inputs // 2, inputs // 4, width // len(channels) // rows_left
            blocks = (
                nn.Sequential(WrapConv(before, after, 3, (2, 1), bias=True), _Norm(after), nn.ReLU())
                for before, after in itertools.pairwise(sizes)
            )
            self.chains.append(nn.Sequential(*blocks))

    def forward(self, *maps: Tensor) -> Tensor:
        parts = (chain(x).flatten(1, 2) for chain, x in zip(self.chains, maps, strict=True))
        return torch.cat([stretched(x, maps[0].shape[-1], self.circular) for x in parts], 1).transpose(1, 2)
