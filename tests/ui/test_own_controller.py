from pytest import approx

from probe_studio import Scene, load_scene
from probe_studio.plugins.user_controller import template
from probe_studio.scene.units import Units
from probe_studio.tracing.steps import flatten
from tests.support.buggy_controllers import BUGS, FLOOR

LONG = 60_000
GLIDES = """def controller(world, capsule, state, input, dt, speed=3.0):
    return state._replace(position=state.position + (input.move * speed * dt, 0))
"""


def walk(user, frames):
    playback = user.bench.playback
    playback.play()
    playback.keyed_move = 1
    playback.advance(frames)
    playback.pause()
    return playback


def marks(user):
    table = user.panes.checks.content.table
    return [table.topLevelItem(row).text(0).split()[1] for row in range(table.topLevelItemCount())]


def test_a_new_controller_is_chosen_and_saving_it_reruns_both_sides(user, qtbot, tmp_path):
    with user.answering(lambda dialog: dialog.accept(), path := tmp_path / "mine.py"):
        user.choose("New controller")
    assert (user.control("Moves as").currentText(), user.scene.controller) == ("mine.py", "")
    playback = walk(user, 20)
    user.studio.choose_second_probe("ray")
    user.studio.choose_second_controller("mine.py")
    path.write_text("def (")
    qtbot.waitUntil(lambda: "line 1: SyntaxError" in user.notice, timeout=LONG)
    path.write_text(GLIDES)
    for run in (lambda: playback.timeline_run, lambda: playback.second_run):
        qtbot.waitUntil(
            lambda run=run: run().frames["position"][19:, 0].tolist() == approx([-1]), timeout=LONG
        )
    user.bench.files.open_lesson(0)
    assert not user.studio.controller.is_users


def test_a_pinned_run_remembers_the_controller_and_waits_for_it(user, new_user, qtbot, tmp_path):
    (path := tmp_path / "Mine.py").write_text(GLIDES)
    user.bench.user_controllers.load_as_named(f"{path}:speed=6")
    walk(user, 20)
    user.keys("Ctrl+Shift+K")
    user.document.save(saved := tmp_path / "a.json")
    scene = load_scene(saved)
    assert (scene.checks[0].controller, scene.controller_settings) == ("Mine.py", {"Mine.py": {"speed": 6}})
    assert scene.checks[0].expect["end"] == approx((0, 0))

    later = new_user()
    later.show(scene)
    later.keys("F7")
    assert (marks(later), later.studio.user_controller) == (["waiting"], None)
    with later.answering(path):
        later.push(later.panes.checks.content._load)
    qtbot.waitUntil(lambda: marks(later) == ["pass"], timeout=LONG)
    later.studio.choose_controller("swept")
    path.write_text(GLIDES.replace("speed * dt", "dt"))
    qtbot.waitUntil(lambda: marks(later) == ["FAIL"], timeout=LONG)


def test_the_cast_at_fault_is_lit_at_its_event_and_only_there(user, tmp_path):
    bug = BUGS["a centre ray at a ledge"]
    (path := tmp_path / "mine.py").write_text(bug.source)
    user.show(bug.scene)
    user.bench.user_controllers.load_as_named(str(path))
    playback = user.bench.playback
    playback.play()
    playback.advance(12)
    playback.pause()
    playback.step(-11)
    steps = [step for step, _ in flatten(user.studio.inspection(user.studio.probe).steps)]
    assert steps[user.studio.step].label == "feet"
    user.keys(".")
    assert user.studio.step is None


def test_a_loaded_script_runs_with_the_settings_of_the_scenes_body(user, tmp_path):
    (path := tmp_path / "mine.py").write_text(template("godot_script"))
    settings = {"godot4": {"floor_snap_length": 1.0}}
    user.show(Scene([FLOOR], units=Units(32), controller="godot4", controller_settings=settings))
    user.bench.user_controllers.load(path)
    assert walk(user, 2).timeline_run.run.setup.arguments["floor_snap_length"] == 1
