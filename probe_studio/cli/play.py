"""`probe-studio play`."""

import json
from argparse import Namespace
from itertools import groupby

from probe_studio.cli.common import chosen_probe, event_lines, open_scene, position_in, warn
from probe_studio.controllers.step import Setup
from probe_studio.physics.world import World
from probe_studio.runs.causes import cause_of
from probe_studio.runs.events import events_in
from probe_studio.runs.recording import recorded
from probe_studio.scene.player import PLAYER_STATES, unpacked
from probe_studio.scene.reading import read_inputs


def run(options: Namespace) -> int:
    warnings: list[str] = []
    scene, inputs = open_scene(options.scene, options.controller), read_inputs(options.inputs, warnings)
    for warning in warnings:
        warn(warning)
    start = position_in(scene, options.at)
    with chosen_probe(options.probe) as chosen:
        scene, probe = chosen.applied_to(scene, options.scene)
        setup = Setup(scene, World(scene), probe)
        recording = recorded(setup, start, unpacked(inputs))
        frames = recording.frames
        events = events_in(setup, frames, fell_out=recording.fell_out)
        causes = [] if options.json else [cause_of(setup, recording, each).text for each in events]
    positions, states = frames["position"].tolist(), [PLAYER_STATES[each] for each in frames["state"]]
    if recording.ending:
        warn(recording.ending)
    if options.json:
        described = [
            {"position": at, "state": state, "grounded": grounded, "velocity": velocity, "events": []}
            for at, state, grounded, velocity in zip(
                positions, states, frames["grounded"].tolist(), frames["velocity"].tolist(), strict=True
            )
        ]
        for kind, first, last in events:
            for frame in described[first : last + 1]:
                frame["events"].append(kind)
        print("[\n" + ",\n".join(map(json.dumps, described)) + "\n]")
        return 0
    for state, group in groupby(range(len(frames)), states.__getitem__):
        places = list(group)
        print(f"frames {places[0]}–{places[-1]}: {state}, to {scene.units.point(positions[places[-1]])}")
    print(*event_lines(frames, events, scene.units, causes), sep="\n")
    return 0
