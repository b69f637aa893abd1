"""A whole game that was run in Godot 4.4.1, imported and played with the same input."""

import csv
import shutil
from pathlib import Path

import pytest
from pytest import approx

from probe_studio import World
from probe_studio.controllers.catalogue import CONTROLLERS
from probe_studio.controllers.controller import BodyState
from probe_studio.controllers.frame import FrameTracer
from probe_studio.importers.importing import import_level
from probe_studio.importers.level import Options
from probe_studio.probes.catalogue import PROBES
from probe_studio.scene.player import Input
from tests.support.games import LEVEL, PLAYER_SCRIPT, written_game
from tests.support.playing import hold, recorded, setup_of

GAME = Path(__file__).parents[1] / "vectors" / "godot4-game"
TO_THE_SOLES = (0, 15)


@pytest.mark.parametrize(
    ("log", "file", "added"),
    [
        ("as-saved", "level.tscn", ""),
        ("snap-5", "level.tscn", "floor_snap_length = 5.0\n"),
        ("snap-6", "player.gd", "\nfunc _ready():\n\tfloor_snap_length = 6\n"),
    ],
)
def test_the_imported_game_moves_as_it_did_in_godot(tmp_path, log, file, added):
    game = shutil.copytree(GAME, tmp_path / "game")
    (game / file).write_text((game / file).read_text() + added)
    scene, level = import_level(game / "level.tscn", Options())
    rows = list(csv.DictReader((game / f"{log}.csv").read_text().splitlines()))
    pressed = next(number for number, row in enumerate(rows) if float(row["vx"]))
    controller, world = CONTROLLERS[scene.controller], World(scene)
    state = BodyState(scene.units.world_from_game(level.start + TO_THE_SOLES))
    # In Godot's first frame get_gravity() is zero, so nothing moves.
    for number, row in enumerate(rows[1:], 1):
        tracer, capsule = FrameTracer(scene, world, PROBES[scene.probe]), scene.capsule.at(state.position)
        tracer.silent = True
        held = Input(float(number >= pressed), False)
        state = controller.function(tracer, capsule, state, held, 1 / 60, **controller.arguments_in(scene))
        origin = scene.units.game_from_world(state.position) - TO_THE_SOLES
        assert origin == approx((float(row["x"]), float(row["y"])), abs=0.1), row["frame"]
        assert state.grounded == (row["is_on_floor"] == "true"), row["frame"]


@pytest.mark.parametrize(("margin", "ends_at"), [(1, 0), (16, -92)])
def test_a_wide_one_way_margin_lifts_feet_that_fall_short_of_the_top(tmp_path, margin, ends_at):
    """The jump is 85 px high, so the soles stop 7 px inside the shelf. Godot 4.6.3 ends at these heights."""
    shelf = (
        '[node name="Shelf" type="CollisionPolygon2D" parent="Floor"]\n'
        "polygon = PackedVector2Array(-50, -92, 50, -92, 50, -76, -50, -76)\n"
        f"one_way_collision = true\none_way_collision_margin = {margin}\n"
    )
    script = PLAYER_SCRIPT.replace("-300.0", "-400.0")
    scene, _ = import_level(written_game(tmp_path, level_tscn=LEVEL + shelf, player_gd=script), Options())
    run = recorded(setup_of(scene), scene.capsule.position, hold(0, 10) + hold(0, 80, jump=True))
    assert scene.units.game_from_world(run.end).y == approx(ends_at, abs=0.1)
