"""What the scene's probe would have said at the frames of a log. The timeline shows it; no event reads it."""

from collections.abc import Callable

import numpy as np

from probe_studio.common.errors import UserError
from probe_studio.probes.probe import run_on
from probe_studio.runs.frames import Frames
from probe_studio.runs.run import Run
from probe_studio.scene.model import Ints
from probe_studio.tracing.tracer import SilentTracer, Tracer

_MOST_PROBED = 20_000


def fill_verdicts(run: Run, before_each: Callable[[], None] = lambda: None) -> None:
    """A frame that is not probed gets the geometry's answer. `before_each` may raise, to cancel."""
    frames, scene, probe = run.frames, run.setup.scene, run.setup.probe
    frames["verdict"], settings = frames["supported"], probe.settings_in(scene)
    tracer = Tracer if probe.is_users else SilentTracer  # A user's probe may read its own trace.
    for index in _worth_probing(frames).tolist():
        before_each()
        capsule = scene.capsule.at(frames["position"][index].tolist())
        answer = run_on(tracer(run.setup_at(index).world, scene.units), probe, capsule, settings)
        if answer.error:
            raise UserError(f"at frame {frames['number'][index]}: {answer.error}")
        frames["verdict"][index] = answer.ground.grounded


def _worth_probing(frames: Frames) -> Ints:
    """Every frame or, of very many, those nearest to a change of the flag or of the truth."""
    if len(frames) <= _MOST_PROBED:
        return np.arange(len(frames))
    changes = np.flatnonzero(np.diff(frames["grounded"]) | np.diff(frames["supported"]))
    around = _MOST_PROBED // (2 * len(changes) + 2) + 1
    near = np.append(0, changes)[:, None] + np.arange(1 - around, around + 1)
    return np.unique(near.clip(0, len(frames) - 1))[:_MOST_PROBED]
