"""Choosing the y axis and the anchor that put a log on its level."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from probe_studio.controllers.step import Setup
from probe_studio.runs.frames import Frames
from probe_studio.runs.logs.platforms import are_on_movers
from probe_studio.runs.logs.reading import LogFormat, anchors_of, sample_frames
from probe_studio.runs.logs.table import Table
from probe_studio.runs.measure import measure

_MEASURED = 40  # Frames, of those on the ground and of those in the air.
_NEAR = 0.25  # Radii.
_BETTER = 0.1  # Of the cost.
_CLOSE_FIT = 0.3  # A cost.
_USUAL_SCALES = (1, 8, 16, 32, 48, 50, 64, 100, 128)
_LEAST_SPAN = 8  # Radii. Any path fits on a floor at y = 0 once it is shrunk to a speck.
_ANCHOR_WORDS = {"origin": "the imported character's origin", "soles": "the soles", "centre": "the centre"}


class _Fit(NamedTuple):
    reading: LogFormat
    frames: Frames
    off: float  # The share of the grounded frames that are not on the ground.
    cost: float  # 0 if they all lie exactly on it, and no frame in the air is inside or beneath the level.


def best_fit(
    table: Table, reading: LogFormat, setup: Setup, *, axis: bool = True, anchor: bool = True
) -> tuple[LogFormat, str]:
    """`reading` stays unless another y axis or anchor is plainly better. The text names a rival."""
    fits = _fits(table, _choices(reading, setup, axis=axis, anchor=anchor), setup)
    best = _best(fits)
    near = _NEAR * setup.scene.capsule.radius
    for other in fits:
        shared = other.reading.units == reading.units or other.reading.anchor == reading.anchor
        elsewhere = np.abs(other.frames["position"] - best.frames["position"]).max(initial=0) > near
        as_good = other.off < 0.5 and other.cost <= best.cost + _BETTER / 2 and best.frames["grounded"].any()
        if as_good and elsewhere and (shared or best is not fits[0]):
            return best.reading, f"it fits the level just as well if {axis_and_anchor_text(other.reading)}"
    return best.reading, ""


def misfit(table: Table, reading: LogFormat, setup: Setup) -> str:
    """A hint if the log does not lie on the level. It blames the units only if others fit better."""
    [now] = _fits(table, [reading], setup)
    if now.off <= 0.5:
        return ""
    share = f"{now.off:.0%} of the grounded frames are not on the ground"
    for scale in (reading.units.pixels_per_metre, setup.scene.units.pixels_per_metre, *_USUAL_SCALES):
        scaled = reading._replace(units=replace(reading.units, pixels_per_metre=scale))
        fit = min(_fits(table, _choices(scaled, setup), setup), key=lambda fit: fit.cost)
        spans = np.ptp(fit.frames["position"], axis=0).max() >= _LEAST_SPAN * setup.scene.capsule.radius
        if fit.cost < _CLOSE_FIT and (spans or scaled == reading):
            better = f"at {scale:g} pixels per metre, if {axis_and_anchor_text(fit.reading)}"
            return f"{share}; check the units: it fits {better}"
    if (
        any(each.may_move or each.motion for each in setup.scene.colliders)
        and "platform" not in reading.columns
    ):
        return f"{share} as it was saved: they may be rides on a body that moves, which are not judged"
    return f"{share}: the flag is wrong, or this is not the game's level, scale or body"


def axis_and_anchor_text(reading: LogFormat, *, axis: bool = True, anchor: bool = True) -> str:
    parts = [f"y points {'down' if reading.units.y_down else 'up'}"] * axis
    return " and ".join(parts + [f"the position is {_ANCHOR_WORDS[reading.anchor]}"] * anchor)


def _choices(reading: LogFormat, setup: Setup, *, axis: bool = True, anchor: bool = True) -> list[LogFormat]:
    """`reading` is the first."""
    axes = [reading.units, *[replace(reading.units, y_down=not reading.units.y_down)] * axis]
    anchors = dict.fromkeys([reading.anchor, *(anchors_of(setup.scene) if anchor else ())])
    return [reading._replace(units=units, anchor=name) for units in axes for name in anchors]


def _best(fits: Sequence[_Fit]) -> _Fit:
    best = fits[0]
    for fit in fits:
        if fit.off < 0.5 and fit.cost < best.cost - _BETTER and fit.frames["grounded"].any():
            best = fit
    return best


def _fits(table: Table, readings: Sequence[LogFormat], setup: Setup) -> list[_Fit]:
    """The readings differ only in their y axis and anchor."""
    first, anchors = readings[0], anchors_of(setup.scene)
    sample = sample_frames(table, first, setup.scene)
    sample = sample[~are_on_movers(sample, setup.scene)]
    kinds = (sample[sample["grounded"]], sample[~sample["grounded"]])
    sample = np.concatenate([each[:: len(each) // _MEASURED + 1] for each in kinds])
    near, fits = _NEAR * setup.scene.capsule.radius, []
    for reading in readings:
        frames, flip = sample.copy(), 1 if reading.units.y_down == first.units.y_down else -1
        frames["position"] = (frames["position"] + anchors[first.anchor]) * (1, flip) - anchors[
            reading.anchor
        ]
        measure(setup, frames)
        grounded, sunk = frames["grounded"], frames["depth"] > near
        errors = np.fmin((np.maximum(np.abs(frames["gap"]), frames["depth"]) - frames["rounding"]) / near, 1)
        errors = errors[grounded].clip(0)
        astray = (sunk + 0.5 * np.isnan(frames["gap"]))[~grounded].clip(max=1)
        cost = errors.sum() / max(len(errors), 1) + astray.sum() / max(len(astray), 1) / 2
        fits.append(_Fit(reading, frames, np.count_nonzero(errors == 1) / max(len(errors), 1), float(cost)))
    return fits
