"""The Play menu."""

from collections.abc import Callable

from PySide6.QtWidgets import QMenu

from probe_studio.ui.actions.loggers import add_logger
from probe_studio.ui.actions.opening import open_log
from probe_studio.ui.controls.commands import Command
from probe_studio.ui.workbench import Workbench


def fill_play_menu(menu: QMenu, bench: Workbench) -> None:
    playback, panes = bench.playback, bench.panes

    def run_command(text: str, run: Callable[[], object], keys: str = "", tip: str = "") -> Command:
        return Command(text, run, keys, tip, enabled=lambda: bool(len(playback.frames)))

    def loop_from_or_to(end: int) -> None:
        ends = list(playback.loop or (0, len(playback.frames) - 1))
        ends[end] = playback.cursor or 0
        playback.loop = (ends[0], ends[1]) if ends[0] < ends[1] else None

    bench.commands.add(
        menu,
        Command(
            "&Play",
            panes.switch_play,
            "F9",
            "Walk with the arrow keys and jump with Space",
            "play",
            checked=lambda: playback.mode == "playing",
        ),
        run_command("Rest&art", playback.restart, "Shift+F9", "Play anew from where this run began"),
        run_command("&Replay", playback.switch_replay, "F10"),
        run_command(
            "Rer&un",
            playback.rerun,
            "Shift+R",
            "The same inputs, with the present probe, settings and terrain",
        ),
        None,
        run_command("&Next frame", lambda: playback.step(1), "."),
        run_command("Pre&vious frame", lambda: playback.step(-1), ","),
        run_command(
            "Last fra&me", playback.seek_end, "End", "There, the cursor keeps up with a running game"
        ),
        run_command("Next &event", lambda: playback.seek_event(1), "E"),
        run_command("Previous event", lambda: playback.seek_event(-1), "Shift+E"),
        run_command("Loop &from here", lambda: loop_from_or_to(0), "I"),
        run_command("Loop t&o here", lambda: loop_from_or_to(1), "O"),
        run_command("&Stop looping", lambda: setattr(playback, "loop", None), "Shift+O"),
        None,
        Command(
            "Ne&w controller…",
            lambda: bench.user_controllers.create(bench.files.folder),
            tip="Start a Python file for your game's own movement code",
        ),
        Command(
            "Loa&d a controller…",
            lambda: bench.user_controllers.choose_and_load(bench.files.folder),
            tip="Play with a Python file of your own",
        ),
        None,
        Command(
            "Pin the run as a &check",
            panes.pin_run,
            "Ctrl+Shift+K",
            enabled=lambda: playback.scripted_run is not None,
        ),
        run_command("C&lear the run", playback.clear),
        Command(
            "Open a &game's log…",
            lambda: open_log(bench),
            "Ctrl+G",
            "CSV or JSON Lines, with positions and a grounded flag",
        ),
        Command(
            "Add a logger to &your game…",
            lambda: add_logger(bench),
            tip="A script for your engine, whose log is followed while the game runs",
        ),
        Command(
            "&Timeline",
            lambda: panes.switch_drawer("Timeline"),
            "F8",
            checked=lambda: panes.open_drawer == "Timeline",
        ),
    )
