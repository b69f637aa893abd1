"""Playing in tests."""

from probe_studio import Capsule, Scene, Vec2, World
from probe_studio.controllers.step import Setup
from probe_studio.probes.catalogue import PROBES
from probe_studio.runs.events import events_in
from probe_studio.runs.recording import recorded
from probe_studio.scene.player import PLAYER_STATES, Input, Player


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
    return {event.kind for event in events_in(run.setup, run.frames, fell_out=run.fell_out)}
