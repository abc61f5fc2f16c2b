"""Recipes: a preset, its settings and the stages that train it, written in TOML."""

import tomllib
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any, Self

from pydantic import BaseModel, ConfigDict, Field, ValidationError, field_validator, model_validator

from roomshape.errors import RoomshapeError
from roomshape.network.presets import checked_settings
from roomshape.training.augment import Augmentation
from roomshape.training.settings import LoopSettings

RECIPE_FOLDER = Path(__file__).parent / "recipes"


class Source(BaseModel):
    """A labelled data set. Its folder is given when the recipe is run, as `--data NAME=FOLDER`."""

    model_config = ConfigDict(extra="forbid")

    name: str
    split: str = "train"
    validation: str | None = None
    subset: str | None = None
    as_views: bool = False


class Stage(LoopSettings):
    name: str = Field(pattern=r"^\w[\w-]*$")
    frozen_layers: int = Field(default=0, ge=0)
    rendered: dict[str, Any] | None = None
    data: tuple[Source, ...] = ()
    augment: Augmentation = Augmentation()
    keep_unlabelled: bool = False  # Hold outputs that have no label to what they were before the stage.
    # The stage ends on a mix with this share of the weights it began with, which curbs overfitting.
    start_share: float = Field(default=0.0, ge=0, lt=1)
    # With a frozen `default` backbone: how many augmented copies of each image to keep features of.
    cached_copies: int = Field(default=0, ge=0)

    @field_validator("rendered")
    @classmethod
    def _is_renderable(cls, table: dict[str, Any] | None) -> dict[str, Any] | None:
        if table is not None:
            # Imported here, so that other recipes do not wait for the renderer.
            from roomshape.training.rendered import RenderedData

            RenderedData.model_validate(table, extra="forbid")
        return table

    @model_validator(mode="after")
    def _has_one_kind_of_data(self) -> Self:
        if (self.rendered is None) == (not self.data):
            raise ValueError("give either a rendered table or data")
        return self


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
        for stage in self.stages:
            if self.preset != "default" and (stage.rendered is not None or stage.cached_copies):
                raise ValueError("rendered and cached_copies are for the default preset")
            if self.preset == "default" and any(source.as_views for source in stage.data):
                raise ValueError("as_views is for the papers' presets")
        return self

    def folders(self, given: Sequence[str]) -> dict[str, Path]:
        """From `NAME=FOLDER` pairs. With one data set, the folder alone will do."""
        names = list(dict.fromkeys(source.name for stage in self.stages for source in stage.data))
        folders = {}
        for text in given:
            name, _, folder = text.partition("=")
            if name.casefold() in map(str.casefold, names) and folder:
                folders[next(n for n in names if n.casefold() == name.casefold())] = Path(folder).expanduser()
            elif len(names) == len(given) == 1:
                folders[names[0]] = Path(text).expanduser()
            else:
                raise RoomshapeError(f"--data {text}: this recipe reads {', '.join(names) or 'no data set'}")
        if missing := [f"--data {name}=FOLDER" for name in names if name not in folders]:
            raise RoomshapeError(f"this recipe needs {' '.join(missing)}")
        return folders


def recipe_names() -> list[str]:
    return sorted(path.stem for path in RECIPE_FOLDER.glob("*.toml"))


def _apply(table: dict[str, Any], change: str) -> None:
    """`seed=1`, `network.width=256`, `STAGE.epochs=3`, or `epochs=3` for every stage."""
    key, equals, text = (part.strip() for part in change.partition("="))
    if not equals:
        raise RoomshapeError(f"--set {change}: write it as KEY=VALUE")
    try:
        value = tomllib.loads(f"value = {text}")["value"]
    except tomllib.TOMLDecodeError:  # The shell has taken the quotes.
        value = [word.strip() for word in text[1:-1].split(",")] if text.startswith("[") else text
    *path, last = key.split(".")
    if key == "seed" or path[:1] == ["network"]:
        targets = [table]
    elif targets := [stage for stage in table["stages"] if path[:1] == [stage["name"]]]:
        path = path[1:]
    else:
        targets = table["stages"]
    for target in targets:
        for part in path:
            target = target.setdefault(part, {})
        if not path and last in ("steps", "epochs"):
            target.update(steps=None, epochs=None)
        target[last] = value


def checked_recipe(table: dict[str, Any], changes: Iterable[str], title: str) -> Recipe:
    try:
        Recipe.model_validate(table)
        for change in changes:
            try:
                _apply(table, change)
            except (TypeError, AttributeError) as error:
                raise RoomshapeError(f"--set {change}: no such setting") from error
        return Recipe.model_validate(table)
    except ValidationError as error:
        first = error.errors()[0]
        cause = "no such setting" if first["type"] == "extra_forbidden" else first["msg"]
        parts = title, ".".join(map(str, first["loc"])), cause.removeprefix("Value error, ")
        raise RoomshapeError(": ".join(filter(None, parts))) from error


def load_recipe(name_or_path: str, changes: Iterable[str] = ()) -> Recipe:
    packaged = name_or_path.casefold() in recipe_names()
    path = RECIPE_FOLDER / f"{name_or_path.casefold()}.toml" if packaged else Path(name_or_path).expanduser()
    if not path.is_file():
        raise RoomshapeError(
            f"{name_or_path}: not a folder, a file or a recipe ({', '.join(recipe_names())})"
        )
    try:
        table = tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except ValueError as error:
        raise RoomshapeError(f"{name_or_path}: not a TOML recipe ({error})") from error
    return checked_recipe(table, changes, name_or_path)
