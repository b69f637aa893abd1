"""The round values to try for each setting, and the line that sets one in the user's own engine."""

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import reduce
from operator import or_
from typing import NamedTuple

from probe_studio.audit.assumptions import assumed_in
from probe_studio.audit.fixes.changes import Change, Target
from probe_studio.audit.fixes.game import game_of
from probe_studio.controllers.step import Setup
from probe_studio.probes.game_probe import GameProbe
from probe_studio.probes.godot4.settings import BODY_SETTINGS
from probe_studio.tracing.parameters import Parameter

_ROUND = [float(f"{lead}e{power}") for power in range(-4, 7) for lead in (1, 1.5, 2, 3, 4, 5, 6, 8)]
_ANGLES = range(5, 81, 5)  # Degrees. To call anything steeper a floor is no cure.
_FURTHEST = 32  # Times the present value, or that many times less.
_FURTHEST_IN_A_GAME = 8
_MOST_TIMES = 3  # Of a count. Far more slides or rays hide a fault in one run, and not in the next.
_SHORTEST, _LONGEST = 1e-3, 0.6  # Of the body's height. A longer reach would hold a body that should fall.
_THICKEST = 0.05  # Of its height too. On a thicker skin, the body is seen to float.
# These settings define a character. A fault that a small change to one clears has gone by luck.
_PACE = (
    "stops_at_walls",
    "frame_rate",
    "speed",
    "gravity",
    "acceleration",
    "gravity_on_floor",
    "fall_multiplier",
    "jump_speed",
    "jump_height",
    "walk_speed",
    "walk_acceleration",
    "air_acceleration",
)


class Sweep(NamedTuple):
    """Changes of one sort, smallest first."""

    name: str
    changes: list[Change]
    # The rest are for a setting that has values between its round ones.
    change_to: Callable[[float], Change] | None = None
    now: float = 0.0
    scale: float = 1.0  # A value times this is in the scene's units.
    least: float | None = None  # A cause shows that no value nearer than this will do.

    def short_of(self, change: Change, share: float, of_value: float = math.inf) -> Change | None:
        """The change less a share of it, or of its value if that is less. Nothing rounds 0 or a count."""
        if not (self.change_to and change.value):
            return None
        step = change.value - self.now
        short = min(share * abs(step), of_value * abs(change.value))
        return self.change_to(change.value - math.copysign(short, step))

    def starting_at(self, least: float) -> "Sweep":
        side = least - self.now
        changes = [each for each in self.changes if side and ((each.value or 0.0) - least) * side >= 0]
        return self._replace(changes=changes, least=least)

    def finer_before(self, place: int) -> list[Change]:
        """The values of one more digit that lie between this change and the one before, nearest first."""
        if not self.change_to:
            return []
        first = self.now if self.least is None else self.least
        near = (self.changes[place - 1].value or 0.0 if place else first) * self.scale
        far = (self.changes[place].value or 0.0) * self.scale
        if near == far:
            return []
        digit = math.ceil(math.log10(abs(far - near)) - 1e-9) - 1
        digit = min(digit, math.floor(math.log10(abs(far or near))) - 1)
        low, high = sorted(round(each / 10**digit, 6) for each in (near, far))
        values = [float(f"{each}e{digit}") for each in range(math.floor(low) + 1, math.ceil(high))]
        return [self.change_to(each / self.scale) for each in values[:: 1 if far > near else -1]]


def setting_sweeps(setup: Setup, *, walking: bool) -> Iterator[Sweep]:
    if walking and (game := game_of(setup)):
        for each in setup.controller.parameters:
            if game.edit_for(setup, each.name, now := setup.arguments[each.name]):
                yield from _sweeps(setup, "controller", each, now)
        return
    scene, controller, probe = setup.scene, setup.controller, setup.probe
    owners: list[tuple[Target, Sequence[Parameter], dict[str, float]]] = []
    if walking:
        # Of a user's settings, only a trial can tell which are the character's pace.
        left_alone = ("frame_rate",) if controller.is_users else _PACE
        tunable = [each for each in controller.parameters if each.name not in left_alone]
        owners.append(("controller", tunable, controller.settings_in(scene)))
    # A ported script has the settings of Godot's own test as its own.
    is_shared = probe.shares_settings and controller.uses_move_and_slide
    if not (walking and (controller.builtin_probe or is_shared)) and not isinstance(probe, GameProbe):
        owners.append(("probe", probe.parameters, probe.settings_in(scene)))
    # A script would overwrite a setting of the body that it sets itself, and a stand-in is not in the game.
    assumed = assumed_in(scene, probe, controller if walking else None)
    for part, parameters, settings in owners:
        for parameter in () if part == "probe" and "ground_check" in assumed else parameters:
            if not (_is_node_property(parameter) and parameter.name in assumed):
                yield from _sweeps(setup, part, parameter, settings[parameter.name])


def _sweeps(setup: Setup, part: Target, declared: Parameter, now: float) -> Iterator[Sweep]:
    """One goes up from the present value, and one down."""
    if declared.for_platforms and not setup.world.geometry.platforms:
        return
    if declared.kind == "flag":
        yield Sweep(declared.name, [_change(setup, part, declared, not now)])
        return
    if declared.is_mask and setup.world.geometry.platforms:
        # A mask is no amount, and may only gain the platforms' layers.
        masks = {int(now) | each.motion.collision_layer for each in setup.scene.colliders if each.motion}
        masks.add(reduce(or_, masks))
        if wider := sorted(masks - {now}):
            yield Sweep(declared.name, [_change(setup, part, declared, each) for each in wider])
        return
    parameter = declared.in_metres(setup.scene.units)
    values = [each for each in _round_values(setup, parameter, now) if not parameter.problem_with(each)]
    if parameter.name == "safe_margin":  # Under Godot's default, rounding decides which runs catch.
        values = [each for each in values if each >= parameter.default]

    def change_to(value: float) -> Change:
        return _change(setup, part, declared, parameter.usable(value))

    between, scale = None if parameter.kind == "count" else change_to, parameter.scale(setup.scene.units)
    others = [each for each in values if not math.isclose(each, now)]
    for some in ([each for each in others if each > now], [each for each in others[::-1] if each < now]):
        if some:
            yield Sweep(parameter.name, list(map(change_to, some)), between, now, scale)


def sweep_of(setup: Setup, name: str, values: Iterable[float]) -> Sweep:
    """Just these values of a controller's setting, with none between them."""
    parameter = next(each for each in setup.controller.parameters if each.name == name)
    usable = (parameter.usable(each) for each in values if not parameter.problem_with(each))
    return Sweep(
        name, [_change(setup, "controller", parameter, each) for each in usable], now=setup.arguments[name]
    )


def _round_values(setup: Setup, parameter: Parameter, now: float) -> list[float]:
    """The values are round in the scene's units, and come in metres, from the least to the greatest."""
    if parameter.kind == "angle":
        return [float(each) for each in _ANGLES]
    size, scale = abs(now) or abs(parameter.default) or 1.0, parameter.scale(setup.scene.units)
    least, most = size / _FURTHEST, size * _FURTHEST
    if parameter.kind in ("count", "undeclared") and parameter.name != "max_slides" and game_of(setup):
        # A script's number may well be a length in pixels.
        longest = _LONGEST * setup.scene.capsule.height * setup.scene.units.pixels_per_metre
        most = max(size * _FURTHEST_IN_A_GAME, min(most, longest))
    elif parameter.kind == "count":
        most = size * _MOST_TIMES
    if parameter.kind == "length":
        height = setup.scene.capsule.height
        longest = _THICKEST if "margin" in parameter.name or "skin" in parameter.name else _LONGEST
        least, most = least if now else _SHORTEST * height, max(longest * height, 2 * abs(now))
    # Past one pixel, a whole number of them reads best.
    shown = [each for each in _ROUND if each != 1.5 or scale == 1]
    sizes = [0.0, *(each / scale for each in shown if least <= each / scale <= most)]
    return sorted(-each + 0.0 for each in sizes) if now < 0 else sizes


def _change(setup: Setup, part: Target, parameter: Parameter, value: float) -> Change:
    name, units = parameter.name, setup.scene.units
    symbol = parameter.symbol(units)
    whose = "the probe's " * (part == "probe" and not setup.probe.shares_settings)
    amount = f"{value * parameter.scale(units):g}{' ' * (symbol != '°')}{symbol}".strip()
    text = f"Turn {whose}{name} {'on' if value else 'off'}"
    if parameter.kind != "flag":
        text = f"Set {whose}{name} to {amount}"
    if (game := game_of(setup)) and (edit := game.edit_for(setup, name, value)):
        return Change(part, edit.title or text, edit.text, name, value, how=edit.how, edit=edit)
    return Change(part, text, _line(setup, part, parameter, value), name, value)


def _is_node_property(parameter: Parameter) -> bool:
    return parameter._replace(is_inherited=False) in BODY_SETTINGS


def _line(setup: Setup, part: Target, parameter: Parameter, value: float) -> str:
    owner, name = setup.controller if part == "controller" else setup.probe, parameter.name
    # A file that calls move_and_slide has the node's settings too, and those are set in the game.
    is_node_property = any(each.name == name and _is_node_property(each) for each in owner.parameters)
    is_argument = owner.is_users and not is_node_property
    scale = 1.0 if is_argument else parameter.scale(setup.scene.units)  # A function is given metres.
    number = repr(value if parameter.kind in ("flag", "count") else float(f"{value * scale:.10g}"))
    if is_argument:
        return f"{name}={number}"
    if part == "controller" and setup.controller.is_rigid_body and name == "friction":
        # Box2D takes the geometric mean of two frictions, so only 0 can be had from one side.
        return f"Physics Material 2D of the body{' and of the ground' * bool(value)} > Friction: {value:g}"
    if part == "controller" and setup.controller.is_rigid_body and name == "rides_platforms":
        return f"{'Add' if value else 'Do not add'} the platform's velocity to the one that the script sets"
    number = f"deg_to_rad({value:g})" if is_node_property and parameter.kind == "angle" else number.lower()
    return f"{name} = {number}" + "  # In your game's GDScript." * owner.is_users
