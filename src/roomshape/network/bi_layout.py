"""The `bi-layout` preset (CVPR 2024), with that paper's ablations as settings."""

from typing import Literal

import torch
from pydantic import Field, PositiveInt
from torch import Tensor, nn

from roomshape.network.compression import HeightCompression
from roomshape.network.fusion import Fusion
from roomshape.network.published import PublishedSettings
from roomshape.network.resnet import ResNet


class BiLayoutSettings(PublishedSettings):
    layout_types: tuple[str, ...] = Field(default=("enclosed", "extended"), min_length=1)
    width: PositiveInt = 512
    fusion: Fusion = "guided"
    # How much each layout type has to itself.
    separate: Literal["heads", "transformers", "models"] = "heads"
    # The published weights learn only the mean of the types' ceiling ratios; the paper gives each its own.
    ratio: Literal["mean", "per-type"] = "mean"


class _Head(nn.Module):
    def __init__(self, width: int, tokens: int) -> None:
        super().__init__()
        self.depth = nn.Linear(width, 1)
        self.token_ratio = nn.Linear(width, 1)
        self.ratio = nn.Linear(tokens, 1)

    def forward(self, x: Tensor) -> tuple[Tensor, Tensor]:
        return self.depth(x)[..., 0], self.ratio(self.token_ratio(x)[..., 0])[..., 0]


class _Backbones(nn.ModuleList):
    def load_pretrained(self) -> None:
        for resnet in self:
            assert isinstance(resnet, ResNet)
            resnet.load_pretrained()

    def freeze(self, layers: int) -> None:
        for resnet in self:
            assert isinstance(resnet, ResNet)
            resnet.freeze(layers)


class BiLayoutNetwork(nn.Module):
    """Beside the curves it returns `depth` [batch, types, tokens] and `ratio` [batch, 1 or types], the
    ceiling's rise, both in camera heights.
    """

    canvas = "whole"

    def __init__(self, settings: BiLayoutSettings) -> None:
        super().__init__()
        self.settings, self.layout_types = settings, settings.layout_types
        types = len(settings.layout_types)
        resnets = [settings.resnet() for _ in range(types if settings.separate == "models" else 1)]
        stacks = 1 if settings.separate == "heads" else types
        self.backbone = _Backbones(resnets)
        self.compression = nn.ModuleList(
            HeightCompression(resnet.channels, settings.canvas_height, settings.width) for resnet in resnets
        )
        self.guidance = nn.ModuleList(
            settings.guidance(types // stacks, settings.fusion) for _ in range(stacks)
        )
        self.heads = nn.ModuleList(_Head(settings.width, settings.tokens) for _ in range(types))

    def forward(self, image: Tensor, window_rad: Tensor) -> dict[str, Tensor]:
        image = self.settings.shrunk(image)
        extractors = zip(self.backbone, self.compression, strict=True)
        features = [compress(*resnet(image)) for resnet, compress in extractors]
        tokens = torch.cat([stack(features[i % len(features)]) for i, stack in enumerate(self.guidance)], 1)
        per_type = [head(tokens[:, i]) for i, head in enumerate(self.heads)]
        depth, ratio = (torch.stack(parts, 1).float() for parts in zip(*per_type, strict=True))
        if self.settings.ratio == "mean" and self.settings.separate != "models":
            ratio = ratio.mean(1, keepdim=True)
        nearness = 1 / depth.abs().clamp(min=1e-6)
        curves_rad = torch.stack([ratio.abs()[..., None] * nearness, -nearness], dim=2).atan()
        return {"curves_rad": curves_rad, "depth": depth, "ratio": ratio}
