"""A trace's steps, gathered into a few stages that each have one result."""

from collections.abc import Sequence
from typing import NamedTuple

from probe_studio.scene.vector import Vec2
from probe_studio.tracing.steps import (
    AngleFilter,
    Cast,
    Note,
    Role,
    Shift,
    SimulatedContact,
    Step,
    StepGroup,
    flatten,
)

NEAR_AND_FAR = "nearHit", " and ", "farHit"  # The stage list gives each part of this title its own colour.
# A probe's stages, in their order.
TITLES = {
    "cast": "Sphere cast",
    "near-far": "".join(NEAR_AND_FAR),
    "filter": "Angle filter",
    "wall": "Ray down the wall",
    "simulated": "Simulated contact",
    "steady": "Steady zone",
}
IDEAS = tuple(TITLES)
WALL_IDEAS = "wall", "simulated"  # The method needs these only beside a wall.
_IDEA_OF: dict[Role, str] = {
    "cast": "cast",
    "slide": "cast",
    "near": "near-far",
    "far": "near-far",
    "filter": "filter",
    "wall": "wall",
    "simulated": "simulated",
    "steady": "steady",
}


class Stage(NamedTuple):
    key: str  # The key stays as the body moves: one of IDEAS or, in play, the idea and a number.
    idea: str
    steps: tuple[Step, ...]
    indices: tuple[int, ...]  # The steps' places in the whole trace, flattened.

    @property
    def is_idle(self) -> bool:
        """Has it no part in the answer?"""
        return all(isinstance(step, SimulatedContact) and not step.is_used for step in self.steps)


def stages_of(steps: Sequence[Step]) -> list[Stage]:
    """A probe's trace has a stage for each idea. A frame's has one for each thing that the controller did."""
    if not any(isinstance(step, StepGroup | Shift) for step in steps):
        return probe_stages(steps)
    stages: list[Stage] = []
    for index, (step, groups) in enumerate(flatten(steps)):
        role = (groups[0] if groups else step).role
        idea = role if role in ("probe", "stage", "carry", "clamp", "note", "cast") else "move"
        if not stages or stages[-1].idea != idea or (idea in ("probe", "stage") and not groups):
            stages.append(Stage(f"{idea} {sum(each.idea == idea for each in stages)}", idea, (), ()))
        last = stages[-1]
        stages[-1] = last._replace(steps=(*last.steps, step), indices=(*last.indices, index))
    return stages


def probe_stages(steps: Sequence[Step], first: int = 0) -> list[Stage]:
    """`first` is the index of the first step."""
    members: dict[str, list[int]] = {}
    idea, before = "cast", None
    for index, step in enumerate(steps):
        # A note explains the step before it, and so does a test of the ground that a later ray has found.
        follows = isinstance(before, Cast) and idea in ("wall", "simulated") and step.role == "filter"
        idea, before = idea if follows else _IDEA_OF.get(step.role, idea), step
        members.setdefault(idea, []).append(index)
    return [
        Stage(idea, idea, tuple(steps[at] for at in members[idea]), tuple(first + at for at in members[idea]))
        for idea in IDEAS
        if idea in members
    ]


def blame(steps: Sequence[Step]) -> tuple[str, str] | None:
    """The idea of the stage at which a wrong probe went wrong, and how, if the trace tells."""
    for step in steps:
        if isinstance(step, Note) and step.is_defect:
            return _IDEA_OF[step.role], step.text
    only_casts = all(step.role in ("cast", "filter", "note") for step in steps)
    return ("cast", "") if only_casts else None


def deciding_filter(stage: Stage, normal: Vec2 | None) -> AngleFilter | None:
    """The test that the answer's normal passed or, if there is none, the last."""
    tests = [step for step in stage.steps if isinstance(step, AngleFilter)]
    passed = [test for test in tests if test.standable]
    return next(
        (test for test in passed if test.hit.normal == normal), (passed or tests)[-1] if tests else None
    )
