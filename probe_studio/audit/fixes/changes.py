"""A change to a setting, the level or the body, and what came of trying it."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from typing import Any, Literal, NamedTuple

from probe_studio.audit.findings import title_of
from probe_studio.audit.fixes.game import Edit
from probe_studio.audit.fixes.measures import Reading
from probe_studio.common.words import counted
from probe_studio.controllers.step import Setup
from probe_studio.physics.world import World
from probe_studio.scene.model import Collider, Scene
from probe_studio.scene.units import Units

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
    edit: Edit | None = None  # Where `line` goes in the game's files.
    # The new settings of a game's ground check. `setting` and `value` are then the game's own.
    check: tuple[tuple[str, Any], ...] = ()

    @property
    def text(self) -> str:
        return f"{self.title}: {self.how}" if self.how else self.title

    def applied_to(self, setup: Setup) -> Scene:
        scene = setup.scene
        if self.check:
            return setup.probe.with_settings(scene, dict(self.check))
        if self.setting is not None and self.value is not None:
            owner = setup.controller if self.part == "controller" else setup.probe
            scene = owner.with_settings(scene, {self.setting: self.value})
        if self.part == "body":
            body = scene.capsule
            return replace(scene, capsule=body.reshaped("capsule", body.width, body.height))
        if not (new := dict(self.colliders)):
            return scene
        places = (new.get(index, (each,)) for index, each in enumerate(scene.colliders))
        return replace(scene, colliders=tuple(each for some in places for each in some))

    def made_in(self, setup: Setup) -> Setup:
        scene = self.applied_to(setup)
        return replace(setup, scene=scene, world=World(scene) if self.colliders else setup.world)


class Fix(NamedTuple):
    """A change that cures some findings. It is offered only if it does no harm."""

    change: Change
    cleared: tuple[int, ...]  # Indices among the audit's findings, or among the events that were given.
    cleared_kinds: tuple[str, ...]
    among: int  # How many there were to clear.
    units: Units
    gains: tuple[Reading, ...]  # For each measure, its reading where it gained the most.
    harms: tuple[Reading, ...] = ()  # Likewise, where it lost the most.
    broken_kinds: tuple[str, ...] = ()  # One for each finding that is new, or that has spread.
    only_uncovers: bool = False  # The new findings were measured, so any harm is in `harms`.
    noun: str = "finding"
    is_partial: bool = False  # The change did so much harm that only a part of the level was walked.

    @property
    def clears(self) -> int:
        return len(self.cleared)

    @property
    def breaks(self) -> int:
        return len(self.broken_kinds)

    @property
    def does_harm(self) -> bool:
        return bool(self.harms or (self.broken_kinds and not self.only_uncovers))

    @property
    def effect(self) -> str:
        share = f"{self.clears:,} of {counted(self.among, self.noun)}"
        if self.clears == self.among:
            few = {1: f"the {self.noun}", 2: f"both {self.noun}s"}
            share = few.get(self.among, f"all {counted(self.among, self.noun)}")
        cleared = f"{share} ({listed(self.cleared_kinds)})"
        gains = "; it ".join(each.text(self.units) for each in self.gains)
        new = f"brings {self.breaks:,} new ({listed(self.broken_kinds)})"
        new += " in a part of the level alone" * self.is_partial
        if self.does_harm:
            costs = [new] * bool(self.breaks) + [each.text(self.units) for each in self.harms]
            return f"That would clear {cleared}: it {gains}. But it {'; it '.join(costs)}."
        cost = (
            f"but {new}, where the motion is no worse than it was" if self.breaks else "with nothing broken"
        )
        return f"Clears {cleared}, {cost}. {'At the worst place it' if self.clears > 1 else 'It'} {gains}."

    @property
    def sentence(self) -> str:
        return f"{self.change.text}{'?' if self.does_harm else '.'} {self.effect}"

    def described(self) -> dict[str, Any]:
        change, edit = self.change, self.change.edit
        return {
            "setting": change.setting,
            "value": change.value,
            "clears": self.clears,
            "breaks": self.breaks,
            "text": change.text,
            "of": change.part,
            "line": change.line or None,
            "file": edit and edit.file,
            "line_number": edit and edit.number,
            "added_under": (edit and edit.under) or None,
            "cleared": list(self.cleared),
            "better": [each.described() for each in self.gains],
            "worse": [each.described() for each in self.harms],
        }


def listed(kinds: Sequence[str]) -> str:
    counts = Counter(title_of(kind).lower().removeprefix("is ") for kind in kinds)
    return ", ".join(f"{count:,} × {title}" if len(counts) > 1 else title for title, count in counts.items())
