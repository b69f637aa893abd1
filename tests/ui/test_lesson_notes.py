"""The numbers in the lessons' notes, each worked out from the geometry and then found in the picture."""

from math import asin, cos, degrees, hypot, radians, sin, sqrt, tan

import pytest
from pytest import approx

from tests.support.seeing import seen
from tests.support.user import LESSONS

R = 0.5


def clearance(tilt, radius=R):
    """How far the soles of a sphere that rests on a slope are above the slope's point beneath them."""
    return radius / cos(radians(tilt)) - radius


def steady_within(tilt):
    return R * (0.5 + 0.35 * min(tilt / 60, 1))


def is_dead(tilt):
    """The contact is outside the steady zone, and nearHit, 1 cm nearer to the soles, is inside it."""
    across, up = R * sin(radians(tilt)), R * (1 - cos(radians(tilt))) - 0.01
    return 0 < across - steady_within(tilt) <= 0.01 * across / hypot(across, up)


DEAD_BAND = [round(hundredths / 100, 1) for hundredths in range(8000) if is_dead(hundredths / 100)]
DROP = 300 / 60 * tan(radians(30))
# The lift goes 108 px in 0.6 s, and the ferry 96 px in 0.8 s. Its lesson opens 12 frames after it sets off.
LIFT_DROP, FERRY_STEP = round(108 / 0.6 / 60, 9), 96 / 0.8 / 60
# For each lesson, before and after "Now try": words of the note, and words of labels on the canvas.
CLAIMS = {
    "method/ray-on-a-slope": (([], [f"sinks {clearance(45):.3f} m"]), ([f"{-0.75 + 1:.2f} m"], [])),
    "method/sphere-cast": (
        ([f"{0.67 - clearance(45):.2f} m"], [f"{0.67 - clearance(45):.3f} m down"]),
        (["0.67 m", f"{0.67 - clearance(45):.2f} m"], ["misses the ground", "reach 0.50 m"]),
    ),
    "method/blended-normal": (
        ([], [f"blended normal {degrees(asin(0.3 / R)):.1f}°"]),
        (
            [f"from {degrees(asin(0.3 / R)):.0f}° to {degrees(asin(0.44 / R)):.0f}°"],
            [f"{degrees(asin(0.44 / R)):.1f}°"],
        ),
    ),
    "method/near-and-far": (
        (
            ["body's side, finds the 45°", "contact, finds the 25°"],
            [("nearHit", "45.0°"), ("farHit", "25.0°")],
        ),
        (["nearHit finds the 25°", "farHit the 45°"], [("nearHit", "25.0°"), ("farHit", "45.0°")]),
    ),
    "method/the-angle-filter": (([], [("35.0°", "ground")]), (["70°", "60°"], [("70.0°", "60°", "wall")])),
    "method/the-85-degree-wall": ((["0.3 m"], ["85.0°", "misses the ground"]), (["0.3 m"], ["0.300 m down"])),
    "method/cast-all": (
        ([], ["SphereCastAll", "all one collider", "no second hit"]),
        ([], ["collider 1", "collider 2", ("hit 1", "85.0°"), ("hit 2", "0.0°")]),
    ),
    "method/smaller-radius": (
        (
            [f"{clearance(45, R / 2):.2f} m"],
            [f"sinks {clearance(45, R / 2):.3f} m", ("cast", "r = 0.250"), ("body", "r = 0.500")],
        ),
        (["98%"], ["85.0°", "misses the ground"]),
    ),
    "method/ray-down-the-wall": (
        ([], ["the sphere cast", ("ground", "15.0°")]),
        (
            ["15°", f"{0.91 + (1 - 0.605) * tan(radians(15)) - clearance(15):.0f} m below"],
            ["15.0°", "reach 0.50 m"],
        ),
    ),
    "method/simulated-contact": (
        ([], ["θ = 30.0°", ("sin", f"{R * sin(radians(30)):.3f}")]),
        (
            [f"{R * sin(radians(60)):.3f} m across", f"{R * cos(radians(60)):.2f} m down"],
            [("sin", "0.433"), ("cos", "0.250")],
        ),
    ),
    "method/the-whole-method": (
        (
            ["85°", "30°"],
            [
                ("1.", "the sphere cast"),
                ("2.", "nearHit", "farHit", "85"),
                ("3.", "80°", "wall"),
                ("4.", "ray down the wall", "θ = 30.0°"),
                ("5.", "simulated contact"),
            ],
        ),
        ([], [("lands where", "sphere cast")]),
    ),
    "defects/the-original-code": (
        (
            ["58°"],
            [
                f"{1000 * (R * sin(radians(58)) - steady_within(58)):.2f} mm outside",
                "wrongly",
                f"allows {steady_within(58):.3f} m",
                f"slope needs {R * sin(radians(58)):.3f} m",
            ],
        ),
        ([f"{DEAD_BAND[0]}° to {DEAD_BAND[-1]}°"], ["steady zone", "inside", "farHit reads 30.0°"]),
    ),
    "defects/crest": (
        (
            ["0.4 m off", f"{steady_within(0):.2f} m"],
            [f"{0.4 - steady_within(0):.2f}", "farHit lands", f"would allow {steady_within(55):.3f} m"],
        ),
        (["55°"], [("nearHit", "55.0°"), ("farHit", " 0.0°")]),
    ),
    "defects/hanging-on-a-wall": (
        ([], [("wall's distance, 0.010 m", "floor's, 0.446 m"), "hangs"]),
        (["0.45 m"], ["would rest"]),
    ),
    "defects/thin-post": (
        (["0.4 m down"], ["sinks 0.40", ("misses the tip", "'floor'"), "2.5 mm"]),
        ([], ["corner", f"{degrees(asin(0.3 / R)):.1f}°"]),
    ),
    "defects/wedge": ((["45°", "60°"], ["hold it up", ("60.0°", "wall")]), ([], ["second contact"])),
    "engines/downhill": (
        ([f"{DROP:.1f} px", "1 px"], ["floor_snap_length 1 px", f"{DROP - 0.005:.2f} px down"]),
        ([f"{DROP:.1f} px", "4 px"], ["floor_snap_length 4 px", ("floor", "30.0°")]),
    ),
    "engines/lip": ((["0.1 px"], [("lip of 0.10 px", "90.0°")]), (["0.5 px"], ["safe_margin 0.5 px"])),
    "engines/pit": (
        (["60°", "45°"], ["hold it up", ("60.0°", "floor_max_angle 45°")]),
        (["65°"], [("floor on", "60.0°")]),
    ),
    "engines/seam": (([], ["the side of 'tile 4'", "normal points back"]), ([], [])),
    "engines/clinging": (([], ["friction holds it up", "gravity", "pressed"]), ([], [])),
    "engines/lift": (
        (
            [f"drops {LIFT_DROP:g} px a frame", "reaches 1 px"],
            [f"'lift' moved {LIFT_DROP:.2f} px", "did not move", f"{LIFT_DROP:.2f} px down", "length 1 px"],
        ),
        (["snap of 4 px", f"{LIFT_DROP:g} px further"], ["length 4 px", "the body moved"]),
    ),
    "engines/ferry": (
        (
            [f"{FERRY_STEP:g} px a frame"],
            [f"'ferry' moved {FERRY_STEP:.2f} px", "did not move", f"left {12 * FERRY_STEP:.2f} px behind"],
        ),
        ([f"the same {FERRY_STEP:g} px"], [f"the body moved {FERRY_STEP:.2f} px", "where it was"]),
    ),
}


def try_it(user):
    user.push(user.bench.canvas_area.banner.suggestion)
    user.wait_for_the_run()


def test_every_note_says_what_the_geometry_and_the_picture_say(user):
    assert list(CLAIMS) == LESSONS
    missing = []
    for name, sides in CLAIMS.items():
        user.open_lesson(name)
        for tried, (phrases, labels) in enumerate(sides):
            if tried:
                try_it(user)
            note, picture = user.bench.canvas_area.banner.note.text(), seen(user)
            missing += [(name, tried, each) for each in phrases if each not in note]
            words = [(each,) if isinstance(each, str) else each for each in labels]
            missing += [
                (name, tried, each, list(picture.labels)) for each in words if not picture.label(*each)
            ]
    assert missing == []


@pytest.mark.parametrize(
    ("name", "distance"),
    [
        ("method/ray-on-a-slope", 0.25),
        ("method/sphere-cast", 0.67),
        ("method/the-85-degree-wall", 0.3),
        ("method/cast-all", 0.45),
        ("method/the-whole-method", 0.35),
        ("defects/hanging-on-a-wall", 0.4463),
    ],
)
def test_the_distance_after_now_try(user, name, distance):
    user.open_lesson(name)
    try_it(user)
    assert user.inspection.run.ground.distance == approx(distance, abs=0.011 if "defects" in name else 1e-5)


def test_the_whole_method_finds_the_drop_to_the_slope_that_the_wall_hides(user):
    user.open_lesson("method/the-whole-method")
    (x, y), ground = user.scene.capsule.position, user.inspection.run.ground
    assert ground.distance == approx(y - (1 - x) * tan(radians(30)) - clearance(30))
    assert ground.normal == approx((0.5, sqrt(3) / 2))


@pytest.mark.parametrize(
    ("name", "is_cured"),
    [
        ("engines/lip", lambda x, y: x > 0),
        ("engines/seam", lambda x, y: x - 0.4 > 3),
        ("engines/clinging", lambda x, y: y < 0.02),
        ("engines/lift", lambda x, y: y < -2.9 / 32),
        ("engines/ferry", lambda x, y: x == approx(12 * FERRY_STEP / 32)),
    ],
)
def test_now_try_shows_a_frame_in_which_the_cure_has_worked_and_back_shows_the_fault(user, name, is_cured):
    user.open_lesson(name)
    stuck = user.studio.scene.capsule.position
    try_it(user)
    assert (is_cured(*stuck), is_cured(*user.studio.scene.capsule.position)) == (False, True)
    user.push(user.bench.canvas_area.banner.back)
    user.wait_for_the_run()
    assert (user.studio.scene.capsule.position, user.studio.view.stage is not None) == (stuck, True)


def test_riding_the_lifts_layer_cures_it_too_as_its_note_says(user):
    user.open_lesson("engines/lift")
    user.tab("Body")
    user.fill("Platform floor layers", "3")
    user.wait_for_the_run()
    assert user.bench.playback.frames["grounded"].all()


def test_the_pits_sides_are_painted_as_what_godot_takes_them_for(user):
    user.open_lesson("engines/pit")
    side = sin(radians(60)), cos(radians(60))
    assert not any(each.can_stand_on(side) for each in user.scene.colliders)
    try_it(user)
    assert all(each.can_stand_on(side) for each in user.scene.colliders)
