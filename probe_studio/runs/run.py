"""One run of a character through a level, whether it was played, walked or logged."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from probe_studio.controllers.controller import BodyState
from probe_studio.controllers.step import Setup
from probe_studio.runs.frames import Frames, inputs_of, position_at
from probe_studio.runs.scripts import Script
from probe_studio.scene.body import Capsule
from probe_studio.scene.model import Collider
from probe_studio.scene.player import PLAYER_STATES, packed
from probe_studio.scene.vector import Vec2


@dataclass(frozen=True, eq=False)
class Run:
    setup: Setup
    frames: Frames  # The frames have been measured against the setup.
    script: Script | None = None  # A log has none. A run from the keyboard has one with no inputs.
    memories: Sequence[object] | None = None  # The controller's memory after each frame, if it ran here.
    setup_from: int = 0  # Earlier frames had another setup, since the scene may change during a pause.
    ending: str = ""  # Why the run could not go on.
    fell_out: bool = False
    failed: bool = False  # The user's code failed, as `ending` says.
    details: Sequence[object] | None = (
        None  # What a game reported of each frame, for its controller to retrace.
    )
    # A log that moves the platforms, or a game that builds other ground, has a `setup` made from this one.
    given: Setup | None = None

    @property
    def end(self) -> Vec2:
        return position_at(self.frames, -1) if len(self.frames) else self.replay_script().start

    @property
    def end_activity(self) -> str:
        return PLAYER_STATES[self.frames["state"][-1] if len(self.frames) else 0]

    def setup_at(self, index: int) -> Setup:
        """The setup, with the platforms as that frame met them."""
        return self.setup.at(float(self.frames["level_time"][index]))

    def body_at(self, index: int) -> Capsule:
        """The scene's body, where that frame ended."""
        return self.setup.scene.capsule.at(position_at(self.frames, index))

    def platform_at(self, index: int) -> Collider | None:
        """The moving collider that the body rides in that frame, or last rode if it is in the air."""
        number = int(self.frames["platform"][index])
        return self.setup.world.geometry.moving_collider(number - 1 if number else None)

    def is_stale(self, now: Setup) -> bool:
        """Was any frame made with another terrain, probe or setting?"""
        return self.setup_from > 0 or not (self.given or self.setup).is_like(now)

    def with_setup(self, setup: Setup) -> "Run":
        """The same frames, to be explained with another setup, or in its units."""
        return replace(self, setup=setup)

    def as_logged_in(self, now: Setup) -> "Run":
        """Like `with_setup`, but the platforms still go where the log had them, on the ground that it had."""
        if not self.given or self.is_stale(now):
            return self.with_setup(now)
        scene = replace(now.scene, colliders=self.setup.scene.colliders)
        return self.with_setup(replace(now, scene=scene, world=self.setup.world))

    def replay_script(self) -> Script:
        """The script that makes this run again. A run that ended early keeps the inputs that it had left."""
        assert self.script
        return self.script._replace(inputs=self.script.inputs or packed(inputs_of(self.frames)))

    def state_before(self, index: int) -> BodyState:
        """The run must have `memories` or `details`."""
        assert self.script
        if index == 0:
            return BodyState(self.script.start, memory=self.details[0] if self.details else None)
        frames, last = self.frames, index - 1
        velocity, grounded = Vec2(*frames["velocity"][last].tolist()), bool(frames["grounded"][last])
        memory = self.details[index] if self.details else self.memories and self.memories[last]
        return BodyState(position_at(frames, last), velocity, grounded, memory)
