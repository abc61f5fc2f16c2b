"""How one stage of training runs, whatever the network and the data."""

import math
from typing import Annotated, Literal, Self

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, model_validator


class Machine(BaseModel):
    """What may change when a run resumes."""

    model_config = ConfigDict(extra="forbid", allow_inf_nan=False)

    accelerator: Literal["auto", "cpu", "cuda"] = "auto"
    devices: int = Field(default=1, ge=1)
    nodes: int = Field(default=1, ge=1)
    workers: int = Field(default=0, ge=0)
    precision: Annotated[Literal["32", "bf16-mixed", "16-mixed"], BeforeValidator(str)] = "32"
    compile: bool = False
    checkpoint_minutes: float = Field(default=3.0, ge=0)


class LoopSettings(Machine):
    batch_size: int = Field(default=8, ge=1)  # For each device.
    steps: int | None = Field(default=None, ge=1)
    epochs: int | None = Field(default=None, ge=1)
    optimizer: Literal["adam", "adamw", "muon"] = "adam"
    learning_rate: float = Field(default=1e-4, gt=0)
    backbone_learning_rate: float | None = Field(default=None, gt=0)
    betas: tuple[float, float] = (0.9, 0.999)
    weight_decay: float = Field(default=0.0, ge=0)
    schedule: Literal["constant", "cosine"] = "constant"
    warmup_steps: int = Field(default=0, ge=0)
    clip_norm: float | None = Field(default=None, gt=0)
    validate_every_steps: int | None = Field(default=None, ge=1)  # By default, after each epoch.

    @model_validator(mode="after")
    def _has_one_length(self) -> Self:
        if (self.steps is None) == (self.epochs is None):
            raise ValueError("give either steps or epochs")
        return self

    def rate_factor(self, step: int, total_steps: int) -> float:
        if step < self.warmup_steps:
            return (step + 1) / self.warmup_steps
        if self.schedule == "constant":
            return 1.0
        return (
            1 + math.cos(math.pi * (step - self.warmup_steps) / max(total_steps - self.warmup_steps, 1))
        ) / 2
