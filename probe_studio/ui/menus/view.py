"""The View menu, and the keys that move the camera, choose a probe and step through its stages."""

from functools import partial

from PySide6.QtWidgets import QMenu

from probe_studio.controllers.catalogue import controller_of
from probe_studio.editing.transforms import selection_box
from probe_studio.ui.controls.commands import Command
from probe_studio.ui.menus.testing import drawer_command
from probe_studio.ui.painting.camera import around, whole_scene
from probe_studio.ui.workbench import Workbench

_ZOOM_PER_KEY = 1.5
_PROBE_KEYS = "1234567"


def fill_view_menu(menu: QMenu, bench: Workbench) -> None:
    studio, commands, banner = bench.studio, bench.commands, bench.canvas_area.banner

    def layer(key: str, title: str, tip: str = "") -> Command:
        switch = partial(studio.switch_layer, key)
        return Command(title, switch, tip=tip, checked=lambda: key not in studio.view.hidden_layers)

    def theme(name: str, title: str) -> Command:
        return Command(title, partial(bench.choose_theme, name), checked=lambda: bench.theme_choice == name)

    _add_camera(menu, bench)
    menu.addSeparator()
    _add_panes(menu, bench)
    commands.add(
        menu,
        None,
        layer("art", "&Art")._replace(usable=lambda: studio.view.art is not None),
        layer("grid", "&Grid"),
        layer("loupe", "&Loupe", "It appears at edges. Drag it to move it; the wheel over it magnifies"),
        Command(
            "Show the &note",
            lambda: banner.show_note(True),
            usable=lambda: bool(studio.scene.note) and banner.note.isHidden(),
        ),
    )
    themes = theme("system", "As the &system"), theme("light", "&Light"), theme("dark", "&Dark")
    commands.add(menu.addMenu("&Theme"), *themes)
    commands.add(menu, Command("&Reset layout", bench.panes.reset))
    _add_probe_keys(bench)


def _add_camera(menu: QMenu, bench: Workbench) -> None:
    studio, document = bench.studio, bench.studio.document

    def zoom(factor: float) -> None:
        studio.set_camera(studio.camera.zoomed(factor, (studio.camera.width / 2, studio.camera.height / 2)))

    def fit_everything() -> None:
        studio.frame(whole_scene(document.scene, document.world.geometry))

    def fit_selection() -> None:
        scene, selection = studio.scene, document.selection
        box = selection_box(scene, selection, document.time) if selection.colliders else scene.capsule.corners
        studio.frame(around(box, (2 if selection.colliders else 1) * scene.capsule.radius))

    bench.commands.add(menu, Command("&Fit everything", fit_everything, "F Home"))
    bench.commands.add_keys(
        "View",
        Command("Fit the selection", fit_selection, "Shift+F"),
        Command("Centre on the body", lambda: studio.centre_on(studio.scene.capsule.feet), "C"),
        Command("Zoom in", lambda: zoom(_ZOOM_PER_KEY), "+ = Ctrl++"),
        Command("Zoom out", lambda: zoom(1 / _ZOOM_PER_KEY), "- Ctrl+-"),
        Command("Go to the properties", bench.panes.tabs.focus_first_field, "F2"),
        Command("Back out", bench.back_out, "Esc"),
    )


def _add_panes(menu: QMenu, bench: Workbench) -> None:
    studio, panes = bench.studio, bench.panes

    def side_by_side() -> None:
        best, rival = ("box-cast", "exact") if studio.scene.capsule.is_box else ("near-far", "scc")
        other = rival if studio.probe.name == best else best
        if studio.game.controller and not studio.second_probe:  # Our model gets the same keys as the game.
            studio.choose_second_controller(controller_of(studio.scene, studio.probe).name)
            return
        studio.choose_second_probe(None if studio.second_probe else other)

    bench.commands.add(
        menu,
        Command(
            "C&ode",
            panes.code_pane.switch,
            "Ctrl+U",
            "The probe's source, with the values of this pose beside its lines",
            "code",
            checked=lambda: panes.code_pane.is_open,
        ),
        drawer_command(bench, "Compare", "F4", "A table of the probes at the body", "compare"),
        Command(
            "&Side by side",
            side_by_side,
            "F3",
            "Two probes, with one camera",
            checked=lambda: studio.second_probe is not None,
        ),
        Command(
            "Colli&ders",
            panes.switch_colliders,
            "Ctrl+L",
            "List the colliders, to search, hide and lock them",
            checked=lambda: not panes.colliders.isHidden(),
        ),
    )


def _add_probe_keys(bench: Workbench) -> None:
    studio = bench.studio

    bench.commands.add_keys(
        "Probes and their stages",
        Command("Watch the stages", bench.animation.switch, "Q"),
        Command("Next step", lambda: studio.step_by(1), "] PgDown"),
        Command("Previous step", lambda: studio.step_by(-1), "[ PgUp"),
        *(
            Command(each.label, partial(studio.choose_probe, each.name), key)
            for key, each in zip(_PROBE_KEYS, studio.probes.values(), strict=False)
        ),
    )
