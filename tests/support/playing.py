"""Playing in tests."""

from dataclasses import replace

from probe_studio import Capsule, Scene, Vec2, World
from probe_studio.audit.checks import results_of
from probe_studio.controllers.step import Setup
from probe_studio.probes.catalogue import PROBES, probe_of
from probe_studio.runs.events import events_in
from probe_studio.runs.measure import measure
from probe_studio.runs.recording import Recording
from probe_studio.runs.run import Run
from probe_studio.runs.runner import run_scripts
from probe_studio.runs.scripts import Script
from probe_studio.scene.player import PLAYER_STATES, Input, Player, packed


def setup_of(scene, override=None):
    return Setup(scene, World(scene), probe_of(scene), override)


def recorded(setup, start, inputs):
    [run] = run_scripts(setup, [script_of(start, inputs)])
    return run


def script_of(start, inputs):
    return Script(Vec2(*start), packed(inputs))


def continued(run, count, inputs, setup=None):
    """The run that takes over after the first `count` frames."""
    recording = Recording.resumed(run, count)
    recording.switch_setup(setup or run.setup)
    for pressed in inputs:
        recording.play(pressed)
    return recording.run


def run_check(scene, world, check, probe, **options):
    [result] = results_of(replace(scene, checks=(check,)), world, probe, **options)
    return result


def run_and_events(colliders, body, inputs, probe=None, casts="3d", **player):
    scene = Scene(tuple(colliders), body, player=Player(**player), casts=casts)
    probe = probe or PROBES["box-cast" if body.is_box else "near-far"]
    setup = Setup(scene, World(scene), probe)
    run = recorded(setup, body.position, inputs)
    return run, events_in(run)


def play(probe, colliders, start, inputs, radius=0.5, controller="", **player):
    scene = Scene(colliders, Capsule(start, radius), player=Player(**player), controller=controller)
    setup = Setup(scene, World(scene), PROBES[probe])
    return recorded(setup, Vec2(*start), inputs)


def hold(move, frames, jump=False):
    return [Input(move, jump)] + [Input(move)] * (frames - 1)


def states(run):
    return [PLAYER_STATES[each] for each in run.frames["state"]]


def kinds(run):
    return {event.kind for event in events_in(run)}


def with_runner(setup, runner):
    return replace(setup, override=setup.controller._replace(runner=runner))


def measured_run(setup, frames, script=None, *, fell_out=False):
    """The run of frames that were recorded elsewhere, which are measured in place."""
    measure(setup, frames, script.start if script else None)
    return Run(setup, frames, script, fell_out=fell_out)
