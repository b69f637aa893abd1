"""What a scene keeps about motion: the player's settings, and the inputs of a saved run."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import groupby
from typing import Any, NamedTuple

from probe_studio.common.errors import SceneError
from probe_studio.scene.limits import check_range

PLAYER_STATES = ("idle", "walk", "jump", "fall")
MOST_FRAMES = 1_000_000
RANGES = {
    "walk_speed": (0.0, 1e4),
    "walk_acceleration": (0.0, 1e6),
    "friction": (0.0, 1e6),
    "air_acceleration": (0.0, 1e6),
    "gravity": (0.0, 1e6),
    "jump_height": (0.0, 1e4),
    "frame_rate": (1.0, 1000.0),
}


@dataclass(frozen=True)
class Player:
    """How the player moves, in metres and seconds."""

    walk_speed: float = 4.0
    walk_acceleration: float = 30.0
    friction: float = 10.0
    air_acceleration: float = 5.0
    gravity: float = 25.0
    jump_height: float = 3.0
    frame_rate: float = 60.0
    clamping: bool = True
    slope_limiting: bool = True
    extra: dict[str, Any] = field(default_factory=dict, hash=False)

    def __post_init__(self) -> None:
        for name, (least, most) in RANGES.items():
            check_range(name, getattr(self, name), least, most)


class Input(NamedTuple):
    move: int = 0  # -1, 0 or 1.
    jump: bool = False  # True only on the frame of the press.


@dataclass(frozen=True)
class Held:
    """The keys that are down, for several frames. A controller sees jump pressed only as it goes down."""

    move: int = 0
    jump: bool = False
    frames: int = 1
    extra: dict[str, Any] = field(default_factory=dict, hash=False)

    def __post_init__(self) -> None:
        if self.move not in (-1, 0, 1):
            raise SceneError(f"move is {self.move:g}, but must be -1, 0 or 1")
        if self.frames < 1 or self.frames % 1:
            raise SceneError(f"frames is {self.frames:g}, but must be a whole number over 0")
        vars(self).update(move=int(self.move), frames=int(self.frames))


def packed(inputs: Iterable[Input]) -> tuple[Held, ...]:
    return tuple(Held(*each, frames=sum(1 for _ in repeats)) for each, repeats in groupby(inputs))


def unpacked(inputs: Iterable[Held]) -> Iterator[Input]:
    return (Input(held.move, held.jump) for held in inputs for _ in range(held.frames))
