"""The Test menu: audits, checks, runs, and the ways to bring a user's own game and code in."""

from collections.abc import Callable

from PySide6.QtWidgets import QMenu

from probe_studio.ui.actions.loggers import add_logger
from probe_studio.ui.actions.opening import open_log
from probe_studio.ui.actions.running_game import correct_launch, run_game
from probe_studio.ui.controls.commands import Command
from probe_studio.ui.workbench import Workbench


def fill_test_menu(menu: QMenu, bench: Workbench) -> None:
    _add_audits(menu, bench)
    menu.addSeparator()
    _add_runs(menu, bench)
    menu.addSeparator()
    _add_own_game(menu, bench)
    _add_own_code(menu.addMenu("Your own c&ode"), bench)


def _add_audits(menu: QMenu, bench: Workbench) -> None:
    panes = bench.panes
    tip = "Find every spot where the probe or the body goes wrong"
    bench.commands.add(
        menu,
        Command("&Audit", panes.audit, "F6", tip, "audit"),
        Command(
            "&Pin this pose as a check", panes.pin, "Ctrl+K", "Expect what the geometry says at the body"
        ),
        drawer_command(bench, "Findings", "Shift+F6", "The latest audit's findings"),
        drawer_command(bench, "Checks", "F7", "The poses and runs that this scene keeps as tests"),
        drawer_command(bench, "Timeline", "F8", "The run, frame by frame"),
    )


def drawer_command(bench: Workbench, name: str, keys: str, tip: str, icon: str = "") -> Command:
    """A menu lists a drawer only while it has something to show, but its key always opens it."""
    drawer = bench.panes.drawer
    return Command(
        f"&{name}",
        lambda: bench.panes.switch_drawer(name),
        keys,
        tip,
        icon,
        checked=lambda: bench.panes.open_drawer == name,
        listed=lambda: drawer.has_content(name),
    )


def _add_runs(menu: QMenu, bench: Workbench) -> None:
    playback, panes = bench.playback, bench.panes

    def on_run(text: str, run: Callable[[], object], keys: str = "", tip: str = "") -> Command:
        return Command(text, run, keys, tip, usable=lambda: bool(len(playback.frames)))

    def loop_from_or_to(end: int) -> None:
        ends = list(playback.loop or (0, len(playback.frames) - 1))
        ends[end] = playback.cursor or 0
        playback.loop = (ends[0], ends[1]) if ends[0] < ends[1] else None

    bench.commands.add(
        menu,
        Command(
            "P&lay",
            panes.switch_play,
            "F9",
            "Walk with the arrow keys and jump with Space",
            "play",
            checked=lambda: playback.mode == "playing",
        ),
        on_run("&Watch", playback.switch_replay, "F10", "See the run as it was recorded"),
        on_run("&Rerun", playback.rerun, "Shift+R", "The same keys, with the scene as it is now"),
        on_run("Cl&ear the run", playback.clear),
    )
    bench.commands.add_keys(
        "Runs",
        on_run("Play from the start", playback.restart, "Shift+F9"),
        on_run("Next frame", lambda: playback.step(1), "."),
        on_run("Previous frame", lambda: playback.step(-1), ","),
        on_run("Last frame", playback.seek_end, "End"),
        on_run("Next event", lambda: playback.seek_event(1), "E"),
        on_run("Previous event", lambda: playback.seek_event(-1), "Shift+E"),
        on_run("Loop from here", lambda: loop_from_or_to(0), "I"),
        on_run("Loop to here", lambda: loop_from_or_to(1), "O"),
        on_run("Stop looping", lambda: setattr(playback, "loop", None), "Shift+O"),
        on_run("Pin the run as a check", panes.pin_run, "Ctrl+Shift+K"),
    )


def _add_own_game(menu: QMenu, bench: Workbench) -> None:
    def can_run() -> bool:
        return bench.game_session.level is not None

    bench.commands.add(
        menu,
        Command(
            "Run m&y game",
            lambda: run_game(bench),
            tip="Runs its code, on a copy of the project, and walks the level",
            usable=can_run,
        ),
        Command(
            "Player and &keys…",
            lambda: correct_launch(bench),
            tip="How your game is started and steered",
            usable=can_run,
        ),
        Command(
            "Open a &game's log…",
            lambda: open_log(bench),
            "Ctrl+G",
            "CSV or JSON Lines, with positions and a grounded flag",
        ),
        Command(
            "A&dd a logger to your game…",
            lambda: add_logger(bench),
            tip="A script for your engine, whose log is followed while the game runs",
        ),
    )


def _add_own_code(menu: QMenu, bench: Workbench) -> None:
    studio, files, probes, controllers = bench.studio, bench.files, bench.user_probes, bench.user_controllers

    def new_probe() -> None:
        probes.create(files.folder)
        if studio.probe.is_users:
            bench.panes.tabs.show_form("Probe")

    bench.commands.add(
        menu,
        Command(
            "&New probe…",
            new_probe,
            tip="Start a Python file from the repaired method or, for a box, from a box cast",
        ),
        Command(
            "&Load a probe…",
            lambda: probes.choose_and_load(files.folder),
            tip="Run a Python file of your own",
        ),
        Command("&Reload the probe", probes.reload, "Ctrl+R", usable=lambda: studio.user_probe is not None),
        None,
        Command(
            "Ne&w controller…",
            lambda: controllers.create(files.folder),
            tip="Start a Python file for your game's own movement code",
        ),
        Command(
            "Loa&d a controller…",
            lambda: controllers.choose_and_load(files.folder),
            tip="Play with a Python file of your own",
        ),
    )
