"""Ways for a layout type's context embedding to steer the image's tokens.

Bi-Layout uses guided cross-attention. It names the others as ablations and gives no formulas for them.
"""

from typing import Literal, NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional

from roomshape.network.attention import attend, join_heads, split_heads

Fusion = Literal["guided", "standard-qkv", "add", "concat", "adain", "film", "none"]


class Context(NamedTuple):
    content: Tensor  # [types, 1, tokens, width]
    position: Tensor  # The same shape. Only attention reads it.
    image: Tensor  # [1, batch, tokens, width]
    sinusoid: Tensor  # [tokens, width]


class _CrossAttention(nn.Module):
    def __init__(self, width: int, heads: int) -> None:
        super().__init__()
        self.heads = heads
        self.norm = nn.LayerNorm(width)
        self.qkv_weight = nn.Parameter(nn.init.xavier_uniform_(torch.empty(3 * width, width)))
        self.qkv_bias = nn.Parameter(torch.zeros(3 * width))
        self.out = nn.Linear(width, width)
        nn.init.xavier_uniform_(self.out.weight)
        nn.init.zeros_(self.out.bias)

    def attend(self, *query_key_value: Tensor) -> Tensor:
        """Each argument is [groups, its own number of tokens, width]."""
        parts = zip(query_key_value, self.qkv_weight.chunk(3), self.qkv_bias.chunk(3), strict=True)
        query, key, value = (split_heads(functional.linear(*part), self.heads) for part in parts)
        mixed: Tensor = self.out(join_heads(attend(query, key, value)))
        return mixed


class Guided(_CrossAttention):
    """The image asks, the context answers."""

    def forward(self, x: Tensor, context: Context) -> Tensor:
        # Keys and values do not depend on the image, so the whole batch is one list of queries.
        query = (self.norm(x) + context.sinusoid).flatten(1, 2)
        key, value = (context.content + context.position)[:, 0], context.content[:, 0]
        return x + self.attend(query, key, value).reshape(x.shape)


class StandardQkv(_CrossAttention):
    """The context asks, the image answers."""

    def forward(self, x: Tensor, context: Context) -> Tensor:
        query = (self.norm(x) + context.position).transpose(0, 1).flatten(1, 2)
        mixed = self.attend(query, context.image[0] + context.sinusoid, context.image[0])
        return x + torch.unflatten(mixed, 1, (x.shape[0], -1)).transpose(0, 1)


class Add(nn.Module):
    def forward(self, x: Tensor, context: Context) -> Tensor:
        return x + context.content


class Concat(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        self.mix = nn.Linear(2 * width, width)

    def forward(self, x: Tensor, context: Context) -> Tensor:
        mixed: Tensor = self.mix(torch.cat([x, context.content.expand_as(x)], dim=-1))
        return mixed


class AdaIn(nn.Module):
    def forward(self, x: Tensor, context: Context) -> Tensor:
        (mean, spread), (new_mean, new_spread) = self._statistics(x), self._statistics(context.content)
        return new_spread * (x - mean) / spread + new_mean

    @staticmethod
    def _statistics(x: Tensor) -> tuple[Tensor, Tensor]:
        mean = x.mean(-2, keepdim=True)
        return mean, ((x - mean).square().mean(-2, keepdim=True) + 1e-5).sqrt()


class Film(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        self.modulation = nn.Linear(width, 2 * width)

    def forward(self, x: Tensor, context: Context) -> Tensor:
        gain, offset = self.modulation(context.content).chunk(2, -1)
        modulated: Tensor = (1 + gain) * x + offset
        return modulated


def fusion_step(fusion: Fusion, width: int, heads: int) -> nn.Module | None:
    match fusion:
        case "guided":
            return Guided(width, heads)
        case "standard-qkv":
            return StandardQkv(width, heads)
        case "add":
            return Add()
        case "concat":
            return Concat(width)
        case "adain":
            return AdaIn()
        case "film":
            return Film(width)
        case "none":
            return None
