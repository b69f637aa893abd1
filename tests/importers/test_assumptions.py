"""An import claims to have read only what the player's script leaves no doubt of."""

import pytest

from tests.support.scripted_games import (
    TEMPLATE,
    godot_game,
)

ACROSS = 'velocity.x = Input.get_axis("left", "right") * SPEED'
PULL = "\tif not is_on_floor():\n\t\tvelocity += get_gravity() * delta\n"
FALLING = {"gravity", "gravity_on_floor", "fall_multiplier"}


@pytest.mark.parametrize(
    ("old", "new", "assumed"),
    [
        ("", "", set()),
        (PULL, "\tif is_on_floor():\n\t\tpass\n\telse:\n\t\tvelocity.y += 900 * delta\n", set()),
        (PULL, "\tif !is_on_floor(): velocity.y += 900 * delta\n", set()),
        (PULL, "\tvelocity.y += 900 * delta\n", set()),
        (PULL, "\tif not $Ladder.is_colliding():\n\t\tvelocity.y += 900 * delta\n", FALLING | {"jump_speed"}),
        (PULL, "\tvelocity.y += pull() * delta\n", FALLING),
        (
            ACROSS,
            "velocity.x = move_toward(velocity.x, direction * SPEED, 600 * delta)",
            {"speed", "acceleration"},
        ),
        (ACROSS, "velocity.x += direction * 10", {"speed", "acceleration"}),
        (ACROSS, f"{ACROSS}\n\tvelocity.x *= grip", {"speed", "acceleration"}),
        (ACROSS, f"{ACROSS}\n\tfloor_snap_length = abs(velocity.x) * delta", {"floor_snap_length"}),
        (ACROSS, f"{ACROSS}\n\tif is_on_wall(): position.y -= 2", {"step_up", "floor_snap_length"}),
        (ACROSS, f"{ACROSS}\n\t# position.y -= 2\n\tif dead: position = spawn", set()),
        ('just_pressed("jump")', 'just_released("jump")', {"jump_speed"}),
    ],
)
def test_what_a_godot_script_leaves_in_doubt(tmp_path, old, new, assumed):
    assert old in TEMPLATE
    scene = godot_game(tmp_path, TEMPLATE.replace(old, new))
    assert set(scene.source["character"]["assumed"]) == assumed


def test_gravity_that_is_added_in_every_frame_is_read(tmp_path):
    scene = godot_game(tmp_path, TEMPLATE.replace(PULL, "\tvelocity.y += 900 * delta\n"))
    assert scene.controller_settings["godot4"]["gravity_on_floor"] is True
