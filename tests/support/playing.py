"""Playing in tests."""

from probe_studio import Capsule, Scene, Vec2, World
from probe_studio.controllers.step import Setup
from probe_studio.probes.catalogue import PROBES, probe_of
from probe_studio.runs.events import events_of
from probe_studio.runs.recording import recorded
from probe_studio.scene.player import PLAYER_STATES, Input, Player


def setup_of(scene, override=None):
    return Setup(scene, World(scene), probe_of(scene), override)


def run_and_events(colliders, body, inputs, probe=None, casts="3d", **player):
    scene = Scene(tuple(colliders), body, player=Player(**player), casts=casts)
    probe = probe or PROBES["box-cast" if body.is_box else "near-far"]
    setup = Setup(scene, World(scene), probe)
    run = recorded(setup, body.position, inputs)
    return run, events_of(setup, run)


def play(probe, colliders, start, inputs, radius=0.5, controller="", **player):
    scene = Scene(colliders, Capsule(start, radius), player=Player(**player), controller=controller)
    setup = Setup(scene, World(scene), PROBES[probe])
    run = recorded(setup, Vec2(*start), inputs)
    run.setup = setup
    return run


def hold(move, frames, jump=False):
    return [Input(move, jump)] + [Input(move)] * (frames - 1)


def states(run):
    return [PLAYER_STATES[each] for each in run.frames["state"]]


def kinds(run):
    return {event.kind for event in events_of(run.setup, run)}
