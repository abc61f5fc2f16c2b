"""The `ulayout` preset (WACV 2025): one network for panoramas and photos."""

from typing import Literal

import torch
from pydantic import Field, PositiveInt
from torch import Tensor, nn

from roomshape.network.compression import HeightCompression
from roomshape.network.published import PublishedSettings

COLUMNS_PER_TOKEN = 4
# For a corner logit that is never used, the ceiling and the floor.
INITIAL_BIASES = (-1.0, -0.478, 0.425)


class ULayoutSettings(PublishedSettings):
    layout_types: tuple[str, ...] = Field(default=("enclosed",), min_length=1, max_length=1)
    width: PositiveInt = 1024
    # The paper's 90° projection, with or without its row shift, or the exact rotation of a known camera.
    canvas: Literal["cut-90-shifted", "cut-90", "cut"] = "cut-90-shifted"
    sigmoid: bool = True  # Keeps each boundary on its own side of the horizon.


class ULayoutNetwork(nn.Module):
    """A canvas narrower than the sphere is a photo's."""

    def __init__(self, settings: ULayoutSettings) -> None:
        super().__init__()
        self.settings, self.layout_types, self.canvas = settings, settings.layout_types, settings.canvas
        self.backbone = settings.resnet()
        sizes = self.backbone.channels, settings.canvas_height, settings.width
        self.panorama_compression = HeightCompression(*sizes)
        self.photo_compression = HeightCompression(*sizes, circular=False)
        self.position = nn.Parameter(0.02 * torch.randn(settings.tokens, settings.width))
        self.transformer = settings.guidance(1, "none", relative_bias=False)
        self.head = nn.Linear(settings.width, len(INITIAL_BIASES) * COLUMNS_PER_TOKEN)
        self.head.bias = nn.Parameter(
            torch.tensor(INITIAL_BIASES * COLUMNS_PER_TOKEN).view(-1, 3).T.flatten()
        )

    def forward(
        self, image: Tensor, window_rad: Tensor, cut_columns: Tensor | None = None
    ) -> dict[str, Tensor]:
        """To mix photos and panoramas in a batch, pass whole canvases and each one's first and end column."""
        image = self.settings.shrunk(image)
        if cut_columns is not None:
            return {"curves_rad": self._curves_rad(self._mixed_tokens(image, cut_columns))}
        first = ((window_rad[:, :1] / (2 * torch.pi) + 0.5) * self.settings.tokens).round().long()
        curves_rad = self._curves_rad(self._tokens(image, first))
        columns = COLUMNS_PER_TOKEN * first + torch.arange(image.shape[-1], device=image.device)
        return {"curves_rad": curves_rad.gather(-1, columns[:, None, None].expand(-1, 1, 2, -1))}

    def _mixed_tokens(self, image: Tensor, cut_columns: Tensor) -> Tensor:
        tokens = image.new_zeros(len(image), self.settings.tokens, self.settings.width)
        for cut in torch.unique(cut_columns, dim=0):
            chosen, (first, end) = (cut_columns == cut).all(1), cut.tolist()
            own = self._tokens(image[chosen, ..., first:end], cut_columns[chosen, :1] // COLUMNS_PER_TOKEN)
            tokens[chosen] = own.to(tokens.dtype)
        return tokens

    def _tokens(self, image: Tensor, first: Tensor) -> Tensor:
        """The whole ring of tokens: the image's from token `first` [batch, 1] on, and zero elsewhere."""
        maps, whole = self.backbone(image), image.shape[-1] == 2 * self.settings.canvas_height

        def placed(own: Tensor) -> Tensor:
            index = torch.arange(self.settings.tokens, device=own.device) - first
            inside = (index >= 0) & (index < own.shape[1])
            return own.gather(1, (index * inside)[..., None].expand(-1, -1, own.shape[2])) * inside[..., None]

        if not torch.compiler.is_exporting():
            return placed((self.panorama_compression if whole else self.photo_compression)(*maps))
        ring: Tensor = torch.cond(
            whole,
            lambda *maps: placed(self.panorama_compression(*maps)),
            lambda *maps: placed(self.photo_compression(*maps)),
            tuple(maps),
        )
        return ring

    def _curves_rad(self, tokens: Tensor) -> Tensor:
        outputs = self.head(self.transformer(tokens + self.position)).float()
        channels: Tensor = outputs.unflatten(-1, (-1, COLUMNS_PER_TOKEN)).transpose(2, 3).flatten(3)[:, :, 1:]
        if not self.settings.sigmoid:
            return -channels  # The paper's latitudes grow downwards.
        return channels.sigmoid() * channels.new_tensor([[torch.pi / 2], [-torch.pi / 2]])
