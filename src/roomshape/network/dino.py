"""DINOv2-small, the `default` preset's backbone, reading patches of 16 pixels."""

import safetensors.torch
import torch
from torch import Tensor, nn
from torch.nn import functional

from roomshape.network import hub
from roomshape.network.attention import attend

PATCH_PX = 16
# A panorama's poles show little, so the backbone reads only this many rows of patches, in the middle.
ROWS, COLUMNS = 16, 40
PRETRAINED = "facebook/dinov2-small"
MEAN, DEVIATION = (0.485, 0.456, 0.406), (0.229, 0.224, 0.225)


class Attention(nn.Module):
    """Takes queries, keys and values side by side: [batch, tokens, 3 × width]."""

    def __init__(self, heads: int) -> None:
        super().__init__()
        self.heads = heads

    def forward(self, packed: Tensor) -> Tensor:
        query, key, value = torch.unflatten(packed, 2, (3, self.heads, -1)).permute(2, 0, 3, 1, 4).unbind()
        return attend(query, key, value).transpose(1, 2).flatten(2)


class Block(nn.Module):
    def __init__(self, width: int, heads: int, hidden: int) -> None:
        super().__init__()
        self.norm1, self.norm2 = nn.LayerNorm(width, 1e-6), nn.LayerNorm(width, 1e-6)
        self.qkv, self.attend, self.out = (
            nn.Linear(width, 3 * width),
            Attention(heads),
            nn.Linear(width, width),
        )
        self.fc1, self.fc2 = nn.Linear(width, hidden), nn.Linear(hidden, width)
        self.gain1, self.gain2 = nn.Parameter(torch.ones(width)), nn.Parameter(torch.ones(width))

    def forward(self, x: Tensor) -> Tensor:
        x = x + self.gain1 * self.out(self.attend(self.qkv(self.norm1(x))))
        result: Tensor = x + self.gain2 * self.fc2(functional.gelu(self.fc1(self.norm2(x))))
        return result


class Dino(nn.Module):
    """An image to three depths' normalised tokens, side by side: [batch, 3 × width, ROWS, columns]."""

    def __init__(self, width: int = 384, layers: int = 12) -> None:
        super().__init__()
        self.embed = nn.Conv2d(3, width, PATCH_PX, PATCH_PX)
        self.summary = nn.Parameter(torch.zeros(1, 1, width))
        self.position = nn.Parameter(torch.randn(1, width, ROWS, COLUMNS) * 0.02)
        self.blocks = nn.ModuleList(Block(width, max(width // 64, 1), 4 * width) for _ in range(layers))
        self.taps = [max(layers * third // 3, 1) - 1 for third in (1, 2, 3)]

    def forward(self, image: Tensor) -> Tensor:
        top_px, columns = (image.shape[2] - ROWS * PATCH_PX) // 2, image.shape[3] // PATCH_PX
        patches = self.embed(image.narrow(2, top_px, ROWS * PATCH_PX) - 0.5)
        x = patches + functional.interpolate(self.position, (ROWS, columns), mode="bilinear")
        x = torch.cat([self.summary.expand(x.shape[0], -1, -1), x.flatten(2).transpose(1, 2)], 1)
        depths = []
        for block in self.blocks:
            depths.append(x := block(x))
        tokens = torch.cat([functional.layer_norm(depths[i][:, 1:], x.shape[2:]) for i in self.taps], 2)
        return torch.unflatten(tokens, 1, (ROWS, columns)).permute(0, 3, 1, 2)

    def freeze(self, layers: int) -> None:
        self.requires_grad_(layers == 0)
        self.blocks[layers:].requires_grad_(True)

    def load_pretrained(self) -> None:
        given = safetensors.torch.load_file(hub.download(PRETRAINED, "model.safetensors"))
        kernel, bias = (given[f"embeddings.patch_embeddings.projection.{n}"] for n in ("weight", "bias"))
        # Shrinking a patch to the 14 pixels it was trained on, and normalising it, are linear: fold them in.
        shrink = functional.interpolate(torch.eye(PATCH_PX)[None, None], (PATCH_PX, 14), mode="bicubic")[0, 0]
        kernel = shrink @ kernel @ shrink.T / torch.tensor(DEVIATION)[:, None, None]
        positions = given["embeddings.position_embeddings"]
        square = torch.unflatten(positions[:, 1:], 1, (37, 37)).permute(0, 3, 1, 2)
        state = {
            "embed.weight": kernel,
            "embed.bias": bias + kernel.sum((2, 3)) @ (0.5 - torch.tensor(MEAN)),
            "summary": given["embeddings.cls_token"] + positions[:, :1],
            "position": functional.interpolate(square, (ROWS, COLUMNS), mode="bicubic"),
        }
        theirs = {"norm1": "norm1", "norm2": "norm2", "out": "attention.output.dense"}
        theirs |= {"fc1": "mlp.fc1", "fc2": "mlp.fc2"}
        for i in range(len(self.blocks)):
            layer = f"encoder.layer.{i}"
            for kind in ("weight", "bias"):
                packed = [given[f"{layer}.attention.attention.{n}.{kind}"] for n in ("query", "key", "value")]
                state[f"blocks.{i}.qkv.{kind}"] = torch.cat(packed)
                state |= {
                    f"blocks.{i}.{own}.{kind}": given[f"{layer}.{n}.{kind}"] for own, n in theirs.items()
                }
            state |= {f"blocks.{i}.gain{n}": given[f"{layer}.layer_scale{n}.lambda1"] for n in (1, 2)}
        self.load_state_dict(state)
