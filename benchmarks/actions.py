"""How long each command, typed field and gesture holds up the window, with checks and findings open."""

import sys
import time
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial

import numpy as np
from PySide6.QtCore import QModelIndex
from PySide6.QtWidgets import QApplication, QComboBox, QPushButton, QTreeView, QWidget

from benchmarks.timing import Figure, median_and_p95, seconds
from benchmarks.window import Hand, open_window
from probe_studio import Scene, Vec2
from probe_studio.editing.selection import NOTHING, of_vertices
from probe_studio.scene.model import Check
from probe_studio.scene.player import Input, packed
from probe_studio.ui.controls.fields import ChoiceField, FlagField, NumberField
from probe_studio.ui.painting.camera import whole_scene
from probe_studio.ui.workbench import Workbench

_POSES, _RUNS, _FRAMES = 200, 10, 600
_AUDITED_POSITIONS = 2e5  # Or so.
# These leave the scene or the window, or wait for an answer.
_LEFT_OUT = {"New", "Quit", "Shortcuts", "About Probe Studio", "Welcome"}
_OF_COLLIDERS = {
    *("Cut", "Copy", "Paste", "Duplicate", "Delete", "Join or merge", "Hide or show", "Lock or unlock"),
    *("Rotate 90° clockwise", "Mirror left to right", "Type in Stand angle", "Type in Slope limit"),
    *("Switch One-way", "Switch Closed"),
}
# These go through the whole level or all of its findings, whatever is selected.
_OF_THE_WHOLE = ("Save", "of every collider", "with a band", "Press Ignore", "with all selected")

Act = Callable[[], object]


def measure(scene: Scene) -> Iterator[Figure]:
    times = time_each_action(scene)
    whole = {name: taken for name, taken in times.items() if any(part in name for part in _OF_THE_WHOLE)}
    yield from _figures("An ordinary action", {name: times[name] for name in times.keys() - whole.keys()})
    yield from _figures("An action on the whole level", whole)


def measure_with_a_run(bench: Workbench) -> Iterator[Figure]:
    """With the window's present run on the timeline, and no findings."""
    times, run = dict[str, float](), bench.playback.timeline_run
    bench.studio.document.path = bench.window.home / "level.json"
    for name, act in _actions(bench):
        _begin(bench, "Timeline")
        bench.playback.open(run)
        QApplication.processEvents()
        _do_and_undo(bench, name, act, times)
    yield Figure("Rerunning that log, behind a dialog", "s", times.pop("Rerun"))
    yield from _figures("Any other action with that log open", times)


def _figures(title: str, times: dict[str, float]) -> Iterator[Figure]:
    slowest = sorted(times, key=times.__getitem__, reverse=True)[:5]
    print("  slowest:", ", ".join(f"{name} {times[name] * 1e3:.0f} ms" for name in slowest), file=sys.stderr)
    yield median_and_p95(title, list(times.values()))
    yield Figure("The slowest of those", "ms", max(times.values()))


def time_each_action(scene: Scene) -> dict[str, float]:
    times: dict[str, float] = {}
    with open_window(_with_checks(scene)) as bench:
        bench.studio.document.path = bench.window.home / "level.json"
        _audit(bench)
        for name, act in _actions(bench):
            _begin(bench, "Findings")
            _do_and_undo(bench, name, act, times)
        for name, act in _actions(bench):
            if name in _OF_COLLIDERS:
                _begin(bench, "Checks")
                bench.studio.editor.select_all()
                QApplication.processEvents()
                _do_and_undo(bench, f"{name}, with all selected", act, times)
    return times


def _do_and_undo(bench: Workbench, name: str, act: Act, times: dict[str, float]) -> None:
    """An action that returns a float has prepared something first, and timed itself."""
    results: list[object] = []
    taken = _until_painted(lambda: results.append(act()))
    times[name] = results[0] if isinstance(results[0], float) else taken
    while bench.studio.document.undo_label:
        times[f"Undo {name}"] = max(times.get(f"Undo {name}", 0.0), _until_painted(bench.studio.editor.undo))


def _until_painted(act: Act) -> float:
    return seconds(lambda: (act(), QApplication.processEvents()))


def _with_checks(scene: Scene) -> Scene:
    at, walk = scene.capsule.position, packed([Input(1, False)] * _FRAMES)
    poses = [Check(at + (place / 10, 0.0), {"grounded": True}) for place in range(_POSES)]
    runs = [Check(at + (place, 3.0), {"never": ("lost-ground",)}, inputs=walk) for place in range(_RUNS)]
    # With strict ledges, `ray` has findings on every slope and at every step.
    return replace(scene, checks=(*poses, *runs), probe="ray", strict_ledges=True)


def _audit(bench: Workbench) -> None:
    auditor, faces = bench.auditor, bench.studio.document.world.geometry.faces
    auditor.step = max(float(np.abs(faces.a[:, 0] - faces.b[:, 0]).sum()) / _AUDITED_POSITIONS, 0.01)
    auditor.start()
    while auditor.running:
        QApplication.processEvents()
        time.sleep(0.01)
    auditor.cancel()  # The search for fixes would only slow the benchmark.
    assert auditor.outcome, "the audit stopped"
    assert auditor.outcome.audit.findings, "the audit found nothing to list"


def _actions(bench: Workbench) -> Iterator[tuple[str, Act]]:
    for name, action in bench.commands.actions.items():
        if not (name in _LEFT_OUT or action.text().endswith("…") or name[0].isdigit() or "lesson" in name):
            yield name, action.trigger
    for name, page in bench.panes.tabs.forms.items():
        yield f"Open the {name} tab", partial(bench.panes.tabs.show_form, name)
        _begin(bench, "Findings")
        bench.panes.tabs.show_form(name)
        QApplication.processEvents()
        numbers, flags, choices = (
            [each for each in page.content.findChildren(kind) if each.isVisibleTo(page.content)]
            for kind in (NumberField, FlagField, ChoiceField)
        )
        for field in numbers:
            yield f"Type in {field.accessibleName()}", partial(_type_another_number, field)
        for flag in flags:
            yield f"Switch {flag.accessibleName()}", flag.click
        for box in choices:
            yield f"Choose another {box.accessibleName()}", partial(_choose_another, box)
    yield from _gestures(bench)
    if bench.auditor.outcome:
        yield from _in_the_drawers(bench)


def _in_the_drawers(bench: Workbench) -> Iterator[tuple[str, Act]]:
    findings, checks = bench.panes.findings.content, bench.panes.checks.content

    def with_a_row(drawer: str, table: QTreeView, act: Callable[[QModelIndex], object]) -> float:
        """The row is the largest group of findings, or else the first."""
        bench.panes.show_drawer(drawer)
        QApplication.processEvents()
        outcome = bench.auditor.outcome if drawer == "Findings" else None
        sizes = [len(each.members) for each in outcome.listing.groups] if outcome else [0]
        table.clearSelection()
        table.setCurrentIndex(table.model().index(sizes.index(max(sizes)), 0))
        QApplication.processEvents()
        return _until_painted(lambda: act(table.currentIndex()))

    def pressing(panel: QWidget, title: str) -> Callable[[object], None]:
        def press(_: object) -> None:
            next(each for each in panel.findChildren(QPushButton) if each.text() == title).click()

        return press

    def filter_by_kind(_: object) -> None:
        kinds = next(
            each for each in findings.findChildren(QComboBox) if each.accessibleName() == "Kind of fault"
        )
        chosen = findings.table.chosen()
        assert chosen
        kinds.setCurrentIndex(0 if kinds.currentIndex() else kinds.findData(chosen.worst.kind))

    finding_actions, check_actions = (
        partial(with_a_row, "Findings", findings.table),
        partial(with_a_row, "Checks", checks.table),
    )
    yield "Open a group", partial(finding_actions, findings.table.expand)
    for name in ("Filter the findings", "List all the findings"):
        yield name, partial(finding_actions, filter_by_kind)
    for title in ("Ignore", "Pin as a check"):
        yield f"Press {title}", partial(finding_actions, pressing(findings, title))
    for title in ("Remove", "Save for CI"):
        yield f"Press {title}", partial(check_actions, pressing(checks, title))


def _gestures(bench: Workbench) -> Iterator[tuple[str, Act]]:
    hand, studio = Hand(bench), bench.studio

    def on_the_ground() -> Vec2:
        near = studio.document.world.closest_point(studio.scene.capsule.position + (-2.25, 0))
        assert near
        return studio.camera.screen_from_world(near.point)

    def band_round_everything(*, of_its_vertices: bool) -> None:
        studio.editor.select_all() if of_its_vertices else studio.editor.select(NOTHING)
        QApplication.processEvents()
        studio.frame(whole_scene(studio.scene, studio.document.world.geometry))
        hand.stroke(Vec2(3, 3), Vec2(studio.camera.width - 3, studio.camera.height - 3))
        assert bool(studio.document.selection.vertices) == of_its_vertices
        assert studio.document.selection.colliders, "the band missed"

    yield "Double-click a segment", lambda: hand.double_click(on_the_ground())
    yield "Select every collider with a band", partial(band_round_everything, of_its_vertices=False)
    yield "Select every vertex with a band", partial(band_round_everything, of_its_vertices=True)


def _type_another_number(field: NumberField) -> None:
    field.refresh()
    field.take(str(0.9 * float(field.text() or 1)))


def _choose_another(box: ChoiceField) -> None:
    box.refresh()
    box.activated.emit((box.currentIndex() + 1) % box.count())


def _begin(bench: Workbench, drawer: str) -> None:
    """Each action starts from the same view, with a vertex near the body selected."""
    studio, body = bench.studio, bench.studio.document.scene.capsule
    bench.playback.clear()
    studio.choose_second_probe(None)
    studio.choose_tool("select")
    studio.choose_step(None)
    studio.hide_layers(())
    studio.set_camera(studio.camera._replace(centre=body.feet, scale=80))
    bench.panes.reset()
    bench.panes.show_drawer(drawer)
    geometry = studio.document.world.geometry
    near = geometry.closest_point(body.position)
    assert near
    studio.editor.select(of_vertices([(geometry.owner_of(near) or 0, 1)]))
    QApplication.processEvents()
