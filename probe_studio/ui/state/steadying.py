"""Keeps the picture from flickering between two ideas under a hand that trembles on their boundary."""

from probe_studio.audit.inspection import Inspection
from probe_studio.physics.world import World

_TREMBLE = 5  # Pixels.


class Steadier:
    def __init__(self) -> None:
        self._last: tuple[Inspection, World] | None = None  # The last whose own ideas were shown.

    def steadied(self, inspection: Inspection, world: World, pixel: float, *, dragging: bool) -> Inspection:
        """Ideas stay in the picture until the body is clear of where they last decided."""
        if dragging and self._last and self._last[1] is world and inspection.agreement.outcome == "agree":
            last = self._last[0]
            moved = (inspection.run.capsule.position - last.run.capsule.position).length
            used = {stage.key for stage in inspection.stages if not stage.is_idle}
            ideas = last.deciding
            if moved < _TREMBLE * pixel and ideas != inspection.deciding and used.issuperset(ideas):
                return inspection._replace(held=ideas)
        self._last = inspection, world
        return inspection
