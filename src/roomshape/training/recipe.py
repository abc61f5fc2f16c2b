"""Recipes: a preset, its settings and the stages that train it, written in TOML."""

import tomllib
from pathlib import Path
from typing import Any, Self

from pydantic import BaseModel, ConfigDict, Field, field_validator, model_validator

from roomshape.errors import RoomshapeError
from roomshape.network.presets import checked_settings
from roomshape.training.settings import LoopSettings

RECIPE_FOLDER = Path(__file__).parent / "recipes"


class Stage(LoopSettings):
    name: str = Field(pattern=r"^\w[\w-]*$")
    frozen_layers: int = Field(default=0, ge=0)
    rendered: dict[str, Any] | None = None

    @field_validator("rendered")
    @classmethod
    def _is_renderable(cls, table: dict[str, Any] | None) -> dict[str, Any] | None:
        if table is not None:
            # Imported here, so that other recipes do not wait for the renderer.
            from roomshape.training.rendered import RenderedData

            RenderedData.model_validate(table, extra="forbid")
        return table


class Recipe(BaseModel):
    model_config = ConfigDict(extra="forbid")

    preset: str
    seed: int = Field(default=0, ge=0)
    network: dict[str, Any] = {}
    stages: list[Stage] = Field(min_length=1)

    @model_validator(mode="after")
    def _is_consistent(self) -> Self:
        checked_settings(self.preset, self.network)
        if len({stage.name.lower() for stage in self.stages}) < len(self.stages):
            raise ValueError("each stage needs its own name")
        return self


def load_recipe(name_or_path: str) -> Recipe:
    packaged = RECIPE_FOLDER / f"{name_or_path}.toml"
    path = packaged if packaged.is_file() else Path(name_or_path)
    try:
        return Recipe.model_validate(tomllib.loads(path.read_text(encoding="utf-8-sig")))
    except (OSError, ValueError) as error:
        raise RoomshapeError(f"{name_or_path}: {error}") from error
