"""The result of an audit, whether it walked the level or stood the body all over it."""

from collections import Counter
from typing import TYPE_CHECKING, Any, NamedTuple

from probe_studio.audit.assumptions import assumed_in
from probe_studio.audit.findings import Finding
from probe_studio.audit.fixes.advice import Advice, NoFix
from probe_studio.audit.fixes.changes import Fix
from probe_studio.audit.walking.ground import Box
from probe_studio.common.words import counted
from probe_studio.controllers.controller import Controller
from probe_studio.controllers.step import Setup
from probe_studio.physics.world import World
from probe_studio.probes.game_probe import GameProbe, check_text
from probe_studio.probes.probe import Probe
from probe_studio.runs.runner import RanBy
from probe_studio.scene.event_kinds import EVENT_KINDS
from probe_studio.scene.model import Scene
from probe_studio.scene.tiles import Grids, cell_touched

if TYPE_CHECKING:
    from probe_studio.audit.walking.trail import Trail

DEFAULT_STEP = 0.01  # Metres between the poses of a standing audit.
_SEAM_WORDS = "seam that catches you", "seams that catch you"
_CHECK_WORDS = {
    "false-air": ("place where you cannot jump", "places where you cannot jump"),
    "false-ground": ("place where you can jump in the air", "places where you can jump in the air"),
}


class Coverage(NamedTuple):
    """How much an audit tried."""

    positions: int = 0
    runs: int = 0
    frames: int = 0
    travelled: float = 0.0  # Metres that the planned walks got along their legs before anything stopped them.
    # Metres of ground that were walked, and that were left out: as sealed off, or as a gap of just its size.
    ground: float = 0.0
    out_of_reach: float = 0.0
    too_tight: float = 0.0
    cut_short: int = 0  # The runs that a game ended before they had shown what they were for.
    on_others: int = 0  # The frames that were not judged, being on or beside something that moves.
    platforms: int = 0
    ridden: int = 0  # The body can get to no other platform, or cannot stand on it.


class Audit(NamedTuple):
    scene: Scene
    probe: Probe
    step: float  # Metres. The findings' places are known this well.
    coverage: Coverage
    findings: list[Finding]
    controller: Controller | None = None  # What walked the level. A standing audit has none.
    within: Box | None = None
    fixes: tuple[Fix, ...] = ()  # A search adds these, and says why the other findings have none.
    no_fixes: tuple[NoFix, ...] = ()
    walked_by: RanBy | None = None
    assumed: tuple[str, ...] = ()  # The names of what the import assumed, and the user has not set since.
    dropped: tuple[Finding, ...] = ()  # No replay showed these again, with all of the game on.
    trail: "Trail | None" = None

    @property
    def advice(self) -> Advice:
        return Advice(self.fixes, self.no_fixes)

    def with_advice(self, advice: Advice) -> "Audit":
        return self._replace(fixes=advice.fixes, no_fixes=advice.no_fixes)

    def on_tiles(self, grids: Grids) -> "Audit":
        """Each finding that is on a tile is given its cell."""

        def placed(each: Finding) -> Finding:
            inwards = (each.contact - self.scene.capsule.at(each.worst).feet).unit()
            return each._replace(tile=cell_touched(grids, each.collider, each.contact, inwards))

        return self._replace(findings=list(map(placed, self.findings))) if grids else self

    @property
    def ran_by(self) -> RanBy:
        return self.walked_by or RanBy("model", (self.controller or self.probe).name)

    @property
    def walked(self) -> bool:
        return self.controller is not None

    @property
    def runs_users_code(self) -> bool:
        return any(each.is_users for each in (self.probe, self.controller) if each)

    @property
    def name(self) -> str:
        """An acceptance holds for the audits that have this name."""
        return self._joined(self.controller and f"{self.controller.name} walking", self.probe.name)

    @property
    def title(self) -> str:
        """The controller and the probe, with the settings that are not their defaults."""
        controller = self.controller and _controller_title(self.controller, self.scene)
        return self._joined(controller, self.probe.name + _changed_settings(self.probe, self.scene, ":"))

    @property
    def label(self) -> str:
        """The title, in the window's words."""
        settings = "" if self.walked else _changed_settings(self.probe, self.scene, " with ")
        return self._joined(self.controller and self.controller.title, self.probe.label + settings)

    @property
    def coverage_text(self) -> str:
        positions, runs, frames, *_ = self.coverage
        return (
            f"{counted(runs, 'run')} of {frames:,} frames in all"
            if self.walked
            else f"{positions:,} positions"
        )

    @property
    def caution(self) -> str:
        if not self._uses_probe:
            return ""
        is_stand_in = "ground_check" in self.assumed and not isinstance(self.probe, GameProbe)
        stand_in = "The probe is a stand-in: the game's own ground check was not read." * is_stand_in
        return f"{self.probe.caution_for(self.scene.capsule)} {stand_in}".strip()

    @property
    def in_plain_words(self) -> str:
        return ", ".join(self.plain_counts)

    @property
    def plain_counts(self) -> list[str]:
        """What a walk's findings mean to a player."""
        counts = Counter(
            _CHECK_WORDS[each.kind]
            if each.is_of_the_check
            else _SEAM_WORDS
            if each.place == "seam"
            else (EVENT_KINDS[each.kind].singular, EVENT_KINDS[each.kind].plural)
            for each in self.findings
            if self.walked and each.fails_audit
        )
        return [f"{count:,} {words[count > 1]}" for words, count in counts.items()]

    def described(self) -> dict[str, Any]:
        positions, runs, frames, *_ = self.coverage
        settings, probe = (self.controller or self.probe).settings_in(self.scene), self.probe.name
        if self.controller:
            ground = {name: getattr(self.coverage, name) for name in ("ground", "out_of_reach", "too_tight")}
            ground |= {"platforms": self.coverage.platforms, "ridden": self.coverage.ridden}
            if self.ran_by.by == "game":
                ground |= {"cut_short": self.coverage.cut_short, "dropped": len(self.dropped)}
            walker = {"controller": self.controller.name, "settings": settings, "probe": probe}
            return walker | {"runs": runs, "frames": frames, "within": self.within, **ground}
        method = {"step": self.step, "strict_ledges": self.scene.strict_ledges, "positions": positions}
        return {"probe": probe, "settings": settings, **method}

    def setup_in(self, world: World) -> Setup:
        return Setup(self.scene, world, self.probe, self.controller)

    def is_of(self, setup: Setup) -> bool:
        """Would it come out the same with this setup?"""
        if self.assumed != assumed_in(setup.scene, setup.probe, setup.controller if self.walked else None):
            return self.ran_by.by == "game" and self.setup_in(setup.world).is_like(setup)
        if self.walked:
            return self.setup_in(setup.world).is_like(setup)
        return standing_subject(setup.scene, setup.probe) == standing_subject(self.scene, self.probe)

    @property
    def _uses_probe(self) -> bool:
        """A user's controller may or may not, so none is claimed for it."""
        return not (self.controller and (self.controller.builtin_probe or self.controller.is_users))

    def _joined(self, controller: str | None, probe: str) -> str:
        return " with ".join(filter(None, (controller, probe * self._uses_probe)))


def standing_subject(scene: Scene, probe: Probe) -> object:
    """All that a standing audit depends on. A game's check is judged by its body's friction and jump too."""
    of_motion = () if isinstance(probe, GameProbe) else ("controller", "controller_settings")
    return probe.subject_in(scene, ignoring=("player", *of_motion))


def _changed_settings(probe: Probe, scene: Scene, lead: str) -> str:
    defaults, settings = probe.settings({}, scene.units), probe.settings_in(scene)
    if isinstance(probe, GameProbe):
        return f" ({check_text(scene.ground_check, scene.units)})"
    changed = [f"{name}={value:g}" for name, value in settings.items() if value != defaults[name]]
    return lead + ",".join(changed) if changed else ""


def _controller_title(controller: Controller, scene: Scene) -> str:
    defaults = controller.settings_in(controller.with_defaults(scene))
    in_pixels = [each.name for each in controller.parameters if each.in_pixels]
    changed = [
        f"{name}={value * scene.units.pixels_per_metre:g}px"
        if name in in_pixels
        else f"{name}={str(value).lower() if isinstance(value, bool) else format(value, 'g')}"
        for name, value in controller.settings_in(scene).items()
        if value != defaults[name]
    ]
    return controller.name + (f":{','.join(changed)}" if changed else "")
