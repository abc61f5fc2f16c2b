"""The menu of exports."""

from functools import partial
from pathlib import Path

from nicegui import ui

from roomshape.app.ui.editor import Editor
from roomshape.app.ui.elements import reporting, text_button
from roomshape.export import FORMATS, render_folder

MEANINGS = {
    "pdf": "Floor plan to print",
    "svg": "Floor plan for the web",
    "dxf": "Drawing for CAD",
    "ifc": "Model for BIM",
    "glb": "Textured 3D room",
    "obj": "Textured 3D room, zipped",
    "csv": "Areas and volume",
    "overlay": "Picture with boundaries",
    "mask": "Floor, ceiling and wall ids",
    "visible-mask": "The same without furniture",
    "depth": "Depth of the empty room",
    "json": "The result itself",
}


def download_menu(editor: Editor) -> ui.button:
    with text_button("Download", icon="download", main=True) as button, ui.menu().classes("downloads"):
        for export in dict.fromkeys([*MEANINGS, *FORMATS]):
            _item(export, MEANINGS.get(export, "")).on_click(partial(_download_room, editor, export))
        ui.separator()
        for export in ("pdf", "csv"):
            _item(export, "All rooms in the folder").on_click(partial(_download_folder, editor, export))
    return button


def _item(export: str, meaning: str) -> ui.menu_item:
    with ui.menu_item().props("dense") as item:
        ui.label(export.upper() if FORMATS[export].suffix == f".{export}" else export.capitalize()).classes(
            "format"
        )
        ui.label(meaning).classes("hint")
    return item


async def _download_room(editor: Editor, export: str) -> None:
    assert editor.session is not None
    workspace, room, stem, kind = (
        editor.workspace,
        editor.room,
        Path(editor.session.name).stem,
        FORMATS[export],
    )
    with reporting(workspace):
        content = await workspace.queue.run(
            lambda: workspace.export(room, export, units=editor.units, title=stem)
        )
        ui.download.content(content, stem + kind.download_suffix, kind.media_type)


async def _download_folder(editor: Editor, export: str) -> None:
    workspace, kind = editor.workspace, FORMATS[export]

    def rendered() -> bytes:
        entries = sorted(workspace.catalogue.entries(), key=lambda entry: entry.name)
        rooms = (
            (e.title, workspace.store.read(e.name)) for e in entries if e.state in ("predicted", "corrected")
        )
        return render_folder(rooms, export, units=editor.units)

    with reporting(workspace):
        ui.download.content(await workspace.queue.run(rendered), f"rooms{kind.suffix}", kind.media_type)
