"""Bi-Layout's shared feature guidance module: one stack of layers, steered once for each layout type."""

import torch
from torch import Tensor, nn

from roomshape.network.attention import PUBLISHED_ORDER, FeedForward, SelfAttention
from roomshape.network.fusion import Context, Fusion, fusion_step


def swapped_sinusoid(tokens: int, width: int) -> Tensor:
    """The published position table, in which the token picks the frequency and the channel the phase."""
    token, channel = torch.arange(tokens)[:, None], torch.arange(width)
    angle_rad = 2 * torch.pi * (channel + 1) / (width + 1e-6) / 10000 ** (2 * (token // 2) / tokens)
    return torch.where(token % 2 == 0, angle_rad.sin(), angle_rad.cos())


class _Layer(nn.Module):
    def __init__(self, fuse: nn.Module | None, attend: SelfAttention, feed: FeedForward) -> None:
        super().__init__()
        self.fuse, self.attend, self.feed = fuse, attend, feed

    def forward(self, x: Tensor, context: Context | None) -> Tensor:
        result: Tensor = self.feed(self.attend(x if self.fuse is None else self.fuse(x, context)))
        return result


class Guidance(nn.Module):
    """[batch, tokens, width] to [batch, layout types, tokens, width].

    With `fusion="none"` it is the plain SWG transformer, and gives every type the same tokens.
    """

    sinusoid: Tensor

    def __init__(
        self,
        *,
        width: int = 512,
        tokens: int = 256,
        layers: int = 8,
        heads: int = 8,
        hidden: int = 2048,
        layout_types: int = 2,
        window: int = 16,
        fusion: Fusion = "guided",
        relative_bias: bool = True,
    ) -> None:
        super().__init__()
        if tokens % window or width % heads:
            raise ValueError("the window must divide the tokens, and the heads the width")
        self.layout_types, self.fusion = layout_types, fusion
        shape = layout_types, 1, tokens, width
        self.content = nn.Parameter(torch.randn(shape)) if fusion != "none" else None
        self.position = nn.Parameter(torch.randn(shape)) if fusion in ("guided", "standard-qkv") else None
        self.register_buffer("sinusoid", swapped_sinusoid(tokens, width), persistent=False)
        kinds = (PUBLISHED_ORDER[i % len(PUBLISHED_ORDER)] for i in range(layers))
        self.layers = nn.ModuleList(
            _Layer(
                fusion_step(fusion, width, heads),
                SelfAttention(width, tokens, heads, window, kind, relative_bias),
                FeedForward(width, hidden),
            )
            for kind in kinds
        )

    def forward(self, features: Tensor) -> Tensor:
        x, context = features[None], None
        if self.content is not None:
            position = self.content if self.position is None else self.position
            context = Context(self.content, position, x, self.sinusoid)
            start = self.content if self.fusion == "standard-qkv" else x
            x = start.expand(self.layout_types, *features.shape)
        for layer in self.layers:
            x = layer(x, context)
        return x.expand(self.layout_types, *features.shape).transpose(0, 1)
