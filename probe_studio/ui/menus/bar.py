"""The menu bar. Every command of the window is in it."""

from collections.abc import Callable
from functools import partial
from itertools import groupby
from pathlib import Path

from PySide6.QtCore import QPoint, Qt
from PySide6.QtWidgets import QMenu

from probe_studio.common.bundled import METHOD_PAGE, WELCOME_SCENE
from probe_studio.editing.transforms import selection_box
from probe_studio.ui.actions import sharing
from probe_studio.ui.actions.level_import import import_again, import_new
from probe_studio.ui.actions.opening import open_any
from probe_studio.ui.actions.ports import save_method
from probe_studio.ui.actions.running_game import correct_launch, run_game
from probe_studio.ui.controls.commands import Command
from probe_studio.ui.controls.widgets import menu_text
from probe_studio.ui.dialogs import help_pages
from probe_studio.ui.jobs.files import Files
from probe_studio.ui.menus.edit import fill_edit_menu, fill_tools_menu
from probe_studio.ui.menus.play import fill_play_menu
from probe_studio.ui.menus.probe import fill_audit_menu, fill_probe_menu
from probe_studio.ui.painting.camera import around, whole_scene
from probe_studio.ui.painting.layers import LAYERS
from probe_studio.ui.workbench import Workbench

_ZOOM_PER_KEY = 1.5
_CONTEXT_MENU = (
    ("Bring the body here", "Pin this pose as a check"),
    ("Cut", "Copy", "Paste", "Duplicate", "Delete"),
    ("Add vertex", "Split at vertex", "Join or merge", "Rotate", "Make it move"),
    ("Copy picture", "Copy trace"),
)


def fill_menu_bar(bench: Workbench, open_another: Callable[[], None]) -> None:
    bar, commands, studio = bench.window.menuBar(), bench.commands, bench.studio
    _fill_file_menu(bar.addMenu("&File"), bench, open_another)
    fill_edit_menu(bar.addMenu("&Edit"), commands, bench.window, studio)
    fill_tools_menu(bar.addMenu("&Tools"), commands, bench.window, studio)
    _fill_view_menu(bar.addMenu("&View"), bench)
    fill_probe_menu(bar.addMenu("&Probe"), bench)
    fill_audit_menu(bar.addMenu("&Audit"), bench)
    fill_play_menu(bar.addMenu("Pla&y"), bench)
    _fill_learn_menu(bar.addMenu("&Learn"), bench)
    _fill_help_menu(bar.addMenu("&Help"), bench)


def show_context_menu(bench: Workbench, at: QPoint) -> None:
    menu = QMenu(bench.window)
    menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    for group in _CONTEXT_MENU:
        menu.addActions([action for name in group if (action := bench.commands.actions[name]).isEnabled()])
        menu.addSeparator()
    menu.popup(at)


def _fill_file_menu(menu: QMenu, bench: Workbench, open_another: Callable[[], None]) -> None:
    files, studio = bench.files, bench.studio
    bench.commands.add(
        menu,
        Command("&New", files.new, "Ctrl+N"),
        Command("New &window", open_another, "Ctrl+Shift+N"),
        Command("&Open…", lambda: open_any(bench), "Ctrl+O"),
    )
    recent = menu.addMenu("Open &recent")
    recent.aboutToShow.connect(lambda: _list_recent(recent, files))
    bench.commands.add(
        menu,
        None,
        Command(
            "&Import a level…",
            lambda: import_new(bench),
            "Ctrl+I",
            "From a game engine, a map editor, a drawing or a 3D model",
        ),
        Command(
            "Import a&gain…",
            lambda: import_again(bench),
            "Ctrl+Shift+I",
            "Keeps the body, the checks and the stand angles",
            enabled=lambda: bool(studio.scene.source),
        ),
        Command(
            "Run m&y game",
            lambda: run_game(bench),
            tip="Runs its code, on a copy of the project, and walks the level",
            visible=lambda: bench.game_session.level is not None,
        ),
        Command(
            "Player and &keys…",
            lambda: correct_launch(bench),
            tip="How your game is started and steered",
            visible=lambda: bench.game_session.level is not None,
        ),
        None,
        Command("&Save", files.save, "Ctrl+S"),
        Command("Save &as…", files.save_as, "Ctrl+Shift+S"),
        None,
        Command(
            "Save the &method for your game…",
            lambda: save_method(bench),
            tip="As one short file of C# or GDScript",
        ),
        Command(
            "&Export picture…",
            lambda: sharing.export_picture(bench.window, studio, files),
            "Ctrl+E",
            "As PNG or SVG",
        ),
        Command("Copy &picture", lambda: sharing.copy_picture(studio), "Ctrl+Shift+C"),
        Command(
            "Copy &trace", lambda: sharing.copy_trace(studio), "Ctrl+Shift+T", "As text, for a bug report"
        ),
        None,
        Command("&Close window", bench.window.close, "Ctrl+Q Ctrl+W"),
    )


def _list_recent(menu: QMenu, files: Files) -> None:
    menu.clear()
    for path in files.recent:
        menu.addAction(menu_text(str(path))).triggered.connect(lambda _=False, path=path: files.open(path))
    if not files.recent:
        menu.addAction("None yet").setEnabled(False)


def _fill_view_menu(menu: QMenu, bench: Workbench) -> None:
    studio, commands, banner = bench.studio, bench.commands, bench.canvas_area.banner

    def zoom(factor: float) -> None:
        studio.set_camera(studio.camera.zoomed(factor, (studio.camera.width / 2, studio.camera.height / 2)))

    def fit_selection() -> None:
        scene, selection = studio.scene, studio.document.selection
        box = (
            selection_box(scene, selection, studio.document.time)
            if selection.colliders
            else scene.capsule.corners
        )
        studio.frame(around(box, (2 if selection.colliders else 1) * scene.capsule.radius))

    def layer(key: str, title: str, tip: str = "") -> Command:
        return Command(
            title,
            partial(studio.switch_layer, key),
            tip=tip,
            checked=lambda: key not in studio.view.hidden_layers,
            visible=lambda: {"art": studio.view.art, "walked": studio.view.trail}.get(key, True) is not None,
        )

    def theme(name: str, title: str) -> Command:
        return Command(title, partial(bench.choose_theme, name), checked=lambda: bench.theme_choice == name)

    commands.add(
        menu,
        Command(
            "&Fit everything",
            lambda: studio.frame(whole_scene(studio.document.scene, studio.document.world.geometry)),
            "F Home",
        ),
        Command("Fit the &selection", fit_selection, "Shift+F", "Or the body, if nothing is selected"),
        Command("&Centre on the body", lambda: studio.centre_on(studio.scene.capsule.feet), "C"),
        Command("Zoom &in", lambda: zoom(_ZOOM_PER_KEY), "+ = Ctrl++"),
        Command("Zoom &out", lambda: zoom(1 / _ZOOM_PER_KEY), "- Ctrl+-"),
        None,
        layer("grid", "&Grid"),
        layer("loupe", "&Loupe", "It appears at edges. Drag it to move it; the wheel over it magnifies"),
        Command(
            "&Note",
            lambda: banner.show_note(banner.note.isHidden()),
            checked=lambda: not banner.note.isHidden(),
            enabled=lambda: bool(studio.scene.note),
        ),
    )
    commands.add(
        menu.addMenu("L&ayers"), *(layer(each.key, f"Show {each.title}", each.help) for each in LAYERS)
    )
    themes = theme("system", "As the &system"), theme("light", "&Light"), theme("dark", "&Dark")
    commands.add(menu.addMenu("&Theme"), *themes)
    commands.add(
        menu,
        None,
        Command(
            "Colli&ders",
            bench.panes.switch_colliders,
            "Ctrl+L",
            "List the colliders, to search, hide and lock them",
            "colliders",
            checked=lambda: not bench.panes.colliders.isHidden(),
        ),
        Command("Go to the &properties", bench.panes.focus_properties, "F2"),
        Command(
            "&Back out",
            bench.back_out,
            "Esc",
            "Cancel, leave the tool or the steps, or deselect",
        ),
        Command("&Reset layout", bench.panes.reset),
    )


def _fill_learn_menu(menu: QMenu, bench: Workbench) -> None:
    files, commands = bench.files, bench.commands
    commands.add(menu, Command("&Welcome", lambda: files.open_copy(WELCOME_SCENE)))
    for chapter, lessons in groupby(enumerate(files.lessons), lambda numbered: numbered[1].chapter):
        listed = menu.addMenu(chapter)
        for number, (index, lesson) in enumerate(lessons, 1):
            commands.add(listed, Command(f"{number}. {lesson.title}", partial(files.open_lesson, index)))
    commands.add(
        menu,
        None,
        Command("&Next lesson", lambda: files.go_to_lesson(1), "Ctrl+PgDown"),
        Command("&Previous lesson", lambda: files.go_to_lesson(-1), "Ctrl+PgUp"),
    )


def _fill_help_menu(menu: QMenu, bench: Workbench) -> None:
    def show(page: Path | None = None) -> None:
        from probe_studio.ui.dialogs.manual import show_manual  # A start needs no manual.

        show_manual(bench.window, bench.studio, page)

    bench.commands.add(
        menu,
        Command("&Manual", show, "Ctrl+F1"),
        Command("The article's m&ethod", lambda: show(METHOD_PAGE), tip="Its five steps, in the manual"),
        Command("&Shortcuts", lambda: help_pages.show_shortcuts(bench.window, bench.commands), "F1"),
        None,
        Command("&About Probe Studio", lambda: help_pages.show_about(bench.window)),
    )
