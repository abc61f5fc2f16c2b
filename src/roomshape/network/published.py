"""The settings that the two papers' networks share. Defaults are the published sizes."""

from typing import Literal, Self

from pydantic import BaseModel, ConfigDict, Field, PositiveInt, field_validator, model_validator
from torch import Tensor
from torch.nn import functional

from roomshape.network.fusion import Fusion
from roomshape.network.guidance import Guidance
from roomshape.network.resnet import PUBLISHED_START, ResNet


class PublishedSettings(BaseModel):
    model_config = ConfigDict(extra="forbid")

    layout_types: tuple[str, ...] = Field(min_length=1)
    width: PositiveInt
    layers: PositiveInt = 8
    heads: PositiveInt = 8
    hidden: PositiveInt = 2048
    window: PositiveInt = 16
    canvas_height: Literal[64, 128, 256, 512] = 512
    backbone_width: PositiveInt = 64
    backbone_blocks: tuple[PositiveInt, PositiveInt, PositiveInt, PositiveInt] = (3, 4, 6, 3)
    backbone_weights: str = PUBLISHED_START

    @field_validator("layout_types")
    @classmethod
    def _are_distinct(cls, names: tuple[str, ...]) -> tuple[str, ...]:
        if len(set(names)) < len(names):
            raise ValueError("a layout type is named twice")
        return names

    @model_validator(mode="after")
    def _divides(self) -> Self:
        if self.width % 32 or self.width % self.heads or self.tokens % self.window:
            raise ValueError(f"32 and heads must divide width, and window the {self.tokens} tokens")
        return self

    @property
    def tokens(self) -> int:
        return self.canvas_height // 2

    def resnet(self) -> ResNet:
        return ResNet(self.backbone_width, self.backbone_blocks, self.backbone_weights)

    def guidance(self, layout_types: int, fusion: Fusion, relative_bias: bool = True) -> Guidance:
        sizes = self.model_dump(include={"width", "layers", "heads", "hidden", "window"})
        return Guidance(
            **sizes, tokens=self.tokens, layout_types=layout_types, fusion=fusion, relative_bias=relative_bias
        )

    def shrunk(self, image: Tensor) -> Tensor:
        """A network of reduced size still takes the full canvas."""
        factor = image.shape[-2] // self.canvas_height
        return functional.avg_pool2d(image, factor) if factor > 1 else image
