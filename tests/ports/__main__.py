"""Measures the method's GDScript and C# files, for docs/method.md: python -m tests.ports"""

from statistics import median

from probe_studio.common.bundled import SCENES
from tests.ports import levels
from tests.ports.judging import at_each_height, poses_of, score, without_corner_distances
from tests.ports.running import JOLT, PHYSICS, in_godot, under_mono

COUNTS = {
    levels.bundled: 3 * len(list(SCENES.rglob("*.json"))),
    levels.hard: 200,
    levels.far_out: 200,
    levels.walls: 100,
    levels.pressed: 100,
    levels.creases: 200,
    levels.pits: 50,
    levels.bumpy: 60,
    levels.boxes: 40,
}


def report(name, runs, answers):
    scores = [score(poses_of(run), each) for run, each in zip(runs.values(), answers, strict=True)]
    right = ", ".join(f"{state} {each.right:.2f}%" for state, each in zip(runs, scores, strict=True))
    refused = max(each.refused for each in scores)
    print(f"  {name:24} {right}; {refused:.1f}% of {scores[0].ledges} ledges refused", flush=True)


for make, count in COUNTS.items():
    runs = at_each_height(make, count)
    poses = poses_of(runs["resting"])
    print(f"{make.__name__}: {len(poses):,} poses")
    for physics in PHYSICS:
        results = [in_godot(run, physics) for run in runs.values()]
        answers, own = [each["probe"] for each in results], results[0]["engine"]
        report(f"{physics}, {median(results[0]['microseconds']):.0f} µs", runs, answers)
        if make is levels.boxes and physics == JOLT:
            report(
                "  but corners' distances", runs, [without_corner_distances(poses, each) for each in answers]
            )
        verdicts = score([pose._replace(normals=[]) for pose in poses], own).right
        print(f"    is_on_floor, resting: {score(poses, own).right:.2f}%; its verdict alone {verdicts:.2f}%")
    if runs["resting"][0].section:
        report("C# under mono", runs, [under_mono(run) for run in runs.values()])
