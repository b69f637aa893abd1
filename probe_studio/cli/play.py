"""`probe-studio play`."""

from argparse import Namespace
from itertools import groupby

from probe_studio.audit.basis import run_basis
from probe_studio.cli.common import (
    chosen_probe,
    event_lines,
    position_in,
    print_json_list,
    say,
    scene_or_game,
    users_controller,
    warn,
    with_controller_flag,
)
from probe_studio.controllers.step import Setup
from probe_studio.physics.world import World
from probe_studio.runs.causes import cause_of
from probe_studio.runs.events import events_in
from probe_studio.runs.runner import run_scripts
from probe_studio.runs.scripts import Script
from probe_studio.scene.player import PLAYER_STATES
from probe_studio.scene.reading import read_inputs


def run(options: Namespace) -> int:
    warnings: list[str] = []
    inputs, opened = read_inputs(options.inputs, warnings), scene_or_game(options)
    controller = opened.controller_text(options.controller)
    with users_controller(controller, opened.game) as own, chosen_probe(options.probe) as chosen:
        scene = with_controller_flag(opened.scene, options.scene, controller, own)
        for warning in warnings:
            warn(warning)
        start = position_in(scene, options.at)
        scene, probe = chosen.applied_to(scene, options.scene)
        setup = Setup(scene, World(scene), probe, own)
        [played] = run_scripts(setup, [Script(start, tuple(inputs), time=options.time)], replaying=True)
        frames, events = played.frames, events_in(played)
        causes = [] if options.json else [cause_of(played, each).text for each in events]
    positions, states = frames["position"].tolist(), [PLAYER_STATES[each] for each in frames["state"]]
    basis = " ".join([run_basis(setup).text, *opened.hint])
    if played.ending:
        warn(played.ending)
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
        print_json_list(described)
        if scene.source:  # The list has no room for it, and frames of a level could be taken for the game's.
            say(basis)
        return 0
    for state, group in groupby(range(len(frames)), states.__getitem__):
        places = list(group)
        print(f"frames {places[0]}–{places[-1]}: {state}, to {scene.units.point(positions[places[-1]])}")
    print(*event_lines(frames, events, scene.units, causes, basis), sep="\n")
    return 0
