"""The quick ways to a world and its faces give what the plain ones do."""

import random
from collections import defaultdict
from dataclasses import replace

import numpy as np
import pytest
import shapely
from pytest import approx

from probe_studio import Capsule, Scene, Vec2, World
from probe_studio.editing.document import Document
from probe_studio.editing.transforms import with_colliders, with_vertex
from probe_studio.physics import geometry
from probe_studio.physics.face_table import build_table, face_boxes, update_table
from probe_studio.physics.kernel_loader import interpreted_kernel
from probe_studio.physics.tree import LEAF_SIZE, sorted_tree
from probe_studio.physics.world import updated_world
from probe_studio.probes.catalogue import PROBES
from probe_studio.probes.probe import run_probe
from probe_studio.tracing.tracer import SilentTracer
from tests.support.building import line, solid
from tests.support.terrain import random_terrain


def test_drags_leave_every_world_that_is_kept_right():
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
            kept.append((document.scene, document.world))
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
    table = update_table(before := build_table((rock, hill)), moved)
    changed = np.flatnonzero((table.rows != before.rows).any(axis=1))
    assert (changed.tolist(), table.bounds[1].tolist()) == (rows, bounds)
    assert np.array_equal(table.rows, build_table(moved).rows)


def test_drawings_leave_every_world_that_is_kept_right():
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
            kept.append((document.scene, document.world))
        document.commit("Draw", document.scene) if rng.random() < 0.6 else document.clear_preview()
    for scene, world in kept:
        assert_alike(world, scene, rng)


def test_the_world_of_a_preview_outlasts_the_next_frame():
    document = Document(
        Scene([line("floor", *[(x, 0) for x in range(-9, 10)]), solid("rock", (20, 0), (22, 0), (21, 1))])
    )
    worlds = [document.world]
    for vertex, to in (((0, 9), (0, 1)), ((0, 9), (0, 2)), ((1, 2), (21, 4))):
        document.preview(with_vertex(document.committed, vertex, Vec2(*to)))
        worlds.append(document.world)
    assert [world.raycast((0, 5), (0, -1)).point.y for world in worlds] == [0, 1, 2, 0]
    assert [len(world.overlap((21, 3), 0)) for world in worlds] == [0, 0, 0, 1]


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


def test_colliders_that_are_added_and_removed_leave_the_world_right():
    rng = random.Random(1)
    hills = [line("hill", *[(x + 10 * part, rng.random()) for x in range(11)]) for part in range(900)]
    scene = Scene([*hills, solid("rock", (0, 5), (2, 5), (0, 7))])
    world = World(scene)
    for _ in range(40):
        colliders, place = list(scene.colliders), rng.choice((0, 2, 5, len(scene.colliders) - 1))
        points = [(rng.uniform(0, 60), rng.uniform(2, 12)) for _ in range(rng.choice((3, 4, 9, 20)))]
        drawn = [rng.choice((line, solid))("drawn", *points[:3]), line("drawn", *points)]
        colliders[place : place + rng.randrange(3)] = rng.sample(drawn, rng.randrange(3))
        scene = Scene(colliders)
        world = updated_world(world, scene)
        assert_alike(world, scene, rng)
        for at in points:
            hit = world.raycast(at, (0, -1))
            assert not hit or world.geometry.face_at(hit) == World(scene).geometry.face_at(hit)
