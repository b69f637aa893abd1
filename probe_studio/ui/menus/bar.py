"""The menu bar, its File and Help menus, and the canvas's menu."""

from functools import partial
from itertools import groupby
from pathlib import Path

from PySide6.QtCore import QPoint, Qt
from PySide6.QtWidgets import QMenu

from probe_studio.common.bundled import METHOD_PAGE, WELCOME_SCENE
from probe_studio.scene.pending import is_imported
from probe_studio.ui.actions import sharing
from probe_studio.ui.actions.level_import import import_again, import_new
from probe_studio.ui.actions.opening import open_any
from probe_studio.ui.actions.ports import save_method
from probe_studio.ui.controls.commands import Command
from probe_studio.ui.controls.widgets import menu_text
from probe_studio.ui.dialogs import help_pages
from probe_studio.ui.jobs.files import Files
from probe_studio.ui.menus.edit import fill_edit_menu
from probe_studio.ui.menus.testing import fill_test_menu
from probe_studio.ui.menus.view import fill_view_menu
from probe_studio.ui.workbench import Workbench

_CONTEXT_MENU = (
    ("Bring the body here", "Pin this pose as a check"),
    ("Cut", "Copy", "Paste", "Duplicate", "Delete"),
    ("Add vertex", "Split at vertex", "Join or merge", "Rotate", "Make it move"),
    ("Copy picture", "Copy trace"),
)


def fill_menu_bar(bench: Workbench) -> None:
    bar = bench.window.menuBar()
    _fill_file_menu(bar.addMenu("&File"), bench)
    fill_edit_menu(bar.addMenu("&Edit"), bench.commands, bench.window, bench.studio)
    fill_view_menu(bar.addMenu("&View"), bench)
    fill_test_menu(bar.addMenu("&Test"), bench)
    _fill_help_menu(bar.addMenu("&Help"), bench)


def show_context_menu(bench: Workbench, at: QPoint) -> None:
    menu = QMenu(bench.window)
    menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    for group in _CONTEXT_MENU:
        menu.addActions([bench.commands.actions[name] for name in group])
        menu.addSeparator()
    menu.popup(at)


def _fill_file_menu(menu: QMenu, bench: Workbench) -> None:
    files, studio = bench.files, bench.studio
    bench.commands.add(
        menu,
        Command("&New", files.new, "Ctrl+N"),
        Command("&Open…", lambda: open_any(bench), "Ctrl+O"),
    )
    recent = menu.addMenu("Open &recent")
    menu.aboutToShow.connect(lambda: recent.menuAction().setVisible(bool(files.recent)))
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
            usable=lambda: is_imported(studio.scene),
        ),
        None,
        Command("&Save", files.save, "Ctrl+S"),
        Command("Save &as…", files.save_as, "Ctrl+Shift+S"),
        None,
        Command(
            "Save the &method for your game…",
            lambda: save_method(bench),
            tip="As one short file of C# or GDScript",
            usable=lambda: not studio.scene.capsule.is_box,
        ),
        Command(
            "&Export picture…",
            lambda: sharing.export_picture(bench.window, studio, files),
            "Ctrl+E",
            "As PNG or SVG",
        ),
        None,
        Command("&Quit", bench.window.close, "Ctrl+Q Ctrl+W"),
    )
    bench.commands.add_keys(
        "File",
        Command("Copy picture", lambda: sharing.copy_picture(studio), "Ctrl+Shift+C"),
        Command(
            "Copy trace", lambda: sharing.copy_trace(studio), "Ctrl+Shift+T", "As text, for a bug report"
        ),
    )


def _list_recent(menu: QMenu, files: Files) -> None:
    menu.clear()
    for path in files.recent:
        menu.addAction(menu_text(str(path))).triggered.connect(lambda _=False, path=path: files.open(path))


def _add_lessons(menu: QMenu, bench: Workbench) -> None:
    files, commands = bench.files, bench.commands
    commands.add(menu, Command("&Welcome", lambda: files.open_copy(WELCOME_SCENE)))
    chapters = menu.addMenu("&Lessons")
    for chapter, lessons in groupby(enumerate(files.lessons), lambda numbered: numbered[1].chapter):
        listed = chapters.addMenu(chapter)
        for number, (index, lesson) in enumerate(lessons, 1):
            commands.add(listed, Command(f"{number}. {lesson.title}", partial(files.open_lesson, index)))
    commands.add_keys(
        "Help",
        Command("Next lesson", lambda: files.go_to_lesson(1), "Ctrl+PgDown"),
        Command("Previous lesson", lambda: files.go_to_lesson(-1), "Ctrl+PgUp"),
    )


def _fill_help_menu(menu: QMenu, bench: Workbench) -> None:
    def show(page: Path | None = None) -> None:
        from probe_studio.ui.dialogs.manual import show_manual  # A start needs no manual.

        show_manual(bench.window, bench.studio, page)

    _add_lessons(menu, bench)
    bench.commands.add(
        menu,
        Command("The article's m&ethod", lambda: show(METHOD_PAGE), tip="Its five steps, in the manual"),
        None,
        Command("&Manual", show, "Ctrl+F1"),
        Command("&Shortcuts", lambda: help_pages.show_shortcuts(bench.window, bench.commands), "F1"),
        Command("&About Probe Studio", lambda: help_pages.show_about(bench.window)),
    )
