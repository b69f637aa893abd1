"""A change to a setting, the level or the body, and what came of trying it."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from typing import Any, Literal, NamedTuple

from probe_studio.audit.findings import title_of
from probe_studio.common.words import counted
from probe_studio.controllers.step import Setup
from probe_studio.physics.world import World
from probe_studio.scene.model import Collider, Scene

# What a change is made to. Of two equal fixes, the one that comes earlier here is the less work.
Target = Literal["controller", "probe", "level", "body"]


class Change(NamedTuple):
    """A change is plain data, so that a worker process can send it back."""

    part: Target
    title: str  # What to do, in the scene's units.
    line: str = ""  # What to paste in the user's own engine.
    setting: str | None = None
    value: float | None = None  # In metres.
    colliders: tuple[tuple[int, tuple[Collider, ...]], ...] = ()  # What takes the place of each index.
    how: str = ""  # The details, which follow the title in the same sentence.

    @property
    def text(self) -> str:
        return f"{self.title}: {self.how}" if self.how else self.title

    def applied_to(self, setup: Setup) -> Scene:
        scene = setup.scene
        if self.setting is not None and self.value is not None:
            owner = setup.controller if self.part == "controller" else setup.probe
            return owner.with_settings(scene, {self.setting: self.value})
        if self.part == "body":
            body = scene.capsule
            return replace(scene, capsule=body.reshaped("capsule", body.width, body.height))
        new = dict(self.colliders)
        places = (new.get(index, (each,)) for index, each in enumerate(scene.colliders))
        return replace(scene, colliders=tuple(each for some in places for each in some))

    def made_in(self, setup: Setup) -> Setup:
        scene = self.applied_to(setup)
        return replace(setup, scene=scene, world=World(scene) if self.colliders else setup.world)


# Changes of one sort, smallest first. Each comes with a slightly smaller one, which must work too.
ValueSweep = list[tuple[Change, Change | None]]


class Fix(NamedTuple):
    change: Change
    cleared: tuple[int, ...]  # Indices among the audit's findings, or among the events that were given.
    cleared_kinds: tuple[str, ...]
    broken_kinds: tuple[str, ...]  # One for each finding that is new, or that has spread.
    among: int  # How many there were to clear.
    noun: str = "finding"

    @property
    def clears(self) -> int:
        return len(self.cleared)

    @property
    def breaks(self) -> int:
        return len(self.broken_kinds)

    @property
    def effect(self) -> str:
        share = f"{self.clears:,} of {counted(self.among, self.noun)}"
        if self.clears == self.among:
            few = {1: f"the {self.noun}", 2: f"both {self.noun}s"}
            share = few.get(self.among, f"all {counted(self.among, self.noun)}")
        cost = "with nothing broken"
        if self.breaks:
            cost = f"but brings {self.breaks:,} new ({_listed(self.broken_kinds)})"
        return f"Clears {share} ({_listed(self.cleared_kinds)}), {cost}."

    @property
    def sentence(self) -> str:
        return f"{self.change.text}. {self.effect}"

    def described(self) -> dict[str, Any]:
        change = self.change
        return {
            "setting": change.setting,
            "value": change.value,
            "clears": self.clears,
            "breaks": self.breaks,
            "text": change.text,
            "of": change.part,
            "line": change.line or None,
            "cleared": list(self.cleared),
        }


def _listed(kinds: Sequence[str]) -> str:
    counts = Counter(title_of(kind).lower().removeprefix("is ") for kind in kinds)
    return ", ".join(f"{count:,} × {title}" if len(counts) > 1 else title for title, count in counts.items())
