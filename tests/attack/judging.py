"""Audits one case, and holds its findings and fixes against the oracle."""

from collections import Counter
from typing import NamedTuple

import numpy as np

from probe_studio.audit.walking.walk import walk
from probe_studio.runs.runner import SimRunner, run_once
from probe_studio.scene.player import Held
from tests.attack.cases import case_of
from tests.attack.oracle import Oracle, stretches
from tests.support.fixes import fixes_of
from tests.support.playing import with_runner

# By kind of finding, the symptoms that bear it out.
SYMPTOMS = {
    "fell-out": ("through",),
    "passes-through": ("through",),
    "lost-ground": ("airborne",),
    "blocked": ("stalled",),
    "false-wall": ("stalled", "on a wall that is not there"),
    "stuck": ("hanging",),
    "jump-refused": ("refused",),
    "flicker": ("flickering",),
    "false-air": ("in the air on the ground",),
    "false-ground": ("grounded in the air",),
    "overlap": ("sunk",),
    "slides": ("sliding",),
    "climbs": ("grounded in the air",),
    "snap": ("jolting",),
    "lurch": ("lurching",),
}
# A symptom is reported by a finding that it bears out, or by one of these.
_ALSO_REPORTED_BY = {
    "airborne": ("flicker", "false-air"),
    "flickering": ("lost-ground", "false-air"),
    "hanging": ("false-ground",),
    "stalled": ("stuck",),
    "refused": ("stuck",),
    "sliding": ("stuck",),
    "in the air on the ground": ("stuck", "lost-ground", "jump-refused"),
}
# A fix may leave this many frames more of a symptom, or a tenth more, as the runs fall differently.
_CHANCE = 4


class Outcome(NamedTuple):
    counts: Counter
    wrong: list[tuple[str, str]]  # Each is "false alarm", "miss" or "bad fix", and its particulars.


class _Watched(SimRunner):
    """Keeps the runs that an audit plays in this level, for the oracle to look at too."""

    def __init__(self, setup):
        self.setup, self.runs = with_runner(setup, self), []

    def run(self, setup, scripts):
        for run in super().run(setup, scripts):
            self.runs += [run] * (setup is self.setup)
            yield run


def _oracle_for(case, setup):
    angle = setup.arguments.get("floor_max_angle", setup.arguments.get("max_slope_angle"))
    margin = 1.25 * setup.arguments.get("safe_margin", 0)
    rest = max(case.rest, margin, setup.probe.skin(setup.scene))  # A fix may make the body rest higher.
    return Oracle(setup.scene, angle + 0.6 if angle else case.floor_angle, rest, setup.dt)


def _played(setup, script):
    return run_once(setup, script).frames


def _reports(finding, symptom):
    return symptom in SYMPTOMS[finding.kind] or finding.kind in _ALSO_REPORTED_BY.get(symptom, ())


def _near(points, others, reach):
    return np.hypot(*(points[:, None] - others).T).min(axis=0, initial=np.inf) <= reach


def attacked(kind, seed, with_fixes):
    """A user's controller needs this to be called in a `Worker`."""
    case = case_of(*kind, seed)
    setup, body, runner = case.setup, case.setup.scene.capsule, _Watched(case.setup)
    oracle, found = _oracle_for(case, setup), walk(runner.setup)
    outcome = Outcome(Counter(cases=1, findings=len(found.findings), runs=len(runner.runs)), [])
    for finding in found.findings:
        frames = _played(setup, finding.replay)
        symptoms, there = oracle.symptoms(frames), _near(frames["position"], finding.positions, body.height)
        if not any((symptoms[name].seen & there).any() for name in SYMPTOMS[finding.kind]):
            outcome.wrong.append(
                ("false alarm", f"{finding.kind} at {np.round(finding.worst, 3)}: {finding.explanation}")
            )
    watched = [(run, oracle.symptoms(run.frames)) for run in runner.runs]
    outcome.wrong.extend(("miss", each) for each in _unreported(watched, found.findings, body))
    if case.symptom and oracle.symptoms(_played(setup, case.witness))[case.symptom].plain.any():
        outcome.counts["planted"] += 1
        left, right = case.place[0] - body.width, case.place[1] + body.width
        there = [each for each in found.findings if each.start.x <= right and each.end.x >= left]
        if not any(_reports(each, case.symptom) for each in there):
            outcome.wrong.append(("miss", f"the planted fault, from x = {left:.2f} to {right:.2f}"))
    elif case.symptom:
        outcome.counts["did not take"] += 1
    for fix in fixes_of(found) if with_fixes else ():
        outcome.counts["fixes"] += 1
        flaws = _flaws_of(fix, case, oracle, found.findings, watched)
        outcome.wrong.extend(("bad fix", f"{fix.sentence} {each}") for each in flaws)
    return outcome


def _unreported(watched, findings, body):
    """The plain symptoms in the audit's own runs that have no finding near them."""
    missed = {}
    for number, (run, symptoms) in enumerate(watched):
        for name, symptom in symptoms.items():
            places = np.vstack(
                [np.empty((0, 2)), *(each.positions for each in findings if _reports(each, name))]
            )
            for first, end in stretches(symptom.plain):
                path = run.frames["position"][first:end]
                # A slide is reported once for its slope, which is up to seven widths long.
                if not _near(path, places, 7 * body.width if name == "sliding" else 2 * body.height).any():
                    missed.setdefault(name, f"{name} at {path[0]}, frames {first} to {end} of run {number}")
    return missed.values()


def _harm(symptoms_of_runs, width):
    """The frames of each plain symptom. A slide counts in hundredths of a width too."""
    harm = Counter()
    for symptoms in symptoms_of_runs:
        harm.update({name: int(each.plain.sum()) for name, each in symptoms.items()})
        harm["the slide"] += 100 * symptoms["sliding"].size / width * symptoms["sliding"].plain.any()
    return harm


def _flaws_of(fix, case, oracle, findings, watched):
    """The same keys are played before and after: those of what it clears, and those of the whole audit."""
    changed = fix.change.made_in(case.setup)
    fixed = _oracle_for(case, changed)
    for finding in (findings[index] for index in fix.cleared):
        last = finding.replay.inputs[-1]
        script = finding.replay._replace(inputs=(*finding.replay.inputs, Held(last.move, frames=5)))
        before, after = oracle.symptoms(_played(case.setup, script)), fixed.symptoms(_played(changed, script))
        left_the_ground = finding.kind == "lost-ground" and before["floating"].size > 2
        for name in (*SYMPTOMS[finding.kind], *["floating"] * left_the_ground):
            if (now := after[name].size) >= (was := before[name].size) > 0:
                yield f"For {finding.kind} at x = {finding.worst.x:.3f}, {name}: {was:.3g}, then {now:.3g}."
    if not fix.breaks:  # Any other fix owns up to its harm.
        before = _harm((symptoms for _, symptoms in watched), oracle.width)
        again = (_played(changed, run.script)[: len(run.frames)] for run, _ in watched)
        after = _harm(map(fixed.symptoms, again), oracle.width)
        for name in (name for name, size in after.items() if size > 1.1 * before[name] + _CHANCE):
            yield f"Over the level, {name}: {before[name]:.0f}, then {after[name]:.0f}."
