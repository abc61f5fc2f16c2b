"""The papers' backbone: a ResNet-50 whose convolutions wrap round the panorama."""

from pathlib import Path
from typing import Self

import torch
from torch import Tensor, nn
from torch.nn import functional

from roomshape.errors import RoomshapeError

# torchvision's ImageNet V1 weights, which both papers start from.
PUBLISHED_START = "timm/resnet50.tv_in1k"
IMAGENET_MEAN, IMAGENET_STD = (0.485, 0.456, 0.406), (0.229, 0.224, 0.225)


class WrapConv(nn.Conv2d):
    """Pads left and right with the other side, and above and below with zeros."""

    def __init__(self, inputs: int, outputs: int, size: int, stride: tuple[int, int], bias: bool) -> None:
        super().__init__(inputs, outputs, size, stride, padding=(size // 2, 0), bias=bias)

    def forward(self, x: Tensor) -> Tensor:
        reach = self.kernel_size[1] // 2
        return super().forward(torch.cat([x[..., -reach:], x, x[..., :reach]], dim=-1))


class _Bottleneck(nn.Module):
    def __init__(self, inputs: int, width: int, stride: int, projects: bool) -> None:
        super().__init__()
        self.conv1, self.bn1 = nn.Conv2d(inputs, width, 1, bias=False), nn.BatchNorm2d(width)
        self.conv2, self.bn2 = WrapConv(width, width, 3, (stride, stride), bias=False), nn.BatchNorm2d(width)
        self.conv3, self.bn3 = nn.Conv2d(width, 4 * width, 1, bias=False), nn.BatchNorm2d(4 * width)
        shortcut = [nn.Conv2d(inputs, 4 * width, 1, stride, bias=False), nn.BatchNorm2d(4 * width)]
        self.downsample = nn.Sequential(*shortcut if projects else [])

    def forward(self, x: Tensor) -> Tensor:
        change = self.bn2(self.conv2(self.bn1(self.conv1(x)).relu())).relu()
        return functional.relu(self.bn3(self.conv3(change)) + self.downsample(x))


class ResNet(nn.Module):
    """RGB in [0, 1] to the four stages' maps. Tensors have torchvision's names."""

    def __init__(self, width: int, blocks: tuple[int, ...], pretrained: str) -> None:
        super().__init__()
        self.pretrained, self.frozen_layers = pretrained, 0
        self.conv1, self.bn1 = WrapConv(3, width, 7, (2, 2), bias=False), nn.BatchNorm2d(width)
        self.channels = [4 * width << stage for stage in range(len(blocks))]
        for stage, count in enumerate(blocks):
            inner = width << stage
            first = _Bottleneck(2 * inner if stage else width, inner, 2 if stage else 1, projects=True)
            rest = (_Bottleneck(4 * inner, inner, 1, projects=False) for _ in range(count - 1))
            self.add_module(f"layer{stage + 1}", nn.Sequential(first, *rest))

    def forward(self, image: Tensor) -> list[Tensor]:
        mean, std = (image.new_tensor(values)[:, None, None] for values in (IMAGENET_MEAN, IMAGENET_STD))
        # The pooling does not wrap in the published networks.
        maps = [functional.max_pool2d(self.bn1(self.conv1((image - mean) / std)).relu(), 3, 2, 1)]
        for stage in list(self.children())[2:]:
            maps.append(stage(maps[-1]))
        return maps[1:]

    def load_pretrained(self) -> None:
        """Read `pretrained`: a safetensors file, a Hugging Face name, or "" to stay random."""
        from safetensors import SafetensorError
        from safetensors.torch import load_file

        from roomshape.network.hub import download

        if not self.pretrained:
            return
        local = Path(self.pretrained).expanduser()
        try:
            state = load_file(local if local.is_file() else download(self.pretrained, "model.safetensors"))
            self.load_state_dict({key: value for key, value in state.items() if not key.startswith("fc.")})
        except (RuntimeError, SafetensorError) as error:
            raise RoomshapeError(f"{self.pretrained}: not this ResNet with torchvision's names") from error

    def freeze(self, layers: int) -> None:
        """Fix the stem and the first `layers` stages, batch statistics included; 0 trains all."""
        self.frozen_layers = layers
        self.requires_grad_(True)
        for part in self._frozen():
            part.requires_grad_(False)
        self.train(self.training)

    def train(self, mode: bool = True) -> Self:
        super().train(mode)
        for part in self._frozen():
            part.eval()
        return self

    def _frozen(self) -> list[nn.Module]:
        return list(self.children())[: 2 + self.frozen_layers] if self.frozen_layers else []
