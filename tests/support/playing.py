"""Playing in tests."""

from probe_studio import Capsule, Scene, Vec2, World
from probe_studio.controllers.step import Setup
from probe_studio.probes.catalogue import PROBES
from probe_studio.runs.events import find_events
from probe_studio.runs.recording import recorded
from probe_studio.scene.player import PLAYER_STATES, Input, Player


def play(probe, colliders, start, inputs, radius=0.5, controller="", **player):
    scene = Scene(colliders, Capsule(start, radius), player=Player(**player), controller=controller)
    return recorded(Setup(scene, World(scene), PROBES[probe]), Vec2(*start), inputs)


def hold(move, frames, jump=False):
    return [Input(move, jump)] + [Input(move)] * (frames - 1)


def states(run):
    return [PLAYER_STATES[each] for each in run.frames["state"]]


def kinds(run):
    return {event.kind for event in find_events(run.frames, 0.5, fell_out=run.fell_out)}
