"""The result type, which is also the label format. Lengths are metres in the plan frame."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Any, Literal, Self

import numpy as np
from pydantic import BaseModel, ConfigDict, Field, PrivateAttr, ValidationError, model_validator

from roomshape.errors import RoomshapeError
from roomshape.files import write_atomically
from roomshape.geometry import polygons
from roomshape.geometry.boundaries import boundary_polylines_px
from roomshape.geometry.camera import Projection, View
from roomshape.geometry.planes import plane_from_pixel
from roomshape.geometry.sphere import Floats

ASSUMED_CAMERA_HEIGHT_M = 1.6
MAX_CORNERS = 4096
MAX_FILE_BYTES = 64 * 2**20
FLOOR_ID, CEILING_ID, FIRST_WALL_ID = 1, 2, 10

Point = tuple[float, float]
Positive = Annotated[float, Field(gt=0)]
Share = Annotated[float, Field(ge=0, le=1)]
WallKind = Literal["wall", "opening", "unseen"]


class _Record(BaseModel):
    # Unknown keys are kept, so that a file from a later release survives a load and save.
    model_config = ConfigDict(extra="allow", allow_inf_nan=False)


class ImageInfo(_Record):
    path: str | None = None  # Absolute in memory; relative to the result in a file.
    width: int = Field(gt=0)
    height: int = Field(gt=0)
    projection: Projection = "equirectangular"


class Crop(_Record):
    """The elevations of a partial panorama's top and bottom edges."""

    top_deg: float
    bottom_deg: float
    cylindrical: bool = False  # Rows are even in the tangent of the elevation, as in a phone's sweep.


class Camera(_Record):
    height_m: Positive = ASSUMED_CAMERA_HEIGHT_M
    height_source: str = "assumed"
    pitch_deg: float = 0.0
    roll_deg: float = 0.0
    hfov_deg: float = Field(default=360.0, gt=0, le=360)
    crop: Crop | None = None


class Wall(_Record):
    length_m: float = 0.0
    kind: WallKind = "wall"
    confidence: Share = 1.0


class Layout(_Record):
    """A floor polygon. Corners, wall kinds and `complete` are given; the rest follows from them."""

    corners_m: list[Point] = Field(min_length=3, max_length=MAX_CORNERS)
    walls: list[Wall] = []
    complete: bool = True
    area_m2: float | None = None
    perimeter_m: float | None = None
    floor_px: list[list[Point]] = []
    ceiling_px: list[list[Point]] = []

    @classmethod
    def from_corners(
        cls, corners_m: Floats, walls: Sequence[Wall] = (), *, complete: bool = True, **extra: Any
    ) -> Self:
        return cls(corners_m=corners_m.tolist(), walls=list(walls), complete=complete, **extra)

    @property
    def corners(self) -> Floats:
        return np.array(self.corners_m)

    @model_validator(mode="after")
    def _derive(self) -> Self:
        if not polygons.is_simple(self.corners):
            raise ValueError("the corners do not form a simple polygon")
        walls = self.walls or [Wall() for _ in self.corners_m]
        if len(walls) != len(self.corners_m):
            raise ValueError(f"{len(self.corners_m)} corners need as many walls, not {len(walls)}")
        if polygons.signed_area(self.corners) < 0:
            self.corners_m, walls = self.corners_m[::-1], [*walls[-2::-1], walls[-1]]
        lengths_m = polygons.edge_lengths(self.corners).round(4).tolist()
        self.walls = [w.model_copy(update={"length_m": m}) for w, m in zip(walls, lengths_m, strict=True)]
        self.area_m2 = round(polygons.signed_area(self.corners), 4) if self.complete else None
        self.perimeter_m = round(sum(lengths_m), 4) if self.complete else None
        return self


class _Span(_Record):
    ends_m: tuple[Point, Point]
    width_m: float = 0.0
    confidence: Share = 1.0

    @model_validator(mode="after")
    def _derive(self) -> Self:
        self.width_m = round(float(np.linalg.norm(np.subtract(*self.ends_m))), 4)
        return self


class Opening(_Span):
    """Where the extended layout leaves the enclosed one."""

    open: bool = False  # Whether the layout named "chosen" continues through it.


class Fixture(_Span):
    """A door or a window. Heights are above the floor."""

    bottom_m: float
    top_m: float


class Plane(_Record):
    """A surface in a photo. `id` is its value in masks."""

    id: int
    kind: Literal["floor", "ceiling", "wall"]
    homography: list[list[float]]


class Room(_Record):
    """One image's room. Build it with `for_view`, and change it with `edited` or `scaled`."""

    format: Literal["roomshape"] = "roomshape"
    version: Literal[1] = 1
    image: ImageInfo
    camera: Camera = Camera()
    ceiling_height_m: Positive | None = None
    confidence: Share = 1.0
    corrected: bool = False
    openings: list[Opening] = []
    doors: list[Fixture] = []
    windows: list[Fixture] = []
    layouts: dict[str, Layout] = Field(min_length=1)
    planes: list[Plane] = []
    ambiguity: list[float] = []
    furniture_px: list[list[Point]] = []  # Rings, filled even-odd, round whatever hides the bare surfaces.
    provenance: dict[str, Any] = {}

    # The image itself, where a room was predicted from something other than a file.
    _source: Any = PrivateAttr(default=None)

    @classmethod
    def for_view(
        cls,
        view: View,
        layouts: dict[str, Layout],
        *,
        image_path: Path | None = None,
        camera_height_m: float = ASSUMED_CAMERA_HEIGHT_M,
        height_source: str = "assumed",
        **fields: Any,
    ) -> Self:
        """A room with its pixel boundaries and planes worked out."""
        path = str(image_path.absolute()) if image_path else None
        cropped = (view.top_deg, view.bottom_deg) != (90, -90)
        crop = Crop(top_deg=view.top_deg, bottom_deg=view.bottom_deg, cylindrical=view.cylindrical)
        camera = Camera(
            height_m=camera_height_m,
            height_source=height_source,
            pitch_deg=view.pitch_deg,
            roll_deg=view.roll_deg,
            hfov_deg=view.hfov_deg,
            crop=crop if cropped else None,
        )
        image = ImageInfo(path=path, width=view.width, height=view.height, projection=view.projection)
        return cls(image=image, camera=camera, layouts=layouts, **fields).edited()

    @property
    def view(self) -> View:
        image, camera = self.image, self.camera
        crop = camera.crop or Crop(top_deg=90, bottom_deg=-90)
        angles_deg = camera.hfov_deg, camera.pitch_deg, camera.roll_deg, crop.top_deg, crop.bottom_deg
        return View(image.width, image.height, image.projection, *angles_deg, crop.cylindrical)

    @property
    def enclosed(self) -> Layout:
        return self.layout("enclosed")

    @property
    def extended(self) -> Layout:
        return self.layout("extended")

    def layout(self, name: str | None = None) -> Layout:
        """The named layout; by default the one a person chose, else the enclosed one, else the first."""
        name = name or next(n for n in ("chosen", "enclosed", *self.layouts) if n in self.layouts)
        if name not in self.layouts:
            raise RoomshapeError(f"this room has no {name!r} layout, only {', '.join(self.layouts)}")
        return self.layouts[name]

    def edited(self, **changes: Any) -> Self:
        """A copy with fields replaced, and pixel boundaries and planes brought up to date."""
        room = self.model_copy(update=changes)
        room.layouts = {name: room._with_boundaries(layout) for name, layout in room.layouts.items()}
        room.planes = room._planes() if room.image.projection == "perspective" else []
        return room

    def scaled(self, factor: float, height_source: str) -> Self:
        """The same room with every length multiplied. Its picture does not change."""

        def scale(value: Any, is_length: bool = False) -> Any:
            if isinstance(value, dict):
                return {key: scale(item, key.endswith("_m")) for key, item in value.items()}
            if isinstance(value, list | tuple):
                return [scale(item, is_length) for item in value]
            return value * factor if is_length and value is not None else value

        derived: Any = {"furniture_px": True, "layouts": {"__all__": {"floor_px", "ceiling_px"}}}
        room = self.model_validate(scale(self.model_dump(exclude={**derived, "provenance": True})))
        room.camera.height_source = height_source
        room._source = self._source
        return room.edited(furniture_px=self.furniture_px, provenance=self.provenance)

    def _with_boundaries(self, layout: Layout) -> Layout:
        seen = np.array([wall.kind != "unseen" for wall in layout.walls])

        def polylines(height_m: float | None) -> list[list[Point]]:
            if height_m is None:
                return []
            lines = boundary_polylines_px(layout.corners, seen, height_m - self.camera.height_m, self.view)
            return [[(x, y) for x, y in line.round(2).tolist()] for line in lines]

        lines = {"floor_px": polylines(0.0), "ceiling_px": polylines(self.ceiling_height_m)}
        return layout.model_copy(update=lines)

    def _planes(self) -> list[Plane]:
        x, y, z = np.eye(3)
        frames: list[tuple[int, Any, Floats, Floats, Floats]] = [(FLOOR_ID, "floor", 0 * z, x, y)]
        if self.ceiling_height_m is not None:
            frames.append((CEILING_ID, "ceiling", self.ceiling_height_m * z, x, y))
        layout = self.layout()
        for i, edge in enumerate(polygons.edge_vectors(layout.corners)):
            if layout.walls[i].kind != "unseen" and layout.walls[i].length_m > 0:
                along = np.append(edge / np.linalg.norm(edge), 0)
                frames.append((FIRST_WALL_ID + i, "wall", np.append(layout.corners[i], 0), along, z))
        view, height_m = self.view, self.camera.height_m
        return [
            Plane(id=plane_id, kind=kind, homography=plane_from_pixel(view, height_m, *frame).tolist())
            for plane_id, kind, *frame in frames
        ]

    def to_json(self, folder: Path | None = None) -> str:
        """The file's text, to be stored in `folder`. Without one, the image keeps only its name."""
        image = self.image.model_copy()
        if image.path is not None:
            source = Path(image.path)
            source = source.parent.resolve() / source.name
            if folder is None:
                image.path = source.name
            elif source.anchor == folder.resolve().anchor:
                image.path = Path(os.path.relpath(source, folder.resolve())).as_posix()
        return self.model_copy(update={"image": image}).model_dump_json() + "\n"

    def save(self, path: str | os.PathLike[str], **options: Any) -> None:
        """Write the format that the suffix names. Options are those of `roomshape.export.save`."""
        path = Path(path)
        if path.suffix.lower() == ".json":
            write_atomically(path, self.to_json(path.parent))
        else:
            from roomshape.export import save

            save(self, path, **options)

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> Self:
        path = Path(path)
        try:
            if path.stat().st_size > MAX_FILE_BYTES:
                raise RoomshapeError(f"{path}: larger than the {MAX_FILE_BYTES >> 20} MB a result may be")
            room = cls.model_validate_json(path.read_text(encoding="utf-8-sig", errors="replace"))
        except OSError as error:
            raise RoomshapeError(f"{path}: {error.strerror}") from error
        except ValidationError as error:
            first = error.errors()[0]
            where = ".".join(map(str, first["loc"])) or "file"
            raise RoomshapeError(f"{path}: not a roomshape result ({where}: {first['msg']})") from error
        if room.image.path is not None:
            room.image.path = os.path.normpath(path.parent.resolve() / room.image.path)
        return room
