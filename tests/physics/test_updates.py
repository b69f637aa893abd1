"""The quick ways to a world and its faces give what the plain ones do."""

import random
import tracemalloc
from collections import defaultdict
from concurrent.futures import Future
from dataclasses import replace
from unittest.mock import Mock

import numpy as np
import pytest
import shapely
from pytest import approx

from probe_studio import Capsule, Scene, Vec2, World
from probe_studio.editing import backlog, worlds
from probe_studio.editing.document import Document
from probe_studio.editing.transforms import with_colliders, with_vertex
from probe_studio.physics import geometry, growing, tree
from probe_studio.physics.face_table import build_table, face_boxes, update_table
from probe_studio.physics.kernel_loader import interpreted_kernel
from probe_studio.physics.tree import LEAF_SIZE, sorted_tree
from probe_studio.physics.world import updated_world
from probe_studio.probes.catalogue import PROBES
from probe_studio.probes.probe import run_probe
from probe_studio.tracing.tracer import SilentTracer
from tests.support.building import line, solid
from tests.support.terrain import random_terrain


def test_drags_that_reuse_their_arrays_leave_every_world_that_is_kept_right():
    rng = random.Random(4)
    hills = [line("hill", *[(x + 50 * part, rng.random()) for x in range(50)]) for part in range(60)]
    document, kept = (
        Document(Scene([*hills, *(solid("rock", (x, 5), (x + 2, 5), (x, 7)) for x in range(0, 60, 4))])),
        [],
    )
    for _ in range(12):
        kept.append((document.committed, document.world))
        for _ in range(4):
            vertex, to = (
                (rng.choice((0, 1, 60, 61)), rng.randrange(3)),
                Vec2(rng.uniform(0, 60), rng.uniform(0, 12)),
            )
            document.preview(with_vertex(document.committed, vertex, to))
            assert_alike(document.world, document.scene, rng)
        document.commit("Move", document.scene) if rng.random() < 0.5 else document.clear_preview()
    for scene, world in kept:
        assert_alike(world, scene, rng)


@pytest.mark.parametrize(
    ("vertex", "rows", "bounds"),
    [(0, [3], [1, -5, 9, 2]), (2, [4, 5], [0, -5, 9, 1]), (4, [6], [0, -5, 9, 2])],
)
def test_moving_a_vertex_of_a_line_changes_the_faces_that_meet_there_and_its_bounds(vertex, rows, bounds):
    rock, hill = solid("rock", (0, 5), (2, 5), (0, 7)), line("hill", (0, 0), (1, 1), (2, 2), (3, 1), (4, 0))
    moved = with_vertex(Scene([rock, hill]), (1, vertex), Vec2(9, -5)).colliders
    table, change = update_table(build_table((rock, hill)), moved)
    assert (change.owners.tolist(), change.rows.tolist(), table.bounds[1].tolist()) == ([1], rows, bounds)
    assert np.array_equal(table.rows, build_table(moved).rows)


@pytest.mark.parametrize("as_if_large", [False, True])
def test_drawings_that_grow_in_place_leave_every_world_that_is_kept_right(as_if_large, monkeypatch):
    monkeypatch.setattr(backlog, "_MANY_COLLIDERS", -1 if as_if_large else 1000)
    rng = random.Random(5)
    hills = [line("hill", *[(x + 20 * part, rng.random()) for x in range(20)]) for part in range(600)]
    document, kept = Document(Scene(hills)), []
    for _ in range(8):
        kept.append((document.committed, document.world))
        place, replaced, make = rng.choice((0, 1, 600)), rng.randrange(2), rng.choice((line, solid))
        points = [(rng.uniform(0, 60), rng.uniform(2, 12)) for _ in range(5)]
        for count in (3, 4, 5, 4):
            colliders = list(document.committed.colliders)
            colliders[place : place + replaced] = [make("drawn", *points[:count])]
            document.preview(Scene(colliders))
            assert_alike(document.world, document.scene, rng)
        document.commit("Draw", document.scene) if rng.random() < 0.6 else document.clear_preview()
    for scene, world in kept:
        assert_alike(world, scene, rng)


def test_no_frame_of_a_gesture_on_a_large_level_copies_its_faces(monkeypatch):
    def at_once(work):
        (future := Future()).set_result(work())
        return future

    monkeypatch.setattr(worlds, "on_a_thread", at_once)
    hills = [line("hill", *[(x + 100 * part, 0) for x in range(101)]) for part in range(600)]
    document = Document(Scene(hills))
    table = document.world.geometry.faces.rows.nbytes
    drawings = [Scene([*hills, line("drawn", *[(x, 2) for x in range(count)])]) for count in (2, 3, 4)]
    # The drawing is given up, and then the other end of the list is edited.
    frames = [*drawings, document.committed, with_vertex(document.committed, (0, 1), Vec2(1, 3))]
    heights = []
    tracemalloc.start()
    try:
        for scene in frames:
            document.world_of(scene)
            document.preview(scene)
            heights.append(document.world.raycast((0.5, 5), (0, -1)).point.y)
        _, peak = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert heights == [2, 2, 2, 0, 1.5]
    assert peak < table


@pytest.mark.parametrize(
    ("first", "end", "count", "in_place"),
    [
        (1000, 1000, 5, True),
        (1000, 1000, 6, False),
        (3, 4, 4, True),
        (0, 9, 2, True),
        (10, 900, 1, False),
        (0, 1000, 0, False),
    ],
)
def test_rows_are_spliced_as_in_a_list_and_in_place_while_there_is_room(first, end, count, in_place):
    rows, others = growing.copied(np.arange(3000.0).reshape(-1, 3)), np.full((count, 3), -1.0)
    expected = rows.tolist()
    expected[first:end] = others.tolist()
    spliced = growing.spliced(rows, first, end, others)
    assert (spliced.tolist(), np.shares_memory(spliced, rows)) == (expected, in_place)


def test_the_world_of_a_preview_raises_once_the_next_frame_has_spent_it():
    document = Document(Scene([line("floor", *[(x, 0) for x in range(-9, 10)])]))
    committed = document.world
    document.preview(with_vertex(document.committed, (0, 9), Vec2(0, 1)))
    kept = document.world
    assert kept.raycast((0, 5), (0, -1)).point == (0, 1)
    document.preview(with_vertex(document.committed, (0, 9), Vec2(0, 2)))
    assert [world.raycast((0, 5), (0, -1)).point for world in (document.world, committed)] == [(0, 2), (0, 0)]
    for query in (
        lambda: kept.raycast((0, 5), (0, -1)),
        lambda: kept.sphere_cast_all((0, 5), 1, (0, -1)),
        lambda: kept.overlap((0, 0), 1),
        lambda: kept.closest_point((0, 0)),
        lambda: kept.geometry.bounds,
    ):
        with pytest.raises(geometry.SpentError):
            query()


def assert_alike(world, scene, rng):
    fresh, low, high = World(scene), (10, 0.5), (30, 9)
    for _ in range(40):
        at = rng.uniform(0, 60), rng.uniform(0, 12)
        assert world.sphere_cast(at, 0.3, (0, -1)) == fresh.sphere_cast(at, 0.3, (0, -1))
        assert world.overlap(at, 0) == fresh.overlap(at, 0)
    table = build_table(scene.colliders).rows
    boxes = face_boxes(table)
    meeting = table[(boxes[:, :2] <= high).all(axis=1) & (boxes[:, 2:] >= low).all(axis=1)]
    in_view = set(
        map(tuple, world.geometry.faces_in_view(low, high, 0.0, world.geometry.shown)[0].rows.tolist())
    )
    assert set(map(tuple, meeting.tolist())) <= in_view <= set(map(tuple, table.tolist()))


def test_every_probe_answers_alike_in_silence_and_on_the_interpreted_kernel(monkeypatch):
    rng = random.Random(9)
    for _ in range(12):
        scene = Scene([replace(each, one_way=rng.random() < 0.2) for each in random_terrain(rng, 0.5)])
        world = World(scene)
        with monkeypatch.context() as patched:
            patched.setattr(geometry, "load_kernel", interpreted_kernel)
            slow = World(scene)
        for collider in scene.colliders:
            capsule = Capsule(collider.vertex(1) + (rng.uniform(-0.6, 0.6), rng.uniform(-0.2, 0.6)))
            for probe in PROBES.values():
                ground = run_probe(probe, world, capsule, {}).ground
                for other in (
                    run_probe(probe, slow, capsule, {}).ground,
                    probe.function(SilentTracer(world), capsule, **probe.settings({})),
                ):
                    assert (other.state, other.collider) == (ground.state, ground.collider)
                    assert (other.distance, other.normal) == (approx(ground.distance), approx(ground.normal))


def test_seen_from_afar_a_line_that_was_moved_is_drawn_only_where_it_now_is():
    lines = [line("level", *[(x / 10, 20 * storey) for x in range(1001)]) for storey in range(8)]
    document = Document(Scene(lines))
    for lift in (3, 1, 0):
        assert document.world
        document.preview(
            with_colliders(document.committed, {0: lines[0].with_points(lines[0].points + (0, lift))})
        )
        drawn = document.world.geometry.faces_in_view(
            (-5, -5), (105, 10), 1.0, document.world.geometry.shown
        )[1]
        drawn = drawn[drawn[:, 1] < 10]
        assert set(drawn[:, 1::2].ravel().tolist()) == {lift}
        assert (len(drawn) < 250, (drawn[:, 2] - drawn[:, 0]).sum()) == (True, approx(100))


def test_seen_from_afar_a_hidden_line_takes_nothing_from_the_one_beside_it():
    lines = [line("level", *[(x / 10, y) for x in range(1001)], hidden=y < 0) for y in (-0.02, 0)]
    world = World(Scene(lines))
    rows, drawn = world.geometry.faces_in_view((-5, -5), (105, 5), 1.0, world.geometry.shown)
    assert set(rows.owners.tolist()) == {1}
    middles = np.arange(0.05, 100, 0.1)[:, None]
    assert ((drawn[:, 0] < middles) & (middles < drawn[:, 2])).any(axis=1).all()


@pytest.mark.parametrize("count", [1, 3, 4, 5, 64, 65, 1000])
def test_each_node_of_a_tree_is_the_box_round_the_items_beneath_it(count):
    items = np.random.default_rng(count).uniform(-50, 50, (count, 5))
    order, in_order, nodes = sorted_tree(items)
    assert sorted(order) == list(range(count))
    assert np.array_equal(in_order, items[order])
    beneath = defaultdict(list)
    for place, (ax, ay, bx, by, _) in enumerate(in_order):
        node = len(nodes) // 2 + place // LEAF_SIZE
        while node:
            beneath[node] += (ax, ay), (bx, by)
            node //= 2
    for node, box in enumerate(nodes):
        if corners := beneath[node]:
            assert tuple(box) == shapely.MultiPoint(corners).bounds
        else:
            assert (box[:2] > box[2:]).all()


@pytest.mark.parametrize("moved", [[0], [255, 256], [3, 511, 512, 699]])
def test_an_edit_is_found_wherever_it_lies_in_a_long_list_of_colliders(moved):
    scene = Scene([line(f"plank {x}", (x, 0), (x + 0.9, 0)) for x in range(700)])
    raised = with_colliders(scene, {x: line("raised", (x, 1), (x + 0.9, 1)) for x in moved})
    world = updated_world(World(scene), raised)
    assert [x for x in range(700) if world.raycast((x + 0.5, 5), (0, -1)).point.y == 1] == moved


@pytest.mark.parametrize("spend", [False, True])
def test_faces_that_are_added_and_removed_without_a_sort_leave_the_world_right(spend, monkeypatch):
    rng = random.Random(spend)
    hills = [line("hill", *[(x + 10 * part, rng.random()) for x in range(11)]) for part in range(900)]
    scene = Scene([*hills, solid("rock", (0, 5), (2, 5), (0, 7))])
    world, sort = World(scene), Mock(wraps=tree._morton_order)
    monkeypatch.setattr(geometry, "_SPLICE_AT_MOST", 0.1)
    for _ in range(40):
        colliders, place = list(scene.colliders), rng.choice((0, 2, 5, len(scene.colliders) - 1))
        points = [(rng.uniform(0, 60), rng.uniform(2, 12)) for _ in range(rng.choice((3, 4, 9, 20)))]
        drawn = [rng.choice((line, solid))("drawn", *points[:3]), line("drawn", *points)]
        colliders[place : place + rng.randrange(3)] = rng.sample(drawn, rng.randrange(3))
        scene = Scene(colliders)
        with monkeypatch.context() as patched:
            patched.setattr(tree, "_morton_order", sort)
            world = updated_world(world, scene, spend=spend)
        assert_alike(world, scene, rng)
        for at in points:
            hit = world.raycast(at, (0, -1))
            assert not hit or world.geometry.face_at(hit) == World(scene).geometry.face_at(hit)
    assert max(len(call.args[0]) for call in sort.call_args_list) < 100, "only the solids were sorted"


@pytest.mark.parametrize(("first", "end", "total"), [(9, 9, 12), (2, 4, 11), (0, 5, 4), (3, 8, 6), (6, 9, 6)])
def test_after_a_splice_each_item_has_a_place_and_each_place_that_changed_is_named(first, end, total):
    places = np.random.default_rng(total).permutation(9)
    spliced, changed = tree.spliced_places(places, first, end, total)
    items = [*range(first), *["new"] * (total - 9 + end - first), *range(end, 9)]
    before, after = dict(zip(places, range(9), strict=True)), dict(zip(spliced, items, strict=True))
    assert sorted(spliced) == list(range(total))
    assert set(changed) == {place for place in range(12) if before.get(place) != after.get(place)}


def test_a_line_that_outgrows_the_tree_is_still_found():
    scene = Scene([line("floor", *[(x, 0) for x in range(4097)])])
    longer = Scene([*scene.colliders, line("ledge", (0, 2), (1, 2))])
    assert updated_world(World(scene), longer).raycast((0.5, 5), (0, -1)).point == (0.5, 2)
