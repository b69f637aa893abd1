"""Gives a bare window its workbench, its menus and its bars."""

from functools import partial

from probe_studio.common.bundled import WELCOME_SCENE
from probe_studio.ui.actions.opening import open_any
from probe_studio.ui.actions.running_game import correct_launch, run_game
from probe_studio.ui.bars import StatusBar, ToolBar
from probe_studio.ui.canvas.game_bar import GameBar
from probe_studio.ui.menus.bar import fill_menu_bar, show_context_menu
from probe_studio.ui.panels.pending_fixes import PendingCount
from probe_studio.ui.theme import apply_theme
from probe_studio.ui.window import Window
from probe_studio.ui.workbench import Workbench


def build_ui(window: Window) -> Workbench:
    bench = Workbench(window)
    fill_menu_bar(bench)
    window.addToolBar(ToolBar(bench.studio, bench.commands))
    window.setStatusBar(StatusBar(bench.studio, bench.playback))
    window.statusBar().insertPermanentWidget(
        1, PendingCount(bench.studio, lambda: bench.panes.tabs.show_form("Body"))
    )
    game_bar = GameBar(
        bench.studio, bench.game_session, partial(run_game, bench), partial(correct_launch, bench)
    )
    bench.panes.add_above_canvas(game_bar)
    window.setCentralWidget(bench.panes)
    window.dropped.connect(lambda path: open_any(bench, path))
    banner, actions = bench.canvas_area.banner, bench.commands.actions
    banner.method_requested.connect(actions["Save the method for your game"].trigger)
    banner.import_requested.connect(actions["Import a level"].trigger)
    for canvas in (bench.canvas_area.canvas, bench.canvas_area.second_canvas):
        canvas.menu_wanted.connect(lambda at: show_context_menu(bench, at))
    apply_theme(bench.studio.theme)  # The theme comes last, so that each widget is styled once.
    bench.restore()
    bench.files.open_copy(WELCOME_SCENE)
    bench.canvas_area.canvas.setFocus()
    return bench
