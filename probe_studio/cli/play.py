"""`probe-studio play`."""

import json
from argparse import Namespace
from itertools import groupby

from probe_studio.cli.common import chosen_probe, event_lines, open_scene, position_in, warn
from probe_studio.controllers.step import Setup
from probe_studio.physics.world import World
from probe_studio.runs.events import find_events
from probe_studio.runs.recording import recorded
from probe_studio.scene.player import PLAYER_STATES, unpacked
from probe_studio.scene.reading import read_inputs
from probe_studio.scene.units import METRES


def run(options: Namespace) -> int:
    scene, inputs = open_scene(options.scene, options.controller), read_inputs(options.inputs)
    start = position_in(scene, options.at)
    with chosen_probe(options.probe) as chosen:
        scene, probe = chosen.applied_to(scene, options.scene)
        recording = recorded(Setup(scene, World(scene), probe), start, unpacked(inputs))
    frames = recording.frames
    positions, states = frames["position"].tolist(), [PLAYER_STATES[each] for each in frames["state"]]
    if recording.ending:
        warn(recording.ending)
    if options.json:
        described = (
            json.dumps({"position": at, "state": state}) for at, state in zip(positions, states, strict=True)
        )
        print("[\n" + ",\n".join(described) + "\n]")
        return 0
    for state, group in groupby(range(len(frames)), states.__getitem__):
        places = list(group)
        print(f"frames {places[0]}–{places[-1]}: {state}, to {METRES.point(positions[places[-1]])}")
    print(
        *event_lines(frames, find_events(frames, scene.capsule.radius, fell_out=recording.fell_out)), sep="\n"
    )
    return 0
