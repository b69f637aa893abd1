"""`probe-studio audit`."""

import json
import re
import shlex
from argparse import Namespace
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager
from dataclasses import replace
from pathlib import Path

from tqdm import tqdm

from probe_studio.audit import reports
from probe_studio.audit.accepting import accept, unaccept, with_accepted_marked
from probe_studio.audit.certainty import standing_audit
from probe_studio.audit.checks.pinning import pinned_findings, with_checks_added
from probe_studio.audit.findings import Finding
from probe_studio.audit.fixes.search import advice_for
from probe_studio.audit.grouping import grouped
from probe_studio.audit.import_record import lacks_record, with_record_of
from probe_studio.audit.in_worker import audit_in, fixes_in, walk_in
from probe_studio.audit.progress import Progress
from probe_studio.audit.result import DEFAULT_STEP, Audit
from probe_studio.audit.walking.walk import walk
from probe_studio.cli.audit_text import audit_text
from probe_studio.cli.common import (
    Opened,
    check_output_path,
    chosen_probe,
    position_in,
    say,
    scene_or_game,
    users_controller,
    warn,
    with_controller_flag,
)
from probe_studio.common.errors import UserError
from probe_studio.common.files import file_digest, save_file, text_if_any
from probe_studio.common.words import counted
from probe_studio.common.worker import Worker
from probe_studio.controllers.catalogue import CONTROLLERS, controller_of
from probe_studio.controllers.step import Setup
from probe_studio.importers.art import art_of
from probe_studio.importers.formats import is_godot_file, is_level_file
from probe_studio.physics.world import World
from probe_studio.plugins.choice import controller_file, names_the_game, parse_choice, with_controller
from probe_studio.probes.catalogue import PROBES, probe_of
from probe_studio.probes.probe import Probe
from probe_studio.scene.model import Check, Scene
from probe_studio.scene.vector import Vec2
from probe_studio.scene.writing import write_scene

_FEW_POSITIONS = 5_000  # A standing audit of no more is so quick that its fixes need not be asked for.


def run(options: Namespace) -> int:
    _check_flags(options)
    for path in (options.csv, options.html):
        check_output_path(path, options.scene)
    digest = file_digest(options.scene)
    opened = scene_or_game(options)
    if lacks_record(opened.scene):
        scene = _with_assumptions_read(opened.saved, options.scene)
        opened = Opened(scene, scene)
    options.walk = _should_walk(options, opened)
    with ExitStack() as stack:
        audits = (_walks if options.walk else _standing_audits)(options, opened, stack)
        found, *others = [with_accepted_marked(each, each.scene.accepted) for each in audits]
        art = art_of(opened.scene, options.scene) if any(each.findings for each in (found, *others)) else None
        found, *others = (each.on_tiles(art.grids if art else ()) for each in (found, *others))
        against = others[0] if others else None
        if options.accept or options.unaccept or options.pin:
            found = _with_choices_saved(options, opened, found, against, digest)
        if _wants_fixes(options, found):
            found = _with_fixes(found, stack)
        if options.csv:
            save_file(options.csv, reports.as_csv(found, against))
        if options.html:
            from probe_studio.ui.painting.art_loading import art_from  # Only pictures need Qt.
            from probe_studio.ui.painting.finding_pictures import html_report

            save_file(options.html, html_report(found, against, art=art_from(art.sprites) if art else None))
    if options.json:
        print(json.dumps(reports.as_json(found, against)))
    else:
        print(audit_text(found, against, options.expand), *opened.hint)
    return 1 if any(each.fails_audit for each in found.findings) else 0


def _with_assumptions_read(scene: Scene, path: Path) -> Scene:
    """If the game's files cannot be read, all that a script could change stays in doubt."""
    from probe_studio.importers.importing import import_level  # Most audits start sooner without these.
    from probe_studio.importers.source import source_of

    try:
        return with_record_of(scene, import_level(*source_of(scene, path)).scene)
    except UserError:
        return scene


def _check_flags(options: Namespace) -> None:
    is_level = is_level_file(options.scene) or is_godot_file(options.scene)
    if (options.accept or options.unaccept or options.pin) and is_level:
        to_import = f"probe-studio import {shlex.quote(str(options.scene))} -o SCENE.json"
        to_import += " --godot" * (options.godot is not None)
        raise UserError(f"a level is never written to, so make a scene of it first: {to_import}")


def _should_walk(options: Namespace, opened: Opened) -> bool:
    """A flag that only one kind of audit has chooses that kind. Otherwise the window's rule holds."""
    walking = [f"--{flag}" for flag in ("walk", "controller", "within") if getattr(options, flag)]
    walking += ["--against a controller"] * _names_controller(options.against or "")
    standing = ["--stand"] * options.stand + ["--step"] * (options.step is not None)
    if walking and standing:
        raise UserError(f"{standing[0]} is for the standing audit, and {walking[0]} for a walk")
    if walking or standing:
        return bool(walking)
    named = parse_choice(options.probe).source if options.probe else None
    scene = opened.scene
    controller = opened.game or controller_of(scene, named if isinstance(named, Probe) else probe_of(scene))
    # A walk would say nothing of a probe that its controller never runs.
    is_other_probe = named is not None and named is not PROBES.get(controller.builtin_probe)
    return controller.prefers_to_walk and not (
        controller.builtin_probe and (is_other_probe or options.against)
    )


def _with_strict_ledges(scene: Scene, options: Namespace) -> Scene:
    return replace(scene, strict_ledges=scene.strict_ledges or options.strict_ledges)


@contextmanager
def _progress_bar(title: str) -> Iterator[Progress]:
    layout = "{l_bar}{bar}| {remaining} left"
    with tqdm(desc=title, total=100, bar_format=layout, disable=None, leave=False) as bar:

        def progress(done: float) -> None:
            bar.update(int(100 * done) - bar.n)

        yield progress


def _standing_audits(options: Namespace, given: Opened, stack: ExitStack) -> Iterator[Audit]:
    opened = _with_strict_ledges(with_controller_flag(given.scene, options.scene, None, None), options)
    step = DEFAULT_STEP if options.step is None else options.step
    world, names = World(opened), [options.probe, *([options.against] if options.against else [])]
    chosen = [stack.enter_context(chosen_probe(name)).applied_to(opened, options.scene) for name in names]
    for scene, probe in chosen:
        with _progress_bar(f"Auditing {probe.name}") as progress:
            if probe.is_users:
                yield audit_in(stack.enter_context(closing(Worker())), scene, probe, step, progress)
            else:
                yield standing_audit(scene, world, probe, step, progress)


def _walks(options: Namespace, given: Opened, stack: ExitStack) -> Iterator[Audit]:
    saved, controller = given.scene, given.controller_text(options.controller)
    own = stack.enter_context(users_controller(controller, given.game))
    opened = _with_strict_ledges(with_controller_flag(saved, options.scene, controller, own), options)
    chosen = stack.enter_context(chosen_probe(options.probe))
    scene, probe = chosen.applied_to(opened, options.scene)
    setups, within = [Setup(scene, World(scene), probe, own)], None
    if _names_controller(options.against or ""):
        other = stack.enter_context(users_controller(options.against, given.game))
        # The rival starts from the saved settings, and not from those that --controller gave.
        rival = _with_strict_ledges(with_controller(saved, options.against, other), options)
        setups.append(replace(setups[0], scene=chosen.applied_to(rival, options.scene)[0], override=other))
    elif options.against:
        if setups[0].controller.builtin_probe:
            raise UserError(f"{setups[0].controller.name} runs no probe, so --against must name a controller")
        scene, probe = stack.enter_context(chosen_probe(options.against)).applied_to(opened, options.scene)
        setups.append(replace(setups[0], scene=scene, probe=probe))
    if options.within:
        xs, ys = zip(*(position_in(scene, corner, "--within") for corner in options.within), strict=True)
        within = Vec2(min(xs), min(ys)), Vec2(max(xs), max(ys))
    for setup in setups:
        with _progress_bar(f"Walking with {setup.controller.name}") as progress:
            if setup.probe.is_users or setup.controller.is_users:
                yield walk_in(stack.enter_context(closing(Worker())), setup, within, progress)
            else:
                yield walk(setup, within, progress)


def _names_controller(against: str) -> bool:
    """A user's file could be a probe too, so it goes by the name of its function."""
    if path := controller_file(against):
        return re.search(r"^def controller\b", text_if_any(path), re.MULTILINE) is not None
    return names_the_game(against) or against.partition(":")[0].strip().lower() in CONTROLLERS


def _wants_fixes(options: Namespace, found: Audit) -> bool:
    if options.fixes is not None:
        return bool(options.fixes)
    if not any(each.certain for each in found.findings):
        return False
    return found.walked or (found.coverage.positions <= _FEW_POSITIONS and not found.probe.is_users)


def _with_fixes(found: Audit, stack: ExitStack) -> Audit:
    if all(each.accepted for each in found.findings):
        return found
    try:
        with _progress_bar("Trying fixes") as progress:
            if found.runs_users_code:
                advice = fixes_in(stack.enter_context(closing(Worker())), found, progress)
            else:
                advice = advice_for(found, progress)
    except UserError as error:  # The findings are still worth having.
        warn(f"the search for fixes stopped: {error}")
        return found
    return found.with_advice(advice)


def _with_choices_saved(
    options: Namespace, opened: Opened, found: Audit, against: Audit | None, digest: str | None
) -> Audit:
    """What the flags changed is not to be saved, and nor is the level of the running game."""
    saved = opened.saved
    groups = [each for each in grouped(reports.labelled(found, against)) if each.change != "fixed"]

    def members_of(number: int) -> list[Finding]:
        if not 1 <= number <= len(groups):
            raise UserError(
                f"there is no group {number}; this audit has {counted(len(groups), 'group', 'no')}"
            )
        return groups[number - 1].members

    accepted = saved.accepted
    for change, numbers in ((unaccept, options.unaccept), (accept, options.accept)):
        for number in numbers:
            if change is unaccept and not any(each.accepted for each in members_of(number)):
                raise UserError(f"group {number} is not accepted; accepted groups are listed last")
            accepted = change(accepted, found, members_of(number))
    scene = replace(saved, accepted=accepted)
    for number in options.pin:
        scene = with_checks_added(scene, _checks_of(members_of(number), found, opened.scene))
    if scene != saved:
        write_scene(scene, options.scene, may_replace={digest})
    if options.pin and any((options.player_node, options.keys, options.prelude, options.ground_flag)):
        warn("a check does not keep how the game is started, so give those flags to import --godot too")
    if options.pin:
        say(f"{options.scene}: pinned {counted(len(scene.checks) - len(saved.checks), 'new check', 'no')}")
    return with_accepted_marked(found, accepted)


def _checks_of(findings: Sequence[Finding], found: Audit, saved: Scene) -> list[Check]:
    """A check names the probe and the controller that a flag chose, since the scene does not save those."""
    owner = found.controller or found.probe
    if any(each.settings_in(found.scene) != each.settings_in(saved) for each in (owner, found.probe)):
        warn("a check does not keep the settings of a flag, so give check the same flag")
    checks = pinned_findings(found, findings, found.setup_in(World(found.scene)))
    if found.probe is not probe_of(saved):
        checks = [replace(each, probe=found.probe.name) for each in checks]
    if found.controller and found.controller is not controller_of(saved, found.probe):
        checks = [replace(each, controller=found.controller.name) for each in checks]
    return checks
