"""The Edit menu."""

from collections.abc import Callable
from functools import partial

from PySide6.QtWidgets import QMenu, QWidget

from probe_studio.editing import structure, transforms
from probe_studio.editing.snapping import grid_steps
from probe_studio.scene.vector import Vec2
from probe_studio.ui.actions import copying
from probe_studio.ui.controls import moving
from probe_studio.ui.controls.commands import Command, Commands
from probe_studio.ui.controls.widgets import menu_text
from probe_studio.ui.dialogs import inserting
from probe_studio.ui.state.studio import Studio

_POINTING_TOOLS = (
    ("select", "V", "Select, move, and drag the body"),
    ("measure", "M", "Measure a distance and an angle"),
)
_DRAWING_TOOLS = (
    ("terrain", "T", "Draw a line of terrain, click by click"),
    ("wall", "W", "Draw an 85° wall in one drag"),
    ("box", "B", "Draw a solid box"),
    ("shape", "S", "Draw a closed, solid shape"),
)


def fill_edit_menu(menu: QMenu, commands: Commands, window: QWidget, studio: Studio) -> None:
    editor, document = studio.editor, studio.document

    def has_selection() -> bool:
        return bool(document.selection.colliders)

    def on_selection(text: str, run: Callable[[], object], keys: str, tip: str = "") -> Command:
        return Command(text, run, keys, tip, usable=has_selection)

    def duplicate() -> None:
        step = 2 * grid_steps(studio.camera.pixel, studio.scene.units)[0]
        editor.try_edit(
            "Duplicate", lambda scene, chosen: structure.duplicated(scene, chosen, Vec2(step, step))
        )

    def switch(name: str, key: str) -> None:
        value = not all(getattr(studio.scene.colliders[index], key) for index in document.selection.colliders)
        editor.try_edit(
            name, lambda scene, chosen: transforms.with_settings(scene, chosen.colliders, **{key: value})
        )
        if value:
            studio.show_message(f"The selection is {key}. The collider list (Ctrl+L) brings it back.")

    commands.add(
        menu,
        Command(
            "&Undo",
            editor.undo,
            "Ctrl+Z",
            enabled=lambda: document.undo_label is not None or editor.tool.busy,
            title=lambda: f"&Undo {menu_text(document.undo_label or '')}".rstrip(),
        ),
        Command(
            "&Redo",
            editor.redo,
            "Ctrl+Shift+Z Ctrl+Y",
            enabled=lambda: document.redo_label is not None,
            title=lambda: f"&Redo {menu_text(document.redo_label or '')}".rstrip(),
        ),
        None,
        on_selection("Cu&t", lambda: copying.cut_selection(studio), "Ctrl+X"),
        on_selection("&Copy", lambda: copying.copy_selection(studio), "Ctrl+C"),
        Command(
            "&Paste",
            lambda: copying.paste(studio),
            "Ctrl+V",
            "Colliders, or points from code or a spreadsheet",
        ),
        on_selection("&Duplicate", duplicate, "Ctrl+D"),
        on_selection("De&lete", lambda: editor.edit_selection("Delete", structure.deleted), "Del Backspace"),
        Command("Select &all", editor.select_all, "Ctrl+A"),
        None,
        on_selection(
            "Add &vertex", editor.add_vertex, "A Ins", "Halve the segment after the selected vertex"
        ),
        on_selection(
            "&Split at vertex",
            lambda: editor.edit_selection("Split", structure.split),
            "K",
            "Make two colliders of one",
        ),
        on_selection(
            "&Join or merge", editor.join, "J", "Make one collider of the selected lines, or solids"
        ),
        on_selection("R&otate…", lambda: inserting.rotate_by(window, studio), "R"),
        on_selection("&Mirror left to right", lambda: editor.mirror(0), "X"),
        on_selection("Mirror top to &bottom", lambda: editor.mirror(1), "Y"),
        on_selection("Make it move", partial(moving.switch_motion, studio), "")._replace(
            title=partial(moving.switch_title, studio)
        ),
        None,
    )
    commands.add_keys(
        "Edit",
        Command("Select next vertex", lambda: editor.select_next_vertex(1), "N"),
        Command("Select previous vertex", lambda: editor.select_next_vertex(-1), "Shift+N"),
        on_selection("Rotate 90° clockwise", lambda: editor.rotate(-90), "Z"),
        on_selection("Rotate 90° anticlockwise", lambda: editor.rotate(90), "Shift+Z"),
        on_selection("Hide or show", partial(switch, "Hide", "hidden"), "H"),
        on_selection("Lock or unlock", partial(switch, "Lock", "locked"), "L"),
    )
    _add_tools(menu, commands, window, studio)


def _add_tools(menu: QMenu, commands: Commands, window: QWidget, studio: Studio) -> None:
    editor, workspace = studio.editor, studio.editor.workspace

    def tool(name: str, key: str, tip: str) -> Command:
        chosen = partial(studio.choose_tool, name)
        return Command(f"&{name.title()}", chosen, key, tip, name, checked=lambda: editor.tool_name == name)

    def snapping(name: str) -> Command:
        def switch() -> None:
            workspace.snapping = workspace.snapping._replace(**{name: not getattr(workspace.snapping, name)})

        return Command(f"Snap to &{name}", switch, checked=lambda: getattr(workspace.snapping, name))

    def switch_resting() -> None:
        workspace.resting = not workspace.resting

    commands.add(
        menu.addMenu("Dra&w"),
        *(tool(*each) for each in _DRAWING_TOOLS),
        None,
        Command("Insert sta&irs…", lambda: inserting.insert_stairs(window, studio)),
        Command("Insert ar&c…", lambda: inserting.insert_arc(window, studio)),
        Command(
            "Insert &points…",
            lambda: inserting.insert_points(window, studio),
            tip="Type or paste coordinates, and see them as you go",
        ),
    )
    commands.add(
        menu.addMenu("S&nap"),
        *(snapping(name) for name in workspace.snapping._fields),
        Command(
            "&Rest on the ground",
            switch_resting,
            "G",
            "The body settles when it comes near the ground. Hold Ctrl for the opposite",
            checked=lambda: workspace.resting,
        ),
    )
    commands.add_keys(
        "Edit",
        *(tool(*each) for each in _POINTING_TOOLS),
        Command(
            "Bring the body here",
            lambda: studio.pose(studio.view.pointer, resting=workspace.resting),
            "P",
            "Put the body where the mouse last was",
        ),
    )
