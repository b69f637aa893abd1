"""The Probe and Audit menus."""

from functools import partial

from PySide6.QtWidgets import QMenu

from probe_studio.controllers.catalogue import controller_of
from probe_studio.ui.controls.commands import Command
from probe_studio.ui.workbench import Workbench


def fill_probe_menu(menu: QMenu, bench: Workbench) -> None:
    studio, own, files = bench.studio, bench.user_probes, bench.files

    def probe(number: int, name: str) -> Command:
        keys, tip = str(number) * (number < 10), studio.probes[name].summary
        return Command(
            studio.probes[name].label,
            partial(studio.choose_probe, name),
            keys,
            tip,
            checked=lambda: studio.probe.name == name,
            visible=lambda: name in studio.listed_probes,
        )

    def side_by_side() -> None:
        best, rival = ("box-cast", "exact") if studio.scene.capsule.is_box else ("near-far", "scc")
        other = rival if studio.probe.name == best else best
        if studio.game.controller and not studio.second_probe:  # Our model gets the same keys as the game.
            studio.choose_second_controller(controller_of(studio.scene, studio.probe).name)
            return
        studio.choose_second_probe(None if studio.second_probe else other)

    def new_probe() -> None:
        own.create(files.folder)
        if studio.probe.is_users:
            bench.panes.show_form("Probe")

    bench.commands.add(
        menu,
        *(probe(number, name) for number, name in enumerate(studio.probes, 1)),
        None,
        Command(
            "Ne&w probe…",
            new_probe,
            tip="Start a Python file from the repaired method or, for a box, from a box cast",
        ),
        Command(
            "&Load a probe…", lambda: own.choose_and_load(files.folder), tip="Run a Python file of your own"
        ),
        Command("Reload &the probe", own.reload, "Ctrl+R", enabled=lambda: studio.user_probe is not None),
        None,
        Command(
            "Co&de",
            bench.panes.code_pane.switch,
            "Ctrl+U",
            "The probe's source, with the values of this pose beside its lines",
            "code",
            checked=lambda: bench.panes.code_pane.is_open,
        ),
        Command("&Animate the stages", bench.animation.switch, "Q", "Play them in order, one idea at a time"),
        Command("&Next step", lambda: studio.step_by(1), "] PgDown"),
        Command("P&revious step", lambda: studio.step_by(-1), "[ PgUp"),
        None,
        Command(
            "&Side by side",
            side_by_side,
            "F3",
            "Two probes, with one camera",
            "split",
            checked=lambda: studio.second_probe is not None,
        ),
        _drawer(bench, "Compare", "F4", "A table of every probe at the body", "compare"),
        _drawer(bench, "Plot", "F5", "Distance error and normal tilt along the ground in view"),
    )


def fill_audit_menu(menu: QMenu, bench: Workbench) -> None:
    panes, auditor = bench.panes, bench.auditor
    bench.commands.add(
        menu,
        Command(
            "&Audit",
            panes.audit,
            "F6",
            "Find every spot where the probe or the character goes wrong",
            "audit",
        ),
        _drawer(bench, "Findings", "Shift+F6", "The latest audit's findings"),
        Command("&Export findings…", bench.export_findings, enabled=lambda: auditor.outcome is not None),
        None,
        Command(
            "&Pin this pose as a check",
            panes.pin,
            "Ctrl+K",
            "Expect what the geometry says at the body",
        ),
        _drawer(bench, "Checks", "F7", "The poses and runs that this scene keeps as tests"),
    )


def _drawer(bench: Workbench, name: str, keys: str, tip: str, icon: str = "") -> Command:
    switch = partial(bench.panes.switch_drawer, name)
    return Command(f"&{name}", switch, keys, tip, icon, checked=lambda: bench.panes.open_drawer == name)
