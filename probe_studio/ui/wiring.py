"""Puts the parts of a window together."""

from PySide6.QtWidgets import QApplication

from probe_studio.common.bundled import WELCOME_SCENE
from probe_studio.ui.actions.audit_export import export_findings
from probe_studio.ui.actions.opening import open_any
from probe_studio.ui.bars import StatusBar, ToolBar
from probe_studio.ui.canvas.area import CanvasArea
from probe_studio.ui.canvas.play_keys import PlayKeys
from probe_studio.ui.jobs.auditor import Auditor
from probe_studio.ui.jobs.autosave import Autosave
from probe_studio.ui.jobs.files import Files
from probe_studio.ui.jobs.playback import Playback
from probe_studio.ui.jobs.remembering import remember, restore
from probe_studio.ui.jobs.user_probes import UserProbes
from probe_studio.ui.layout import Panes
from probe_studio.ui.menus.bar import fill_menu_bar, show_context_menu
from probe_studio.ui.menus.commands import Commands
from probe_studio.ui.studio import Studio
from probe_studio.ui.theme import apply_theme
from probe_studio.ui.window import Window, open_windows

_CASCADE = 36  # Pixels of the old window that a new one leaves in sight.


def build_ui(window: Window) -> Window:
    window.studio = studio = Studio(window)
    studio.theme = window.chosen_theme()
    window.files = Files(window, studio, window.preferences)
    window.autosave = Autosave(window, studio, window.home / "drafts")
    window.auditor, window.user_probes = Auditor(studio), UserProbes(window, studio)
    window.playback = Playback(studio)
    window.canvas_area = CanvasArea(studio, window.files.go_to_lesson)
    window.panes = Panes(
        studio, window.canvas_area, window.auditor, window.playback, lambda: export_findings(window)
    )
    window.commands = Commands(window, studio)
    fill_menu_bar(window, lambda: _open_another(window))
    window.toolbar, window.status = ToolBar(studio, window.commands), StatusBar(studio, window.playback)
    window.addToolBar(window.toolbar)
    window.setStatusBar(window.status)
    window.setCentralWidget(window.panes)
    _connect(window)
    apply_theme(studio.theme)  # Only now, so that each widget is styled once.
    restore(window)
    window.files.open_copy(WELCOME_SCENE)
    window.canvas_area.canvas.setFocus()
    open_windows.append(window)
    return window


def _connect(window: Window) -> None:
    play_keys = PlayKeys(window.studio, window.playback)
    for canvas in (window.canvas_area.canvas, window.canvas_area.second_canvas):
        canvas.installEventFilter(play_keys)
        canvas.menu_wanted.connect(lambda at: show_context_menu(window, at))
    for listener in (
        window.canvas_area.banner.begin,
        window.auditor.forget,
        window.panes.begin_the_run,
        window.panes.verdict.shrink,
    ):
        window.files.opened.connect(listener)
    window.dropped.connect(lambda path: open_any(window, path))
    window.closing.connect(lambda: _close(window))
    window.studio.throttle.listen(window.show_the_title)
    QApplication.styleHints().colorSchemeChanged.connect(window.refresh_theme)


def _open_another(window: Window) -> None:
    another = build_ui(Window(window.home))
    another.files.new()
    another.setGeometry(window.normalGeometry().adjusted(_CASCADE, _CASCADE, 0, 0))
    another.show()


def _close(window: Window) -> None:
    remember(window)
    window.files.watcher.stop()
    window.autosave.stop()
    window.auditor.close()
    window.playback.close()
    window.user_probes.close()
