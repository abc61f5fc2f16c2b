"""Keys, and the sheet that lists them, from one table."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

from nicegui import ui
from nicegui.events import KeyEventArguments


@dataclass(frozen=True)
class Shortcut:
    label: str
    meaning: str
    actions: Mapping[str, Callable[[], object]]  # By key in lower case, such as "ctrl+shift+z" or "arrowup".


def listen_for(shortcuts: Sequence[Shortcut], active: Callable[[], bool] = lambda: True) -> ui.dialog:
    """Bind the keys, and return the sheet, which the question mark opens."""
    with ui.dialog() as sheet, ui.card().classes("shortcuts"):
        ui.label("Keyboard and pointer").classes("title")
        for shortcut in shortcuts:
            ui.label(shortcut.label).classes("keys")
            ui.label(shortcut.meaning)
    actions = {key: action for shortcut in shortcuts for key, action in shortcut.actions.items()}
    actions["?"] = sheet.open

    def pressed(event: KeyEventArguments) -> object:
        held, name = event.modifiers, event.key.name.lower()
        if not event.action.keydown or held.alt or sheet.value or not active():
            return None
        # Shift counts only where the table asks for it: on some keyboards every digit needs it.
        prefix = "ctrl+" * (held.ctrl or held.meta)
        action = actions.get(prefix + "shift+" * held.shift + name) or actions.get(prefix + name)
        return action() if action and (not event.action.repeat or name.startswith("arrow")) else None

    ui.keyboard(pressed, ignore=["input", "textarea"])
    return sheet
