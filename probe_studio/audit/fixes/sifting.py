"""Narrowing a real game's many settings to the few that are worth a search."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace

from probe_studio.audit.findings import Finding
from probe_studio.audit.fixes.game import TunableGame
from probe_studio.audit.fixes.settings import Sweep, sweep_of
from probe_studio.common.errors import UserError
from probe_studio.controllers.step import Setup

_GROUP = 8  # So many settings are changed in one run.
_LIP_TIMES = 0.5, 1.0, 2.0  # A value may move one face of a block, or both.
_LEEWAY = 1.1


def with_effect(
    setup: Setup, sweeps: Sequence[Sweep], differs: Callable[[Sequence[Setup]], Sequence[bool]]
) -> list[Sweep]:
    """Most are of sound, looks or combat, so they are changed in groups. A group that tells is halved."""
    # The two sweeps of one setting are neighbours, so they fall into different groups.
    sides = sweeps[::2], sweeps[1::2]
    groups = [side[at : at + _GROUP] for side in sides for at in range(0, len(side), _GROUP)]
    kept = list[Sweep]()
    while groups:
        told = differs([_at_extremes(setup, each) for each in groups])
        telling = [each for each, tells in zip(groups, told, strict=True) if tells]
        kept += [sweep for each in telling if len(each) <= 2 for sweep in each]
        groups = [each[half::2] for each in telling if len(each) > 2 for half in (0, 1)]
    return [each for each in sweeps if each in kept]


def _at_extremes(setup: Setup, sweeps: Sequence[Sweep]) -> Setup:
    """A value of 0 is avoided, since a script may divide by it or loop for ever."""
    values = {
        sweep.name: next((each.value for each in sweep.changes[::-1] if each.value), sweep.changes[0].value)
        for sweep in sweeps
    }
    return replace(setup, scene=setup.controller.with_settings(setup.scene, values))


def builders_among(setup: Setup, game: TunableGame, sweeps: Sequence[Sweep]) -> list[str]:
    """The settings from which a script builds ground."""

    def differs(setups: Sequence[Setup]) -> list[bool]:
        return [_shift(game, each) > 0 for each in setups]

    suspects = with_effect(setup, sweeps, differs)
    return list(dict.fromkeys(each.name for each in suspects if _shift(game, _at_extremes(setup, [each]))))


def levelling_sweeps(
    setup: Setup, game: TunableGame, names: Sequence[str], findings: Sequence[Finding]
) -> Iterator[Sweep]:
    """Such a setting may only level a lip. Any greater change makes another level, or takes ground away."""
    lips = [each.cause.lip.height for each in findings if each.cause and each.cause.lip]
    heights = sorted({round(each * setup.scene.units.pixels_per_metre, 2) for each in lips} - {0.0})[-2:]
    steps = sorted({height * times for height in heights for times in _LIP_TIMES})
    for name in names if steps else ():
        sweep = sweep_of(
            setup, name, (setup.arguments[name] + side * each for each in steps for side in (-1, 1))
        )
        if near := [
            each for each in sweep.changes if _shift(game, each.made_in(setup)) <= _LEEWAY * max(lips)
        ]:
            yield from (sweep._replace(changes=[each]) for each in near)


def _shift(game: TunableGame, setup: Setup) -> float:
    with suppress(UserError):
        return game.ground_shift(setup)
    return float("inf")
