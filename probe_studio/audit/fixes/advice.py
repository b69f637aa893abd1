"""All that a search has to say: the fixes, and why the other findings have none."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from probe_studio.audit.fixes.changes import Fix, listed
from probe_studio.audit.fixes.measures import AIRBORNE, FLOATING
from probe_studio.common.words import counted
from probe_studio.controllers.step import Setup

_WAYS_OUT = {
    "friction": "Slopes need friction and walls need none. The usual way out is no friction on the body, and "
    "a script that holds it on a slope: while it is grounded with no key held, swap in a material with "
    "friction, or turn gravity off.",
    "flies": "A longer reach only hides the flight. The usual way out is a script that keeps the body on the "
    "ground, by moving it along the slope or snapping it down.",
    "floats": "The usual way out is a short check that is as wide as the feet, such as a cast of the body's "
    "own shape.",
    "local": "The usual way out is to reshape the level there, or to make the change only there.",
    "probe": "The usual way out is another kind of ground check. Compare shows how each does there.",
}


class NoFix(NamedTuple):
    """Findings that no fix clears."""

    left: tuple[int, ...]  # Indices, as in `Fix.cleared`.
    kinds: tuple[str, ...]
    refused: tuple[Fix, ...] = ()  # Changes of one sort that clear them, and do harm.
    way_out: str = ""  # A key of _WAYS_OUT, if any were refused.
    tried: tuple[str, ...] = ()  # Otherwise, the sorts of change that made no cure.
    is_cut_short: bool = False  # Some change that might have was not tried on the whole level.
    is_repeated: bool = True  # The model could be made to do what a log shows.
    noun: str = "finding"

    @property
    def title(self) -> str:
        which = f"{counted(len(self.left), self.noun)} ({listed(self.kinds)})"
        return f"Two needs conflict at {which}" if self.refused else f"No fix for {which}"

    @property
    def details(self) -> list[str]:
        if self.refused:
            return [*(each.sentence for each in self.refused), _WAYS_OUT[self.way_out]]
        if not self.is_repeated:
            return ["The model did not repeat it from the log's keys, so no change could be tried."]
        if not self.tried:
            return ["There is no setting or shape to change."]
        more = " The search stopped short, so an audit of a part may find more." * self.is_cut_short
        them = "it" if len(self.left) == 1 else "them"
        return [f"Nothing that was tried cures {them}: {', '.join(self.tried)}.{more}"]

    @property
    def sentence(self) -> str:
        return " ".join([f"{self.title}.", *self.details])

    def described(self) -> dict[str, Any]:
        return {
            "left": list(self.left),
            "text": self.sentence,
            "tried": list(self.tried),
            "refused": [each.described() for each in self.refused],
        }


class Advice(NamedTuple):
    fixes: tuple[Fix, ...] = ()  # The best comes first.
    no_fixes: tuple[NoFix, ...] = ()

    def described(self) -> dict[str, Any]:
        return {name: [each.described() for each in some] for name, some in self._asdict().items()}


def conflicts(setup: Setup, left: dict[int, str], refused: Sequence[Fix]) -> Iterator[NoFix]:
    """`left` has the kind of each finding without a fix. Each goes with the first change that clears it."""
    sorts: dict[str, list[Fix]] = {}
    untold = set(left)
    for fix in refused:
        if not untold.isdisjoint(fix.cleared):
            untold -= set(fix.cleared)
            sorts.setdefault(fix.change.setting or fix.change.title, []).append(fix)
    untold = set(left)
    for some in sorts.values():
        indices = sorted(untold.intersection(index for fix in some for index in fix.cleared))
        untold -= set(indices)
        if indices:
            yield NoFix(
                tuple(indices), tuple(map(left.__getitem__, indices)), tuple(some), _way_out(setup, some[0])
            )


def _way_out(setup: Setup, fix: Fix) -> str:
    if fix.change.setting == "friction" and setup.controller.is_rigid_body:
        return "friction"
    if any(each.measure == FLOATING for each in fix.harms):
        return "flies" if any(each.measure == AIRBORNE for each in fix.gains) else "floats"
    return "probe" if fix.change.part == "probe" else "local"
