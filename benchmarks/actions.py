"""How long each command, typed field and gesture holds up the window, with checks and findings open."""

import sys
import time
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial

import numpy as np
from PySide6.QtWidgets import QApplication, QComboBox, QPushButton, QTreeWidget, QTreeWidgetItem, QWidget

from benchmarks.timing import median_and_p95, seconds
from benchmarks.waiting import longest_pause
from benchmarks.window import Hand, open_window
from probe_studio import Scene, Vec2
from probe_studio.editing.selection import NOTHING, of_vertices
from probe_studio.physics.godot import loader
from probe_studio.scene.model import Check
from probe_studio.scene.player import Input, packed
from probe_studio.ui.controls.fields import ChoiceField, FlagField, NumberField
from probe_studio.ui.painting.camera import whole_scene
from probe_studio.ui.workbench import Workbench

_POSES, _RUNS, _FRAMES = 200, 10, 600
_AUDITED_POSITIONS = 2e5  # Or so.
_AFTERWARDS = 0.5  # Seconds. Work that follows an action must not hold up the window either.
_FRAME = 1 / 60
# These leave the scene or the window, or wait for an answer.
_LEFT_OUT = {"New", "New window", "Close window", "Shortcuts", "About Probe Studio", "Welcome"}
_OF_COLLIDERS = {
    *("Cut", "Copy", "Paste", "Duplicate", "Delete", "Join or merge", "Hide or show", "Lock or unlock"),
    *("Rotate 90° clockwise", "Mirror left to right", "Type in Stand angle", "Type in Slope limit"),
    *("Switch One-way", "Switch Closed"),
}


def measure(scene: Scene) -> dict[str, float]:
    return _figures(each_hold_up(scene))


def measure_with_a_run(bench: Workbench) -> dict[str, float]:
    """The same, with the window's present run on the timeline and no findings."""
    holds, run = dict[str, float](), bench.playback.timeline_run
    bench.studio.document.path = bench.window.home / "level.json"
    for name, act in _actions(bench):
        _begin(bench, "Timeline")
        bench.playback.open(run)
        QApplication.processEvents()
        _do_and_undo(bench, name, act, holds)
    return _figures(holds)


def _figures(holds: dict[str, float]) -> dict[str, float]:
    slowest = sorted(holds, key=holds.__getitem__, reverse=True)[:5]
    print("  slowest:", ", ".join(f"{name} {holds[name] * 1e3:.0f} ms" for name in slowest), file=sys.stderr)
    median, p95 = median_and_p95(list(holds.values()))
    return {"action": median, "action p95": p95, "slowest action": max(holds.values())}


def each_hold_up(scene: Scene) -> dict[str, float]:
    """For each action, the longest time for which the window took no input, during it or just after."""
    holds: dict[str, float] = {}
    loader.compiled()  # A real start loads the kernels in the background, and this one has no such start.
    with open_window(_with_checks(scene)) as bench:
        bench.studio.document.path = bench.window.home / "level.json"
        _audit(bench)
        for drawer in ("Findings", "Checks"):
            for name, act in _actions(bench):
                _begin(bench, drawer)
                _do_and_undo(bench, name, act, holds)
        for name, act in _actions(bench):
            if name in _OF_COLLIDERS:
                _begin(bench, "Checks")
                bench.studio.editor.select_all()
                QApplication.processEvents()
                _do_and_undo(bench, f"{name}, with all selected", act, holds)
    return holds


def _do_and_undo(bench: Workbench, name: str, act: Callable[[], object], holds: dict[str, float]) -> None:
    holds[name] = max(holds.get(name, 0.0), _longest_hold_up(bench, act))
    while bench.studio.document.undo_label:
        undo = _longest_hold_up(bench, bench.studio.editor.undo)
        holds[f"Undo {name}"] = max(holds.get(f"Undo {name}", 0.0), undo)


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
    assert auditor.outcome, "the audit stopped"
    assert auditor.outcome.audit.findings, "the audit found nothing to list"


def _actions(bench: Workbench) -> Iterator[tuple[str, Callable[[], object]]]:
    for name, action in bench.commands.actions.items():
        if not (name in _LEFT_OUT or action.text().endswith("…") or name[0].isdigit() or "lesson" in name):
            yield name, action.trigger
    for name, page in bench.panes.forms.items():
        yield f"Open the {name} tab", partial(bench.panes.show_form, name)
        for field in page.content.findChildren(NumberField):
            yield f"Type in {field.accessibleName()}", partial(_type_another_number, field)
        for flag in page.content.findChildren(FlagField):
            yield f"Switch {flag.accessibleName()}", flag.click
        for box in page.content.findChildren(ChoiceField):
            yield f"Choose another {box.accessibleName()}", partial(_choose_another, box)
    yield from _gestures(bench)
    if bench.auditor.outcome:
        yield from _in_the_drawers(bench)


def _in_the_drawers(bench: Workbench) -> Iterator[tuple[str, Callable[[], object]]]:
    findings, checks = bench.panes.findings.content, bench.panes.checks.content

    def with_a_row(drawer: str, table: QTreeWidget, act: Callable[[QTreeWidgetItem], object]) -> None:
        """The row is the largest group of findings, or else the first."""
        bench.panes.show_drawer(drawer)
        _idle()  # A long list that was out of sight catches up, and its rows are then made anew.
        outcome = bench.auditor.outcome if drawer == "Findings" else None
        sizes = [len(each.members) for each in outcome.listing.groups] if outcome else [0]
        table.clearSelection()
        table.setCurrentItem(table.topLevelItem(sizes.index(max(sizes))))
        QApplication.processEvents()
        act(table.currentItem())

    def pressing(panel: QWidget, title: str) -> Callable[[object], None]:
        def press(_: object) -> None:
            next(each for each in panel.findChildren(QPushButton) if each.text() == title).click()

        return press

    def filter_and_unfilter(_: object) -> None:
        kinds = next(
            each for each in findings.findChildren(QComboBox) if each.accessibleName() == "Kind of fault"
        )
        chosen = findings.table.chosen()
        assert chosen
        for place in (kinds.findData(chosen.worst.kind), 0):
            kinds.setCurrentIndex(place)
            _idle()

    with_a_finding, with_a_check = (
        partial(with_a_row, "Findings", findings.table),
        partial(with_a_row, "Checks", checks.table),
    )
    yield "Open a group", partial(with_a_finding, findings.table.expandItem)
    yield "Filter the findings", partial(with_a_finding, filter_and_unfilter)
    for title in ("Accept", "Pin as a check"):
        yield f"Press {title}", partial(with_a_finding, pressing(findings, title))
    for title in ("Remove", "Save for CI"):
        yield f"Press {title}", partial(with_a_check, pressing(checks, title))


def _gestures(bench: Workbench) -> Iterator[tuple[str, Callable[[], object]]]:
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

    def save_and_drag() -> None:
        bench.files.save()
        hand.stroke(at := on_the_ground(), at + (30, 40))

    def during_an_edit(act: Callable[[], object]) -> None:
        studio.editor.select_all()
        QApplication.processEvents()
        studio.editor.mirror(1)
        QApplication.processEvents()
        act()

    sky = Vec2(20, 20)
    yield "Drag during an edit of everything", partial(during_an_edit, lambda: hand.stroke(sky, sky * 4))
    for name in ("Play", "Bring the body here"):
        yield (
            f"{name} during an edit of everything",
            partial(during_an_edit, bench.commands.actions[name].trigger),
        )
    yield "Double-click a segment", lambda: hand.double_click(on_the_ground())
    yield "Save, and at once drag a collider", save_and_drag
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
    studio.look(studio.camera._replace(centre=body.feet, scale=80))
    bench.panes.reset()
    bench.panes.show_drawer(drawer)
    geometry = studio.document.world.geometry
    near = geometry.closest_point(body.position)
    assert near
    studio.editor.select(of_vertices([(geometry.owner_of(near) or 0, 1)]))
    QApplication.processEvents()


def _longest_hold_up(bench: Workbench, act: Callable[[], object]) -> float:
    longest = longest_pause(act)
    return max(longest, _idle())


def _idle() -> float:
    """Lets the window go on for a while, and gives its longest turn."""
    longest, until = 0.0, time.perf_counter() + _AFTERWARDS
    while time.perf_counter() < until:
        longest = max(longest, seconds(QApplication.processEvents))
        time.sleep(0.001)
    return longest
