"""The steps of LGT-Net's SWG transformer: window, shifted-window and global self-attention round a ring."""

import torch
from torch import Tensor, nn
from torch.nn import functional

# The published order is not a strict alternation. Deeper stacks repeat it.
PUBLISHED_ORDER = ("window", "global", "shifted", "global", "shifted", "global", "window", "global")


def attend(query: Tensor, key: Tensor, value: Tensor) -> Tensor:
    if query.is_cpu and query.dtype == torch.bfloat16:
        # On a CPU, PyTorch's fused kernel makes no use of bfloat16 units and trains three times slower.
        weights: Tensor = ((query * query.shape[-1] ** -0.5) @ key.contiguous().mT).softmax(-1)
        return weights @ value.contiguous()
    return functional.scaled_dot_product_attention(query, key, value)


def split_heads(x: Tensor, heads: int) -> Tensor:
    """[groups, tokens, width] to [groups, heads, tokens, width / heads]."""
    return torch.unflatten(x, -1, (heads, -1)).transpose(1, 2)


def join_heads(x: Tensor) -> Tensor:
    return x.transpose(1, 2).flatten(2)


class SelfAttention(nn.Module):
    """One pre-norm residual step on [..., tokens, width]."""

    bias_index: Tensor

    def __init__(self, width: int, tokens: int, heads: int, window: int, kind: str, biased: bool) -> None:
        super().__init__()
        self.heads = heads
        self.group = tokens if kind == "global" else window
        self.shift = window // 2 if kind == "shifted" else 0
        self.norm = nn.LayerNorm(width)
        self.qkv = nn.Linear(width, 3 * width, bias=False)
        self.out = nn.Linear(width, width)
        ahead = torch.arange(self.group) - torch.arange(self.group)[:, None]  # Key minus query.
        if kind == "global":
            index, entries = torch.minimum(ahead.abs(), tokens - ahead.abs()), tokens // 2 + 1
        else:
            index, entries = ahead + window - 1, 2 * window - 1
        self.register_buffer("bias_index", index, persistent=False)
        self.bias_table = (
            nn.Parameter(nn.init.xavier_uniform_(torch.empty(entries, heads))) if biased else None
        )

    def forward(self, x: Tensor) -> Tensor:
        normed = self.norm(x).roll(self.shift, -2) if self.shift else self.norm(x)
        groups = normed.reshape(-1, self.group, x.shape[-1])
        query, key, value = (split_heads(part, self.heads) for part in self.qkv(groups).chunk(3, -1))
        mixed = attend(query, key, value)
        if self.bias_table is not None:
            # The published weights add the position bias after the softmax.
            mixed = mixed + self.bias_table[self.bias_index].permute(2, 0, 1) @ value
        change: Tensor = self.out(join_heads(mixed)).reshape(x.shape)
        return x + (change.roll(-self.shift, -2) if self.shift else change)


class FeedForward(nn.Module):
    def __init__(self, width: int, hidden: int) -> None:
        super().__init__()
        self.norm = nn.LayerNorm(width)
        self.up = nn.Linear(width, hidden)
        self.down = nn.Linear(hidden, width)

    def forward(self, x: Tensor) -> Tensor:
        change: Tensor = self.down(functional.gelu(self.up(self.norm(x))))
        return x + change
