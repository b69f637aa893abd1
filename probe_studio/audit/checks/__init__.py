"""Running a scene's checks."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import NamedTuple

from probe_studio.audit.basis import Basis, pose_basis, run_basis
from probe_studio.audit.checks.assertions import (
    EVENTS_NAMED,
    Assertion,
    pose_assertion,
    run_assertion,
    value_text,
)
from probe_studio.audit.checks.validity import pose_problem, run_problem
from probe_studio.audit.walking.occurrences import faults_among
from probe_studio.common.caching import memoize_by_identity
from probe_studio.common.errors import UserError
from probe_studio.common.json_values import shown
from probe_studio.controllers.catalogue import controller_named
from probe_studio.controllers.controller import Controller
from probe_studio.controllers.step import Setup
from probe_studio.physics.world import World
from probe_studio.probes.catalogue import PROBES, probe_named
from probe_studio.probes.probe import Probe, ProbeRun, run_probe
from probe_studio.runs.causes import cause_of
from probe_studio.runs.events import Event, events_in
from probe_studio.runs.run import Run
from probe_studio.runs.runner import runner_of
from probe_studio.runs.scripts import script_of_check
from probe_studio.scene.model import ANY_EVENT, GAME_CONTROLLER, Check, Scene
from probe_studio.scene.schema import EXPECTATIONS, RUN_EXPECTATIONS
from probe_studio.scene.units import Units
from probe_studio.scene.user_files import is_same_file, is_user_file


class CheckCase(NamedTuple):
    """A check, and what it is run with."""

    check: Check
    probe: Probe
    controller: Controller | None = None  # Without one, the scene's.

    @property
    def users_files(self) -> list[str]:
        return [each.name for each in (self.controller, self.probe) if each and each.is_users]


class Result(NamedTuple):
    check: Check
    run: ProbeRun | None
    comparisons: tuple[Assertion, ...]
    problem: str = ""  # Why it could not be judged, which fails it.
    causes: tuple[str, ...] = ()  # These explain the first few events that it forbids.
    forbidden: tuple[Event, ...] = ()  # Every event of its run that it forbids.
    basis: Basis | None = None  # A check that could not be run has none.

    @property
    def passed(self) -> bool:
        return not self.problem and all(each.passed is not False for each in self.comparisons)

    def failures(self, units: Units) -> list[str]:
        wrong = [each for each in self.comparisons if each.passed is False]
        lines = [
            f"{name}: expected {value_text(name, expected, units)}, got {value_text(name, actual, units)}"
            for name, expected, actual, _ in wrong
        ]
        return [self.problem] if self.problem else lines


def title_of(check: Check, units: Units) -> str:
    return check.name or f"at {units.point(check.at)}" + f", {check.time:g} s in" * (check.time > 0)


def needed_file(check: Check) -> str:
    """The user's file that it was pinned with, if any."""
    return check.probe if is_user_file(check.probe) else ""


def probe_of_check(check: Check, chosen: Probe, loaded: Sequence[Probe] = ()) -> Probe:
    """The check's own probe if it names one, and else the chosen one. A missing file raises UserError."""
    if not needed_file(check):
        return probe_named(check.probe) if check.probe else chosen
    for probe in (chosen, *loaded):
        if is_same_file(probe.name, check.probe):
            return probe
    raise UserError(f"it needs your probe {check.probe}, and a file is run only if you choose it")


def needed_controller(check: Check) -> str:
    """The user's file that its run was pinned with, if any."""
    return check.controller if check.inputs and is_user_file(check.controller) else ""


def needs_game(check: Check) -> bool:
    return bool(check.inputs) and check.controller == GAME_CONTROLLER


def controller_of_check(check: Check, loaded: Controller | None = None) -> Controller | None:
    """The check's own controller, or None for the scene's. A file or game not `loaded` raises UserError."""
    if needs_game(check) and loaded and loaded.name == GAME_CONTROLLER:
        return loaded
    if not needed_controller(check):
        return controller_named(check.controller) if check.controller and check.inputs else None
    if loaded and is_same_file(loaded.name, check.controller):
        return loaded
    raise UserError(f"it needs your controller {check.controller}, and a file is run only if you choose it")


def run_checks(
    scene: Scene,
    world: World,
    cases: Sequence[CheckCase],
    units: Units | None = None,
) -> Iterator[tuple[int, Result]]:
    """Yields each result with the index of its case. A probe's words are in `units`, or the scene's.

    Poses come first. The runs of each setup then go to the runner as one batch.
    """
    batches = defaultdict[tuple[int, int, float | None], dict[int, ProbeRun]](dict)
    basis_for = memoize_by_identity(partial(pose_basis, scene))
    for index, (check, probe, controller) in enumerate(cases):
        settings = probe.settings_in(scene) | ({} if check.reach is None else {"reach": check.reach})
        words_in = scene.units if probe.works_in_pixels else units or scene.units
        probed = run_probe(probe, world.at(check.time), scene.capsule.at(check.at), settings, words_in)
        known = RUN_EXPECTATIONS if check.inputs else EXPECTATIONS
        if unknown := [name for name in check.expect if name not in known]:
            yield (
                index,
                Result(check, probed, (), f"{shown(unknown[0])} cannot be expected; try {', '.join(known)}"),
            )
        elif check.inputs:
            batches[id(probe), id(controller), check.reach][index] = probed
        else:
            yield index, _result_of_posing(scene, world, check, probed)._replace(basis=basis_for(probe))
    for batch in batches.values():
        (_, probe, controller), settings = cases[min(batch)], dict(batch[min(batch)].settings)
        setup = Setup(replace(scene, probe_settings={probe.name: settings}), world, probe, controller)
        scripts = [script_of_check(cases[index].check) for index in batch]
        basis = None
        for (index, probed), run in zip(batch.items(), runner_of(setup).replay(setup, scripts), strict=True):
            basis = basis or run_basis(setup)  # A game names its engine only once it has run.
            yield index, _result_of_playing(cases[index].check, probed, run)._replace(basis=basis)


def results_of(
    scene: Scene,
    world: World,
    chosen: Probe,
    *,
    overriding: bool = False,
    units: Units | None = None,
    controller: Controller | None = None,
    game: Controller | None = None,
) -> list[Result]:
    """Each check has its own probe unless `overriding`, and its own controller unless one is given."""
    results, cases = dict[int, Result](), dict[int, CheckCase]()
    for index, check in enumerate(scene.checks):
        try:
            probe = chosen if overriding else probe_of_check(check, chosen)
            cases[index] = CheckCase(check, probe, controller or controller_of_check(check, game))
        except UserError as error:
            results[index] = Result(check, None, (), str(error))
    indices = list(cases)
    results |= {indices[each]: result for each, result in run_checks(scene, world, [*cases.values()], units)}
    return [results[index] for index in sorted(results)]


def results_in_worker(scenes: Sequence[Scene], cases: Sequence[CheckCase]) -> dict[int, Result]:
    """The probes' runs are left out: a trace is large, and a user's function could not be sent back."""
    found = [dict(run_checks(each, World(each), cases)) for each in scenes]
    return {index: worst_of([each[index] for each in found])._replace(run=None) for index in found[0]}


def bases_of(results: Iterable[Result]) -> list[str]:
    """Who ran them and what was assumed, each said once."""
    return list(dict.fromkeys(each.basis.text for each in results if each.basis))


def worst_of(results: Sequence[Result]) -> Result:
    """Of one check's results in several scenes, the first that fails."""
    return min(results, key=lambda each: each.passed)


def _result_of_posing(scene: Scene, world: World, check: Check, run: ProbeRun) -> Result:
    # A distance is expected as the named probe would report it, so another probe's skin is allowed for.
    own_skin = PROBES[check.probe].skin(scene) if check.probe in PROBES else 0.0
    comparisons = tuple(pose_assertion(name, check, run, run.skin - own_skin) for name in check.expect)
    judged = any(each.passed is not None for each in comparisons)
    nothing = f"{run.probe.name} gives none of what is expected" if comparisons else "it expects nothing"
    moved = pose_problem(check, world.geometry.at(check.time), run.capsule, scene.units)
    return Result(check, run, comparisons, run.error or moved or ("" if judged else nothing))


def _result_of_playing(check: Check, first: ProbeRun, run: Run) -> Result:
    if run.failed:
        return Result(check, first._replace(error=run.ending), (), run.ending)
    forbidden = _forbidden_events(run, check.expect.get("never") or ())
    causes = tuple(
        f"{each.kind} at frame {each.first}: {cause_of(run, each).text}" for each in forbidden[:EVENTS_NAMED]
    )
    if problem := run_problem(check, run):
        return Result(check, first, (), problem, causes, forbidden)
    comparisons = [
        run_assertion(name, check, run, forbidden)
        for name, expected in check.expect.items()
        if expected not in (None, ())
    ]
    problem = "" if comparisons else "it expects nothing"
    if run.ending and not run.fell_out and not all(each.passed for each in comparisons):
        causes += (run.ending,)
    return Result(check, first, tuple(comparisons), problem, causes, forbidden)


def _forbidden_events(run: Run, never: tuple[str, ...]) -> tuple[Event, ...]:
    events = events_in(run)
    faults = set(faults_among(events, run) if ANY_EVENT in never else ())
    return tuple(each for each in events if each.kind in never or each in faults)
