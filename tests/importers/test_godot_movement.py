"""What is read of a player's speed, jump and gravity. Each expected number is worked out from its script."""

import pytest
from pytest import approx

from tests.importers.test_godot import BOX, ROOT, body, node, uses
from tests.support.levels import Imported

PULL = "\tif not is_on_floor():\n\t\tvelocity.y += gravity * delta\n"
JUMP = '\tif Input.is_action_just_pressed("jump") and is_on_floor():\n\t\tvelocity.y = JUMP\n'
WALK = "\tvelocity.x = direction * speed\n"
MOVE = "\tmove_and_slide()\n"
SCRIPT = (
    "extends CharacterBody2D\nconst JUMP = -300\n@export var speed = 100.0\nvar gravity = 900.0\n"
    f'func _physics_process(delta):\n\tvar direction = Input.get_axis("left", "right")\n'
    f"{PULL}{JUMP}{WALK}{MOVE}"
)
GRAVITY = '"physics/2d/default_gravity"'
PLAIN = {
    "speed": 100,
    "acceleration": 0,
    "jump_speed": 300,
    "gravity": 900,
    "fall_multiplier": 1,
    "gravity_on_floor": False,
}
ACROSS = dict.fromkeys(["speed", "acceleration"])
DOWN = dict.fromkeys(["gravity", "fall_multiplier"])
NOTHING = dict.fromkeys(PLAIN)


@pytest.fixture
def character(tmp_path):
    def character(script, saved="", nodes="", settings="", file="player.gd", **others):
        """The id of each other script is its name."""
        files = {f"{name}.gd": text for name, text in others.items()}
        header = "[gd_scene format=3]\n" + "".join(uses(f"res://{name}.gd", name) for name in others)
        own = body("Player", "CharacterBody2D", lines=f'script = ExtResource("s")\n{saved}')
        level = header + uses(f"res://{file}", "s") + BOX + ROOT + own + nodes
        for name, text in {"project.godot": settings, file: script, "level.tscn": level, **files}.items():
            (tmp_path / name).write_text(text)
        return Imported(tmp_path / "level.tscn").level.character

    return character


def read(character):
    """None stands for a setting that is assumed."""
    usual = {"acceleration": 0, "fall_multiplier": 1, "gravity_on_floor": False}
    values = usual | {name: fact.value for name, fact in character.settings.items()}
    return {name: None if name in character.assumed else values[name] for name in PLAIN}


def child(name, script, parent="Player", lines=""):
    return node(name, "Node", parent, f'script = ExtResource("{script}")\n{lines}')


@pytest.mark.parametrize(
    ("old", "new", "more", "differences"),
    [
        ("", "", "", {}),
        ("velocity.y += gravity * delta", "pull(gravity * delta)",
         "func pull(gravity): velocity.y += gravity", {}),
        ("gravity * delta", "20", "", {"gravity": 1200}),
        ("velocity.y += gravity", "velocity += get_gravity() * 1.5", "", {"gravity": 1470}),
        ("gravity * delta", "pull() * delta", "func pull(): return 1200 if velocity.y < 0 else 2400",
         {"gravity": 1200, "fall_multiplier": 2}),
        (PULL, "\tvelocity.y += gravity * delta\n", "", {"gravity_on_floor": True}),
        (PULL + JUMP, JUMP + "\tvelocity.y = minf(200, velocity.y + gravity * delta)\n", "",
         {"gravity_on_floor": True}),
        (PULL, PULL + "\telse: velocity.y = 5\n", "", {"gravity_on_floor": None}),
        ("gravity * delta", "gravity * delta * (0.5 if abs(velocity.y) < 50 else 1.0)", "", DOWN),
        (JUMP, JUMP + '\tif Input.is_action_just_released("jump"): velocity.y = JUMP / 3\n', "", {}),
        ("= JUMP\n", "= JUMP - abs(velocity.x)\n", "", {"jump_speed": None}),
        (JUMP, "\tif wanted > 0 and is_on_floor(): velocity.y = JUMP\n\twanted -= 1\n",
         'var wanted = 0\nfunc _input(event):\n\tif event.is_action_pressed("ui_accept"): wanted = 3', {}),
        ("direction * speed", "move_toward(velocity.x, direction * speed, 600 * delta)", "",
         {"acceleration": 600}),
        ("direction * speed", "move_toward(velocity.x, direction * speed, 10 if direction else 30)", "",
         {"acceleration": None}),
        ("direction * speed", "lerp(velocity.x, direction * speed, 0.2)", "", {"acceleration": None}),
        (WALK, "\tvelocity.x = (velocity.x + direction * 10) * 0.8\n", "",
         {"speed": 40, "acceleration": None}),
        (WALK, "\tvelocity.x += direction\n", "", ACROSS),
        (WALK, WALK + '\tif Input.is_action_pressed("run"): velocity.x *= 2\n', "", {}),
        (WALK, WALK + "\tif not is_on_floor(): velocity.x *= 2\n", "", ACROSS),
        (WALK, WALK + "\tif $Mud.is_colliding(): velocity.x /= 2\n", "", ACROSS),
        ("", "", "func _on_boots_taken(): speed = 150", ACROSS),
        ("", "", 'func boost(): create_tween().tween_property(self, "speed", 5, 1)', ACROSS),
        ("", "", "func _ready(): speed = 7 / 2", {"speed": 3}),
        ("", "", 'func _ready(): self["speed"] = 50', {"speed": 50}),
        ("", "", 'func _ready(): set_deferred("speed", 50)', ACROSS),
        ("* speed", "* stats.run", "var stats = {run = 1}\nfunc _ready(): Saves.fill(stats)", ACROSS),
        (MOVE, MOVE + "\tposition.x += direction\n", "", ACROSS),
        (MOVE, MOVE + "\tmove_and_collide(Vector2(direction, 0))\n", "", ACROSS),
        (MOVE, MOVE + "\tposition.x = clamp(position.x, -999, 999)\n", "", {}),
        (MOVE, MOVE + "\tposition = position.round()\n", "", {}),
        (MOVE, MOVE + "\tif $Lip.is_colliding(): position.y -= 2\n", "", {}),
        ("", "", "func _ready(): Engine.physics_ticks_per_second = 120", {}),
        ("gravity * delta", "15", "func _ready(): Engine.physics_ticks_per_second = 120", DOWN),
        ("900.0", f"ProjectSettings.get_setting({GRAVITY})",
         f"func lighten(): ProjectSettings.set_setting({GRAVITY}, 400)", DOWN),
        ("velocity.y += gravity", "velocity += get_gravity()",
         "func _ready(): PhysicsServer2D.area_set_param(space, PhysicsServer2D.AREA_PARAM_GRAVITY, 9)",
         DOWN),
        (WALK, WALK + "\tif dead: velocity = Vector2.ZERO\n", "var dead = false\nfunc die(): dead = true",
         {}),
        (MOVE, MOVE + "\tfor i in get_slide_collision_count():\n"
         "\t\tif get_slide_collision(i).get_collider() as Enemy: velocity.y = JUMP\n", "", {}),
        ("* speed", "* speed * (2 if held > 90 else 1)\n\theld = held + 1 if direction else 0",
         "var held = 0", ACROSS),
        ("is_on_floor()", "touching", "var touching = false\nfunc _on_feet_entered(_b): touching = true",
         NOTHING),
        (PULL + JUMP, "\tvelocity.y += 15\n" + JUMP.replace("= JUMP", "+= JUMP"), "",
         {"gravity_on_floor": True}),
        (PULL + JUMP, PULL.replace("gravity", "(500 if up else gravity)")
         + JUMP.replace("is_on_floor()", "$Ray.is_colliding()") + "\t\tup = true\n", "var up = false",
         DOWN | {"jump_speed": None}),
        (JUMP, "", "func _input(e):\n\tif e is InputEventKey and e.pressed and e.keycode == KEY_W:\n"
         "\t\tvelocity.y = JUMP", {}),
        ("* speed", "* (speed if gait == Gait.WALK and not held else 5)",
         "enum Gait {WALK, CREEP}\n@export var gait: Gait\nvar held: Node2D", {}),
        ("* speed", "* (speed if awake else 0)", "var awake = false\nfunc wake(): awake = true", NOTHING),
        (MOVE, MOVE + MOVE, "", NOTHING),
        (MOVE, "\tmove_and_collide(velocity * delta)\n", "", NOTHING),
        ("", "", "func broken(:\n", NOTHING),
        ("900.0", "9 00.0", "", NOTHING),
        ("100.0", "9 ** 9 ** 9 / 0", "", ACROSS),
        ("extends CharacterBody2D", "extends Missing", "", NOTHING),
    ],
)  # fmt: skip
def test_only_what_a_script_leaves_no_doubt_of_is_read(character, old, new, more, differences):
    assert old in SCRIPT
    assert read(character(SCRIPT.replace(old, new) + more)) == approx(PLAIN | differences)


def test_a_source_names_what_the_value_is_made_of(character):
    script = SCRIPT.replace("direction * speed", "move_toward(velocity.x, direction * speed, 7)")
    found = character(script.replace("var gravity = 900.0", "@onready var gravity = speed * 3"), "speed = 90")
    assert found.settings["speed"] == (90, "speed in level.tscn")
    assert found.settings["gravity"] == (270, "speed in level.tscn")


def test_another_script_that_sets_a_variable_leaves_it_in_doubt(character):
    found = character(SCRIPT, pool="func _on_body_entered(body):\n\tbody.gravity = 100\n\tbullet.speed = 1")
    assert read(found) == PLAIN | DOWN
    assert found.settings["gravity"].value == 900


def test_a_gravity_that_the_project_has_below_zero_is_not_taken_for_the_default(character):
    script = SCRIPT.replace("900.0", f"abs(ProjectSettings.get_setting({GRAVITY}))")
    assert read(character(script, settings="[physics]\n2d/default_gravity=-400")) == approx(
        PLAIN | {"gravity": 400}
    )


@pytest.mark.parametrize(
    "line",
    [
        "$Player.set_pace(50)",
        "$Player.pace = 50",
        '$Player.set("speed", 50)',
        'tween.tween_property($Player, "speed", 5, 1)',
    ],
)
def test_another_script_that_sets_it_by_a_method_or_a_property_leaves_it_in_doubt(character, line):
    script = SCRIPT + "var pace = 0:\n\tset(to): speed = to\n"
    script += "func set_pace(to): speed = to\nfunc _ready(): set_pace(100)"
    assert read(character(script)) == PLAIN
    assert read(character(script, level_script=f"func _ready(): {line}")) == PLAIN | ACROSS


@pytest.mark.parametrize(("method", "differences"), [("_on_body_entered", {}), ("_ready", ACROSS)])
def test_a_flag_is_as_it_starts_unless_a_level_may_set_it_up(character, method, differences):
    script = SCRIPT.replace("* speed", "* (50 if wet else speed)") + "var wet = false"
    assert read(character(script, lake=f"func {method}(): $Player.wet = true")) == PLAIN | differences


@pytest.mark.parametrize(("more", "speed"), [("", 200), ("func slow(): scale = 1", None)])
def test_an_autoload_is_read_and_its_pause_is_passed_over(character, more, speed):
    script = SCRIPT.replace("\tvar direction", "\tif Rules.paused: return\n\tvar direction")
    found = character(
        script.replace("* speed", "* speed * Rules.scale"),
        settings='[autoload]\nRules="*res://rules.gd"',
        rules=f"extends Node\nvar paused = false\nvar scale = 2\nfunc pause(): paused = true\n{more}",
    )
    assert (read(found)["speed"], read(found)["gravity"]) == (speed, 900)


def test_a_timer_that_ends_a_jumps_low_gravity_is_followed(character):
    script = SCRIPT.replace("= JUMP\n", "= JUMP\n\t\tlight = true\n\t\t$Hold.start()\n")
    script = script.replace("gravity * delta", "gravity * delta / (2 if light else 1)")
    nodes = node("Hold", "Timer", "Player", "wait_time = 0.1\none_shot = true")
    nodes += '[connection signal="timeout" from="Player/Hold" to="Player" method="weigh"]\n'
    assert (
        read(character(script + "var light = false\nfunc weigh(): light = false", nodes=nodes))
        == PLAIN | DOWN
    )


@pytest.mark.parametrize(
    "later",
    [
        "get_tree().create_timer(0.1).timeout.connect(weigh)",
        "create_tween().tween_callback(func(): light = false).set_delay(0.1)",
        "wait()",
    ],
)
def test_what_a_jump_leaves_for_later_is_in_doubt(character, later):
    script = SCRIPT.replace("= JUMP\n", f"= JUMP\n\t\tlight = true\n\t\t{later}\n")
    script = script.replace("gravity * delta", "gravity * delta / (2 if light else 1)")
    script += (
        "var light = false\nfunc weigh(): light = false\nfunc wait():\n\tawait $Look.finished\n\tweigh()"
    )
    assert read(character(script)) == PLAIN | DOWN


def test_a_state_machine_is_followed(character):
    machine = """extends Node
@export var state: State
var states := {}
func _ready():
	await owner.ready
	for each in get_children():
		if each is State:
			states[each.name.to_lower()] = each
			each.body = get_parent()
			each.finished.connect(change)
func _physics_process(delta):
	state.step(delta)
func change(to):
	state = states.get(to)
	state.enter()
"""
    walk = "\tbody.velocity.x = Input.get_axis('left', 'right') * body.PACE\n\tbody.move_and_slide()\n"
    found = character(
        "extends CharacterBody2D\nconst PACE = 80",
        nodes=child("Machine", "machine", lines='state = NodePath("Walk")')
        + child("Walk", "walk", "Player/Machine")
        + child("Air", "air", "Player/Machine", "pull = 700.0"),
        machine=machine,
        state="class_name State extends Node\nsignal finished\nvar body\nfunc enter(): pass",
        walk=f"extends State\nfunc step(_delta):\n{walk}"
        "\tif Input.is_action_pressed('jump'): body.velocity.y = -250\n"
        "\tif body.velocity.y or not body.is_on_floor(): finished.emit('air')",
        air=f"extends State\n@export var pull = 1.0\nfunc step(delta):\n"
        f"\tbody.velocity.y += pull * delta\n{walk}"
        "\tif body.is_on_floor(): finished.emit('walk')",
    )
    assert read(found) == PLAIN | {"speed": 80, "jump_speed": 250, "gravity": 700}


def test_a_jump_in_a_state_that_nothing_enters_is_only_a_guess(character):
    leap = "extends Node\n@export var up := 275.0\nfunc enter(): get_parent().velocity.y = -up"
    found = character(SCRIPT.replace(JUMP, ""), nodes=child("Leap", "leap"), leap=leap)
    assert (read(found), found.settings["jump_speed"].value) == (PLAIN | {"jump_speed": None}, 275)


def test_a_call_that_cannot_be_followed_and_is_given_the_body_leaves_all_in_doubt(character):
    script = SCRIPT.replace(MOVE, f"\tfind_child('Wind').blow(self)\n{MOVE}")
    assert read(character(script, wind="func blow(body): body.velocity *= 2")) == NOTHING


def test_scripts_that_cannot_be_followed_give_a_guess_by_name(character):
    found = character("const MOVE_SPEED = 90\nvar jump_force = 250\nvar dash_speed = 1")
    assert (read(found), found.settings["speed"].value, found.settings["jump_speed"].value) == (
        NOTHING,
        90,
        250,
    )


def test_csharp_is_read_too_with_every_part_of_its_class(character, tmp_path):
    (tmp_path / "Player.Walk.cs").write_text("partial class Player { float Pace() => RunPace; }")
    script = """using Godot;
    public partial class Player : CharacterBody2D {
        [Export] public float RunPace { get; set; } = 120.0f;
        public const float JumpVelocity = -350f; // Up.
        public override void _Ready() { FloorSnapLength = 4; }
        public override void _PhysicsProcess(double delta) {
            Vector2 velocity = Velocity;
            if (!IsOnFloor()) { velocity += GetGravity() * 2 * (float)delta; }
            if (Input.IsActionJustPressed("jump")) velocity.Y = JumpVelocity;
            Vector2 direction = Input.GetVector("a", "b", "c", "d");
            velocity.X = direction != Vector2.Zero ? direction.X * Pace() : 0;
            Velocity = velocity;
            MoveAndSlide();
        }
    }"""
    found = character(script, "RunPace = 170.0", file="Player.cs")
    assert read(found) == PLAIN | {"speed": 170, "jump_speed": 350, "gravity": 1960}
    assert found.settings["floor_snap_length"].value == 4
