"""The files that relabelling leaves: each label in our own format, and a picture of its proposals."""

from collections.abc import Sequence
from html import escape
from pathlib import Path

from roomshape.capture import read_image
from roomshape.datasets.dataset import Example
from roomshape.datasets.relabel import Proposal, apply_choice, propose, with_both_layouts
from roomshape.datasets.sketches import GREY, ORANGE, SKETCH_SIDE_PX, backdrop, boundary_sketch, plan_sketch
from roomshape.errors import RoomshapeError
from roomshape.files import write_atomically
from roomshape.room import Room

_ROW_PX, _CAPTION_PX = 300, 32


def write_relabelled(example: Example, out: Path, number: int | None = None) -> Room:
    """Write `<name>.json` and `<name>.proposals.svg`. `number`, from 1, is a person's choice.

    Only that choice changes a label that is already in `out`, or replaces an enclosed layout it came with.
    """
    path = out / f"{example.name}.json"
    written = path.exists()
    room = Room.load(path) if written else example.room
    if not room.view.wraps:
        raise RoomshapeError("only a whole panorama's label can be relabelled")
    proposals = propose(room)
    if number is not None:
        if not 1 <= number <= len(proposals):
            raise RoomshapeError(f"it has {len(proposals)} proposals, so none numbered {number}")
        room = apply_choice(room, proposals[number - 1])
    elif not written:
        undecided = proposals and not {"enclosed", "extended"} <= room.layouts.keys()
        room = apply_choice(room, proposals[0], automatic=True) if undecided else with_both_layouts(room)
    if number is not None or not written:
        room.save(path)
    if proposals:
        picture = proposals_svg(example.name, room, proposals)
        write_atomically(out / f"{example.name}.proposals.svg", picture.encode(errors="replace"))
    return room


def proposals_svg(name: str, room: Room, proposals: Sequence[Proposal]) -> str:
    """One numbered row for each proposal, over the original label in grey."""
    try:
        rgb = read_image(room.image.path, SKETCH_SIDE_PX) if room.image.path else None
    except RoomshapeError:
        rgb = None
    rows, image_px = [], (2 * _ROW_PX, _ROW_PX)
    for index, proposal in enumerate(proposals):
        drawn = apply_choice(room, proposal)
        cuts = {0: "no cut", 1: "1 cut"}.get(len(proposal.cuts_m), f"{len(proposal.cuts_m)} cuts")
        layouts = [(drawn.extended, room.view, GREY), (drawn.enclosed, room.view, ORANGE)]
        rows += [
            f'<g transform="translate(0 {index * (_ROW_PX + _CAPTION_PX) + _CAPTION_PX})">',
            f'<text x="6" y="-9"><tspan font-weight="bold">{index + 1}</tspan>: {cuts}</text>',
            '<use href="#image"/>',
            boundary_sketch(layouts, *image_px),
            plan_sketch([(layout.corners, colour) for layout, _, colour in layouts], *image_px),
            "</g>",
        ]
    size = f'width="{3 * _ROW_PX}" height="{len(proposals) * (_ROW_PX + _CAPTION_PX)}"'
    title = escape("".join(filter(str.isprintable, name)))
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" {size} font-family="sans-serif" font-size="17">'
        f'<title>{title}</title><defs><g id="image">{backdrop(rgb, *image_px)}</g></defs>'
        f'<rect {size} fill="white"/>{"".join(rows)}</svg>\n'
    )
