"""Every lesson, panel and dialog, on small and large screens. A screen at scale 2 has half its size here."""

import pkgutil
from dataclasses import replace
from importlib import import_module
from pathlib import Path

import pytest
from PySide6.QtCore import QPoint, QRect, QSize, QTimer
from PySide6.QtWidgets import (
    QApplication,
    QDialog,
    QDialogButtonBox,
    QFileDialog,
    QSizePolicy,
    QWidget,
)

from probe_studio import ui
from probe_studio.engines.godot.launch import Launch, PreludeStep
from probe_studio.importers.importing import import_level
from probe_studio.importers.level import Options
from probe_studio.ui.controls.widgets import button, column, holding, label
from probe_studio.ui.dialogs import asking, fitting
from probe_studio.ui.dialogs.launch_dialog import LaunchDialog
from tests.support.clipping import clipped_in
from tests.support.ground_checks import WIDE, imported

# A maximised window loses some height to its title bar.
SIZES = [QSize(*each) for each in ((960, 510), (1280, 690), (1440, 870), (1920, 1050), (2560, 1410))]
GAME = Path(__file__).parents[1] / "vectors" / "godot4-game"


def settle():
    for _ in range(3):  # Each pass lays out one more level of the window.
        QApplication.processEvents()


def at_every_size(user, what, least_canvas=0.0):
    """`least_canvas` is the share of the window's height that the canvas must keep."""
    found = []
    for size in SIZES:
        for _ in range(2):  # A panel that folds away in a small window lets it shrink further.
            user.window.resize(size)
            settle()
        faults = clipped_in(user.window)
        faults += [f"the window needs {user.window.size().toTuple()}"] * (user.window.size() != size)
        if size.width() >= 1280 and user.canvas.height() < least_canvas * size.height():
            faults.append(f"the canvas is {user.canvas.height()} px tall")
        found += [f"{what}, at {size.width()}: {each}" for each in faults]
    return found


@pytest.fixture
def window_user(new_user):
    user = new_user()
    user.window.setUpdatesEnabled(False)  # Only the layout is looked at, and painting is most of the time.
    return user


def test_no_lesson_is_clipped_before_or_after_its_suggestion(window_user):
    user, banner = window_user, window_user.bench.canvas_area.banner
    found = at_every_size(user, "Welcome", 0.6)
    for index, lesson in enumerate(user.bench.files.lessons):
        if index % 8 == 0:
            user.choose(("Light", "Dark")[index // 8 % 2])
        user.bench.files.open_lesson(index)
        found += at_every_size(user, lesson.title, 0.45)
        user.push(banner.suggestion)
        found += at_every_size(user, f"{lesson.title}, tried", 0.45)
    user.push(banner.suggestion)
    found += at_every_size(user, "The end")
    assert not found, "\n".join(found)


@pytest.mark.parametrize("theme", ["Dark", "Light"])
def test_no_drawer_or_side_tab_is_clipped(window_user, theme):
    user, found = window_user, []
    user.choose(theme)
    drawer, tabs = user.panes.drawer, user.panes.tabs
    user.studio.choose_probe("sphere-shrunk")
    user.panes.pin()
    user.panes.audit()
    user.qtbot.waitUntil(lambda: user.bench.auditor.outcome is not None, timeout=60_000)
    for name in map(drawer.tabText, range(drawer.count())):
        user.panes.show_drawer(name)
        found += at_every_size(user, name, 0.45)
    user.panes.show_drawer("")
    for name in filter(tabs.has_content, tabs.titles):
        user.tab(name)
        found += at_every_size(user, name)
    for name in ("Select all", "Side by side", "Side by side", "Colliders"):
        user.choose(name)
        found += at_every_size(user, name)
    user.choose("Colliders")
    user.panes.code_pane.choose("")
    user.window.resize(SIZES[1])
    user.panes.code_pane.switch()
    found += at_every_size(user, "Code")
    assert not found, "\n".join(found)


def test_a_games_ground_check_and_its_sheet_are_not_clipped(window_user):
    text = "isGrounded = Physics2D.OverlapCircle(groundCheck.position, checkRadius, whatIsGround) != null;"
    window_user.show(imported(replace(WIDE, text=text, assumed=("radius",))))
    for tab in ("Probe", "Body"):
        window_user.tab(tab)
        assert not at_every_size(window_user, tab)


def test_nothing_is_clipped_for_a_selected_platform(window_user):
    window_user.open_lesson("engines/lift")
    window_user.choose("Select all")
    assert not at_every_size(window_user, "A platform")


def test_nothing_is_clipped_for_an_imported_game_its_walk_and_its_run(window_user):
    user, found = window_user, []
    user.show(import_level(GAME / "level.tscn", Options()).scene)
    user.panes.audit()
    user.qtbot.waitUntil(lambda: not user.bench.auditor.running, timeout=60_000)
    table = user.panes.findings.content.table
    user.point_at_index(table, table.model().index(0, 0), click=True)
    user.wait_for_the_run()
    found += at_every_size(user, "Findings")
    user.panes.pin_run()
    for name in ("Checks", "Timeline"):
        user.panes.show_drawer(name)
        found += at_every_size(user, name)
    for name in ("Body", "Scene"):
        user.tab(name)
        found += at_every_size(user, name)
    assert not found, "\n".join(found)


def faults_of_dialog(dialog, screen):
    settle()
    if isinstance(dialog, QFileDialog):  # The system has its own.
        return []
    faults = clipped_in(dialog) + ["off the screen"] * (not screen.contains(dialog.geometry()))
    for box in dialog.findChildren(QDialogButtonBox):
        faults += ["its buttons are hidden"] * (box.visibleRegion().boundingRect() != box.rect())
    return [f"{dialog.windowTitle()}, at {screen.width()}: {each}" for each in faults]


def own_dialog_classes():
    for module in pkgutil.walk_packages(ui.__path__, f"{ui.__name__}."):
        yield from (
            each
            for each in vars(import_module(module.name)).values()
            if isinstance(each, type) and issubclass(each, QDialog) and each.__module__ == module.name
        )


@pytest.mark.parametrize(("theme", "size"), [("Dark", (960, 540)), ("Light", (1280, 720))])
def test_every_dialog_fits_the_screen(user, monkeypatch, theme, size):
    screen, found, met, files = QRect(QPoint(), QSize(*size)), [], set(), []
    monkeypatch.setattr(fitting, "screen_of", lambda _: screen)
    monkeypatch.setattr(asking, "file_to_open", lambda *_: files.pop() if files else None)
    user.window.setGeometry(screen.adjusted(0, 30, 0, 0))
    user.choose(theme)

    def look():
        for dialog in QApplication.topLevelWidgets():
            if isinstance(dialog, QDialog) and dialog.isVisible() and not getattr(dialog, "busy", False):
                met.add(type(dialog))
                found.extend(faults_of_dialog(dialog, screen))
                dialog.reject()

    timer = QTimer(interval=10)
    timer.timeout.connect(look)
    timer.start()
    user.choose("Select all")
    to_open = {"Import a level": GAME / "level.tscn", "Open a game's log": GAME / "as-saved.csv"}
    helping = "Manual", "The article's method", "Shortcuts", "About Probe Studio"
    for name, action in user.bench.commands.actions.items():
        if action.text().endswith("…") or name in helping:
            files[:] = [path for start, path in to_open.items() if name.startswith(start)]
            action.trigger()
            look()
    launch = Launch((PreludeStep("button", "Play"),), "Level/" * 20, "A", "D", "Space")
    asking.run_once(LaunchDialog(user.window, launch, ["A line of the report."] * 30, "/a/path" * 30, print))
    asking.show_error(user.window, "A line of a very long error.\n" * 200)
    asking.show_error(user.window, "Many words in one line. " * 200)
    timer.stop()
    assert not found, "\n".join(found)
    assert {each.__name__ for each in set(own_dialog_classes()) - met} == {"_Progress"}  # It has one line.


def test_a_dialog_that_is_larger_than_the_screen_scrolls_above_its_buttons(user, monkeypatch):
    screen, dialog, found = QRect(0, 0, 960, 540), QDialog(user.window), []
    monkeypatch.setattr(fitting, "screen_of", lambda _: screen)
    lines = column(*(label(f"Line {number}") for number in range(60)))
    dialog.setLayout(
        column(label("Wide " * 300), lines, asking.standard_buttons(dialog, asking.Button.Close))
    )
    with user.answering(lambda shown: found.extend(faults_of_dialog(shown, screen))):
        asking.run_once(dialog)
    assert found == []


def test_the_search_finds_a_capped_note_in_a_column_and_a_squeezed_button(qtbot):
    qtbot.addWidget(window := QWidget())
    note, squeezed = label("A note of many words. " * 12, wrap=True), button("Far too long", print)
    note.setMaximumWidth(400)
    squeezed.setFixedWidth(30)
    window.setLayout(column(holding(column(note, squeezed)), None))
    window.layout().itemAt(0).widget().setSizePolicy(QSizePolicy.Ignored, QSizePolicy.Maximum)
    window.resize(2000, 300)
    window.show()
    settle()
    assert [each.split(": ")[1] for each in clipped_in(window)] == ["too low for its lines", "too narrow"]
