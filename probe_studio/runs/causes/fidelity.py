"""How well the scene's controller, as a model of the game, follows a whole run."""

from typing import NamedTuple

import numpy as np

from probe_studio.runs.causes.resimulation import NO_MODEL, resimulate
from probe_studio.runs.run import Run

_MOST_CHECKED, _MOST_CHECKED_BY_USERS_CODE = 1000, 100  # Frames. A user's code runs in another process.


class Fidelity(NamedTuple):
    checked: int
    disagreeing: list[int]  # The run's own frame numbers.
    text: str


def fidelity(run: Run) -> Fidelity:
    """In a long run only some frames are checked, which are evenly spread."""
    frames, controller = run.frames, run.setup.controller
    if not controller.models_game:
        return Fidelity(0, [], NO_MODEL)
    most = _MOST_CHECKED_BY_USERS_CODE if controller.is_users else _MOST_CHECKED
    indices = np.linspace(0, len(frames) - 1, min(len(frames), most)).round().astype(int).tolist()
    results = {index: resimulate(run, index, silent=True) for index in indices}
    checked = sum(each.agrees is not None for each in results.values())
    wrong = [int(frames["number"][index]) for index, each in results.items() if each.agrees is False]
    if not checked:
        text = results[indices[-1]].problem if indices else ""
    elif wrong:
        share = f"{len(wrong):,} of the {checked:,} frames checked"
        text = f"The model disagrees with the game in {share}, first in frame {wrong[0]}."
    else:
        text = f"The model agrees with the game in all {checked:,} frames checked."
    return Fidelity(checked, wrong, text)
