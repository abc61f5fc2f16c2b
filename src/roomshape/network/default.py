"""The shipped model: DINOv2, height compression, the guidance module, and a distribution over rows.

Tensors here are channels-last, [batch, rows, columns, channels], which is the fast layout on a CPU.
"""

import torch
from pydantic import BaseModel, Field
from torch import Tensor, nn
from torch.nn import functional

from roomshape.estimation.contract import FIXTURES, SCENES, SURFACES
from roomshape.network.dino import PATCH_PX, ROWS, Block, Dino
from roomshape.network.guidance import Guidance

SLOTS = 80  # Tokens round the horizon. A photo fills only those it covers.
FINE, MIDDLE = 16, 48  # Channels at the output's resolution, and at 8 pixels a cell.
CELL_PX = (2, 4)  # Canvas pixels down and across one output cell.
FREQUENCIES = (1.0, 2.0, 4.0, 8.0, 16.0)


class DefaultSettings(BaseModel):
    layout_types: tuple[str, ...] = Field(default=("enclosed", "extended"), min_length=1)
    width: int = Field(default=128, multiple_of=32, gt=0)
    context_layers: int = Field(default=2, ge=0)
    guidance_layers: int = Field(default=4, ge=1)
    backbone_width: int = Field(default=384, multiple_of=16, gt=0)
    backbone_layers: int = Field(default=12, ge=1)


class _Conv(nn.Conv2d):
    def __init__(self, inputs: int, outputs: int, stride: tuple[int, int] = (1, 1)) -> None:
        super().__init__(inputs, outputs, (stride[0] + 2, stride[1] + 2), stride, 1)

    def forward(self, x: Tensor) -> Tensor:
        return super().forward(x.permute(0, 3, 1, 2)).permute(0, 2, 3, 1)


class _Enlarge(nn.Linear):
    """Each cell predicts the smaller cells it splits into."""

    def __init__(self, inputs: int, outputs: int, split: tuple[int, int]) -> None:
        super().__init__(inputs, outputs * split[0] * split[1])
        self.split = split

    def forward(self, x: Tensor) -> Tensor:
        cells = torch.unflatten(super().forward(x), 3, (*self.split, -1))
        return cells.transpose(2, 3).flatten(3, 4).flatten(1, 2)


def _centres(start: Tensor, end: Tensor, count: int) -> Tensor:
    share = (torch.arange(count, device=start.device) + 0.5) / count
    return start[:, None] + (end - start)[:, None] * share


def _waves(angle_rad: Tensor) -> Tensor:
    phases = angle_rad[..., None] * angle_rad.new_tensor(FREQUENCIES)
    return torch.cat([phases.sin(), phases.cos(), angle_rad[..., None]], -1)


def _resampling(to_rad: Tensor, from_rad: Tensor, reach_rad: Tensor) -> Tensor:
    """Weights [batch, to, from] that interpolate between azimuths, and are zero beyond the given ones."""
    weights = (1 - (to_rad[:, :, None] - from_rad[:, None]).abs() / reach_rad[:, None, None]).clamp(min=0)
    return weights / weights.sum(2, keepdim=True).clamp(min=0.25)


class HeightCompression(nn.Module):
    """Each column attends to its own rows, so any band of elevations gives the same kind of token."""

    def __init__(self, width: int, heads: int = 8) -> None:
        super().__init__()
        self.score, self.value = nn.Linear(width, heads), nn.Linear(width, 2 * width)
        self.out, self.heads = nn.Linear(2 * width, width), heads

    def forward(self, x: Tensor) -> Tensor:
        weights = self.score(x).softmax(1)[..., None]
        result: Tensor = self.out((weights * self.value(x).unflatten(3, (self.heads, -1))).sum(1).flatten(2))
        return result


class _WholeImage(nn.Module):
    """The camera and the kind of scene, from where in the frame each feature lies."""

    def __init__(self, width: int, backbone_width: int) -> None:
        super().__init__()
        self.local = nn.Sequential(nn.Linear(width, width), nn.GELU(), nn.Linear(width, 32))
        self.camera = nn.Sequential(nn.Linear(32 * 6 + 1, width), nn.GELU(), nn.Linear(width, 8))
        self.scene = nn.Linear(backbone_width, len(SCENES))

    def forward(self, x: Tensor, deepest: Tensor, aspect: Tensor) -> dict[str, Tensor]:
        local, one = self.local(x), torch.ones_like(aspect)
        down = _centres(-2 * one, 2 * one, x.shape[1])[:, :, None].expand(-1, -1, x.shape[2])
        across = _centres(-2 * one, 2 * one, x.shape[2])[:, None].expand_as(down)
        basis = torch.stack(
            [torch.ones_like(down), down, across, down * across, down**2 - 1, across**2 - 1], 1
        )
        moments = (basis.flatten(2) / (x.shape[1] * x.shape[2])) @ local.flatten(1, 2)
        values = self.camera(torch.cat([moments.flatten(1), aspect[:, None]], 1)).float().unflatten(1, (4, 2))
        typical = values.new_tensor([[-0.1, -2.0], [0.0, -3.0], [-0.7, -1.5], [0.35, -2.0]])
        values = typical + values * values.new_tensor([[0.2, 1], [0.05, 1], [0.2, 1], [0.1, 1]])
        scene = self.scene(deepest.mean((1, 2)))
        return {"camera": values[:, :3], "log_height": values[:, 3], "scene": scene, "up": local[..., :3]}


class DefaultNetwork(nn.Module):
    def __init__(self, settings: DefaultSettings) -> None:
        super().__init__()
        self.settings, self.layout_types, width = settings, settings.layout_types, settings.width
        self.backbone = Dino(settings.backbone_width, settings.backbone_layers)
        self.narrow = nn.Linear(3 * settings.backbone_width, width)
        self.place = nn.Linear(4 * len(FREQUENCIES) + 4, width)
        self.neighbours = _Conv(width, width // 4)
        self.widen = nn.Linear(width // 4, width)
        self.context = nn.Sequential(*(Block(width, 2, 2 * width) for _ in range(settings.context_layers)))
        self.norm = nn.LayerNorm(width)
        self.whole_image = _WholeImage(width, settings.backbone_width)

        self.compress = HeightCompression(width)
        self.guidance = Guidance(
            width=width,
            tokens=SLOTS,
            layers=settings.guidance_layers,
            heads=4,
            hidden=2 * width,
            layout_types=len(self.layout_types),
        )
        for name, parameter in self.guidance.named_parameters():
            if name.endswith("bias_table"):
                nn.init.zeros_(parameter)
        self.guided_norm = nn.LayerNorm(width)
        self.guess = nn.Linear(width, 2 * 2)
        self.steer, self.steered = nn.Linear(width, width), nn.Linear(width, width)

        self.pixels, self.pixels_middle = _Conv(3, FINE, CELL_PX), _Conv(FINE, MIDDLE, (4, 2))
        self.to_middle, self.middle = _Enlarge(width, MIDDLE, (2, 2)), _Conv(MIDDLE, MIDDLE)
        self.to_fine, self.fine = _Enlarge(MIDDLE, FINE, (4, 2)), _Conv(FINE, FINE)
        self.dense = nn.Linear(FINE, 2 + len(SURFACES) + len(FIXTURES))
        self.typed_to_middle, self.typed_middle = _Enlarge(width, MIDDLE, (2, 2)), _Conv(MIDDLE, 32)
        self.typed_rows = _Enlarge(32, 2, (4, 2))

    def encode(self, image: Tensor, window_rad: Tensor | None = None) -> Tensor:
        """The backbone's part of `forward`, for caching. Rolling the last axis stands for a turn."""
        features: Tensor = self.backbone(image)
        return features

    def forward(
        self,
        image: Tensor,
        window_rad: Tensor,
        features: Tensor | None = None,
        squashed: Tensor | None = None,
    ) -> dict[str, Tensor]:
        """Under `estimation.contract`. Training marks `squashed` images, which need no boundaries."""
        features = (self.encode(image) if features is None else features).permute(0, 2, 3, 1)
        left, right, top, bottom = window_rad.unbind(1)
        rows, columns = image.shape[2] // PATCH_PX, image.shape[3] // PATCH_PX
        azimuth_rad, margin = _centres(left, right, columns), (rows - ROWS) // 2
        elevation_rad = _centres(top, bottom, rows).narrow(1, margin, ROWS)
        # Any direction is as good as another on a whole panorama, but not in a photo.
        narrow = (right - left < 6).float()[:, None, None]
        sizes = torch.stack([right - left, top - bottom], 1)[:, None] * narrow
        by_row = torch.cat([_waves(elevation_rad), sizes.expand(-1, ROWS, -1)], 2)[:, :, None]
        by_column = (_waves(azimuth_rad) * narrow)[:, None]
        places = torch.cat([by_row.expand(-1, -1, columns, -1), by_column.expand(-1, ROWS, -1, -1)], 3)
        x = self.narrow(features) + 2 * self.place(places)
        x = x + self.widen(functional.gelu(self.neighbours(x)))
        x = self.norm(self.context(x.flatten(1, 2))).unflatten(1, (ROWS, columns))
        deepest = features[..., -self.settings.backbone_width :]
        outputs: dict[str, Tensor] = self.whole_image(x, deepest, ((right - left) / (top - bottom)).log())
        if squashed is not None:
            return outputs

        step_rad, slot_rad = (right - left) / columns, 2 * torch.pi / SLOTS * torch.ones_like(left)
        slots_rad = _centres(-slot_rad * SLOTS / 2, slot_rad * SLOTS / 2, SLOTS)
        tokens = _resampling(slots_rad, azimuth_rad, torch.maximum(step_rad, slot_rad)) @ self.compress(x)
        guided = self.guided_norm(self.guidance(tokens.float()))

        # The rows that the backbone skipped repeat their nearest one; the pixels tell them apart.
        x = x.index_select(1, (torch.arange(rows, device=x.device) - margin).clamp(0, ROWS - 1))
        pixels = self.pixels((image.permute(0, 2, 3, 1) - 0.5) * 4).relu()
        middle = (self.to_middle(x) + self.pixels_middle(pixels)).relu()
        middle = middle + self.middle(middle).relu()
        dense = self.dense(self.fine((self.to_fine(middle) + pixels).relu()).relu()).permute(0, 3, 1, 2)
        edges, outputs["surfaces"], outputs["fixtures"] = dense.split([2, len(SURFACES), len(FIXTURES)], 1)

        steering = _resampling(azimuth_rad, slots_rad, slot_rad)[:, None] @ self.steer(guided)
        typed = functional.gelu(self.steered(x)[:, None] + steering[:, :, None]).flatten(0, 1)
        typed = self.typed_to_middle(typed).unflatten(0, (-1, len(self.layout_types))) + middle[:, None]
        typed = self.typed_rows(self.typed_middle(typed.flatten(0, 1).relu()).relu())
        logits = typed.permute(0, 3, 1, 2).unflatten(0, (-1, len(self.layout_types))) + edges[:, None]

        with torch.autocast(image.device.type, enabled=False):
            to_cells = _resampling(_centres(left, right, logits.shape[4]), slots_rad, slot_rad)
            guess = (to_cells[:, None] @ self.guess(guided.float())).transpose(2, 3)[:, :, :, None]
            rows_rad = _centres(top, bottom, logits.shape[3])[:, None, None, :, None]
            return outputs | _boundaries(2 * logits.float(), guess, rows_rad)


def _boundaries(logits: Tensor, guess: Tensor, rows_rad: Tensor) -> dict[str, Tensor]:
    """Join what each cell shows to the column's own guess, which carries a boundary behind furniture."""
    centre_rad = guess.new_tensor([0.45, -0.45])[:, None, None] + 0.2 * guess[:, :, :2]
    centre_rad = torch.minimum(torch.maximum(centre_rad, rows_rad[:, :, :, -1:]), rows_rad[:, :, :, :1])
    distance = (rows_rad - centre_rad) * (10 * guess[:, :, 2:].clamp(-3, 3).exp())
    row_logits = (logits - 1.5 * (1 + distance * distance).log()).log_softmax(3)
    with torch.no_grad():
        # The mean of the middle of the distribution, which a second, smaller peak does not move.
        shares = row_logits.exp()
        below = shares.cumsum(3)
        middle = below.clamp(0.2, 0.8) - (below - shares).clamp(0.2, 0.8)
        curves_rad = (middle * rows_rad).sum(3) / 0.6
    return {"row_logits": row_logits, "curves_rad": curves_rad}
