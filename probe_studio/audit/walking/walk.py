"""Walking a level, and walking it again after a change."""

from collections import Counter
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from probe_studio.audit.findings import Finding, diff_findings
from probe_studio.audit.fixes.changes import Fix
from probe_studio.audit.progress import Progress, part_of
from probe_studio.audit.reachability import with_unreachable_marked
from probe_studio.audit.standing import Audit, titled
from probe_studio.audit.walking.findings import by_place, explained, merged, same_place
from probe_studio.audit.walking.ground import Box
from probe_studio.audit.walking.planning import Plan, PlannedRun, plan_for
from probe_studio.audit.walking.running import play_runs
from probe_studio.common.words import counted
from probe_studio.controllers.catalogue import controller_of
from probe_studio.controllers.controller import Controller
from probe_studio.controllers.step import Setup
from probe_studio.probes.probe import Probe
from probe_studio.scene.model import Scene

# What the window says of one finding of a kind, and of several. The worst kinds come first.
_PLAIN_WORDS = {
    "fell-out": ("place where you fall through", "places where you fall through"),
    "lost-ground": ("place where you lose the floor", "places where you lose the floor"),
    "blocked": ("lip that stops you", "lips that stop you"),
    "seam": ("seam that catches you", "seams that catch you"),  # It is `blocked` too.
    "stuck": ("place where you get stuck", "places where you get stuck"),
    "flicker": ("place where the floor flickers", "places where the floor flickers"),
    "false-air": ("place where the floor is missed", "places where the floor is missed"),
    "false-ground": ("place where you stand on nothing", "places where you stand on nothing"),
    "overlap": ("place where you sink in", "places where you sink in"),
    "slides": ("slope that you slide down", "slopes that you slide down"),
    "climbs": ("slope that you should not climb", "slopes that you should not climb"),
    "snap": ("place where you jolt", "places where you jolt"),
}
_RANKS = {kind: rank for rank, kind in enumerate(_PLAIN_WORDS)}


class Walk(NamedTuple):
    """A walking audit. Reports, groups and acceptances take it as they take a standing one."""

    scene: Scene
    probe: Probe
    override: Controller | None
    within: Box | None
    step: float  # Metres. Its findings' places are known this well.
    runs: int
    frames: int
    travelled: float  # Metres that its walks got before anything stopped them.
    findings: list[Finding]
    fixes: tuple[Fix, ...] = ()  # A search adds them.

    @property
    def controller(self) -> Controller:
        return self.override or controller_of(self.scene, self.probe)

    @property
    def name(self) -> str:
        """An acceptance holds for the audits that have this name."""
        return self.controller.name + " walking" + f" with {self.probe.name}" * self._uses_probe

    @property
    def title(self) -> str:
        """The controller and its probe, with the settings that are not their defaults."""
        controller, scene = self.controller, self.scene
        defaults = controller.settings_in(controller.with_defaults(scene))
        in_pixels = [each.name for each in controller.parameters if each.in_pixels]
        changed = [
            f"{name}={value * scene.units.pixels_per_metre:g}px" if name in in_pixels else f"{name}={value:g}"
            for name, value in controller.settings_in(scene).items()
            if value != defaults[name]
        ]
        title = controller.name + (f":{','.join(changed)}" if changed else "")
        return title + f" with {titled(self.probe, scene)}" * self._uses_probe

    @property
    def label(self) -> str:
        return self.controller.title + f" with {self.probe.label}" * self._uses_probe

    @property
    def tried(self) -> str:
        return f"{counted(self.runs, 'run')} of {self.frames:,} frames in all"

    @property
    def caution(self) -> str:
        return self.probe.caution_for(self.scene.capsule) if self._uses_probe else ""

    @property
    def in_plain_words(self) -> str:
        to_mend = [each for each in self.findings if not (each.accepted or each.unreachable)]
        counts = Counter("seam" if each.place == "seam" else each.kind for each in to_mend)
        words = {kind: _PLAIN_WORDS.get(kind, (kind, kind))[count > 1] for kind, count in counts.items()}
        return ", ".join(f"{count:,} {words[kind]}" for kind, count in counts.items())

    def described(self) -> dict[str, Any]:
        return {
            "controller": self.controller.name,
            "settings": self.controller.settings_in(self.scene),
            "probe": self.probe.name,
            "runs": self.runs,
            "frames": self.frames,
        }

    def is_of(self, setup: Setup) -> bool:
        """Would it come out the same with this setup?"""
        return Setup(self.scene, setup.world, self.probe, self.override).is_like(setup)

    @property
    def _uses_probe(self) -> bool:
        """A user's controller may or may not, so none is claimed for it."""
        return not (self.controller.builtin_probe or self.controller.is_users)


AnyAudit = Audit | Walk


class Trial(NamedTuple):
    """What a change did to a walk."""

    walk: Walk
    cleared: list[Finding]  # Of the earlier walk, with nothing left of them.
    new: list[Finding]  # Of this one: new, or spread to where the earlier was clean.


def walk(
    setup: Setup,
    within: Box | None = None,
    progress: Progress = lambda _: None,
    *,
    near: Sequence[Finding] | None = None,
    explain: bool = True,
) -> Walk:
    """`progress` may raise to cancel. A level that is too large, or a body that is still, raises UserError.

    With `near`, only the runs that pass those findings are played. Without `explain`, findings have their
    kinds and places alone: no cause, replay or reach.
    """
    plan = plan_for(setup, within, part_of(progress, 0.0, 0.05))
    gap = same_place(setup, plan.gait)
    runs = plan.runs if near is None else _runs_near(plan, near, gap + setup.scene.capsule.height)
    tally = play_runs(setup, plan.gait, runs, part_of(progress, 0.05, 0.9))
    groups, findings = by_place(tally.occurrences, gap), list[Finding]()
    for group in groups:
        findings.append(explained(setup, plan.gait, group) if explain else merged(setup, group))
        progress(0.9 + 0.1 * len(findings) / len(groups))
    if explain:
        findings = with_unreachable_marked(findings, setup.world.geometry, setup.scene.capsule)
    findings.sort(key=lambda each: (_RANKS.get(each.kind, len(_RANKS)), each.kind, -each.amount, each.worst))
    counts = tally.runs, tally.frames, tally.travelled
    return Walk(setup.scene, setup.probe, setup.override, within, gap, *counts, findings)


def walk_again(
    before: Walk, setup: Setup, progress: Progress = lambda _: None, *, near: Sequence[Finding] | None = None
) -> Trial:
    """Tries a changed scene or controller, with the plan that an audit of it would have.

    With `near`, only those findings can be cleared. `travelled` is then that of the runs near them, so
    compare it with a trial of the unchanged setup.
    """
    after = walk(setup, before.within, progress, near=near, explain=False)
    cleared = diff_findings(before.findings if near is None else near, after.findings, before.step).fixed
    return Trial(after, cleared, diff_findings(before.findings, after.findings, before.step).broke)


def _runs_near(plan: Plan, findings: Sequence[Finding], margin: float) -> list[PlannedRun]:
    import shapely

    if not findings:
        return []
    places = shapely.STRtree(np.asarray(shapely.points(np.vstack([each.rests for each in findings]))))
    across, up = np.abs(plan.gait.jump[-1]).tolist()

    def passes(run: PlannedRun) -> bool:
        if run.walkway is None or run.purpose == "stand":
            reach = margin + (up + 3 * across) * (run.purpose == "jump")
            return bool(len(places.query(shapely.Point(run.start), "dwithin", reach)))
        low, high = sorted((run.start.x, run.until))
        xs = [low, *run.walkway.xs[slice(*np.searchsorted(run.walkway.xs, (low, high)))], high]
        path = shapely.linestrings(xs, np.interp(xs, run.walkway.xs, run.walkway.ys))
        return bool(len(places.query(path, "dwithin", margin)))

    return [run for run in plan.runs if passes(run)]
