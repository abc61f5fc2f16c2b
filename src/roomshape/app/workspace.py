"""What the page and the API share: the folder, the model, and the jobs that both can ask for."""

import math
import threading
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from roomshape.app.catalogue import Catalogue
from roomshape.app.folder import Folder, NotFoundError
from roomshape.app.pictures import view_pixels
from roomshape.app.store import Store
from roomshape.app.uploads import keep_upload
from roomshape.app.work import WorkQueue
from roomshape.batch import Settings, predict_file
from roomshape.capture import IMAGE_SUFFIXES
from roomshape.capture.decode import naming
from roomshape.errors import RoomshapeError
from roomshape.export import render
from roomshape.room import Room

if TYPE_CHECKING:
    from roomshape.estimation.estimator import Estimator

EXPECTED_ERRORS = RoomshapeError, OSError  # What a user can cause and mend.
NO_PICTURE = "the picture of this result is missing, or outside the folder; see --images"
PREVIEW_SIDE_PX = 1600
_AS_FOUND = Settings()


class Workspace:
    def __init__(
        self,
        folder: Folder,
        estimator: "Estimator",
        max_upload_mb: int,
        queue_length: int,
    ) -> None:
        self.folder, self.estimator, self.max_upload_mb = folder, estimator, max_upload_mb
        self.store, self.catalogue = Store(folder), Catalogue(folder)
        self.queue = WorkQueue(queue_length)
        # Pictures have threads of their own, so that browsing stays quick while images are measured.
        self.viewing = WorkQueue(queue_length)
        self._naming = threading.RLock()  # Two pictures must not be given one name.

    def add(self, name: str, content: bytes, settings: Settings = _AS_FOUND) -> str:
        """Keep and measure a picture. Returns its result's name; a refused picture leaves nothing behind."""
        with self._naming:
            with naming(Path(name)):
                path, is_new = keep_upload(self.folder.root, name, content)
            try:
                return self.measure(path.name, settings)
            except BaseException:
                if is_new:
                    path.unlink()
                raise

    def measure(self, name: str, settings: Settings = _AS_FOUND) -> str:
        """Write the result of a picture in the folder beside it, unless it has a corrected one."""
        path = self.folder.file(name)
        with self._naming:
            outcome = predict_file(path, path.parent, self.estimator, replace(settings, formats=("json",)))
        if outcome.errors or outcome.result_path is None:
            raise RoomshapeError("; ".join(outcome.errors))
        return self.folder.name_of(outcome.result_path)

    def picture(self, name: str) -> Path:
        """The picture of a result, or the picture of that name."""
        if Path(name).suffix.lower() in IMAGE_SUFFIXES:
            return self.folder.file(name)
        path = self.folder.picture(self.store.read(name).image.path)
        if path is None:
            raise NotFoundError(NO_PICTURE)
        return path

    def export(self, room: Room, export: str, **options: Any) -> bytes:
        """As `export.render`, except that a picture out of bounds is never opened."""
        if export == "json":
            return render(room, export, **options)
        picture = self.folder.picture(room.image.path)
        if picture is None and export == "overlay":
            raise NotFoundError(NO_PICTURE)
        bare = room.model_copy(update={"image": room.image.model_copy(update={"path": None})})
        return render(bare, export, image=picture, **options)

    def preview_glb(self, name: str) -> bytes:
        """The 3D room with a smaller texture than the export's, as it is made anew after every edit."""
        room = self.store.read(name)
        picture, size = self.folder.picture(room.image.path), room.image
        shrink = min(1.0, PREVIEW_SIDE_PX / max(size.width, size.height))
        small = {
            "width": math.ceil(size.width * shrink),
            "height": math.ceil(size.height * shrink),
            "path": None,
        }
        room.image = size.model_copy(update=small)
        return render(room, "glb", image=view_pixels(picture) if picture else None)

    def explain(self, error: Exception) -> str:
        """One line for the user, with file names relative to the folder."""
        if isinstance(error, OSError):
            return f"the folder cannot be read or written: {error.strerror}"
        return self.folder.without_root(str(error))
