"""Labels that take their panorama as level, moved into the frame in which prediction will see it.

Such panoramas lean by a degree or so. A label's straight walls then miss the picture's edges, and teach a
network to be vague.
"""

from roomshape.capture import read_image
from roomshape.capture.intake import LONG_SIDE_PX
from roomshape.capture.levelling import level_panorama
from roomshape.errors import RoomshapeError
from roomshape.evaluation.frames import prism_of
from roomshape.room import Layout, Room

# Whoever labelled the picture would have noticed more, so a larger tilt is our own mistake.
MAX_TILT_DEG = 5.0


def relevelled(label: Room) -> Room:
    """The layouts, with their corners on the same pixels. A label with a camera of its own is kept."""
    view, height_m = label.view, label.camera.height_m
    if not view.wraps or view.pitch_deg or view.roll_deg or not label.ceiling_height_m:
        return label
    try:
        level = level_panorama(read_image(label.image.path or "", LONG_SIDE_PX), view).view
        if not 0 < max(abs(level.pitch_deg), abs(level.roll_deg)) < MAX_TILT_DEG:
            return label
        layouts = {
            name: Layout.from_corners(prism_of(label, name, level).corners * height_m, layout.walls)
            for name, layout in label.layouts.items()
        }
    except (RoomshapeError, ValueError):  # Training names an unreadable image; a far corner may fold over.
        return label
    camera = label.camera.model_copy(update={"pitch_deg": level.pitch_deg, "roll_deg": level.roll_deg})
    ceiling_height_m = prism_of(label, None, level).height * height_m
    return label.model_copy(
        update={"camera": camera, "layouts": layouts, "ceiling_height_m": ceiling_height_m}
    )
