"""Every probe's answer at the capsule's position."""

from PySide6.QtCore import QSignalBlocker
from PySide6.QtWidgets import QTreeWidgetItem

from probe_studio.audit.inspection import Inspection
from probe_studio.scene.units import Units, direction_text
from probe_studio.scene.vector import tilt
from probe_studio.ui.controls.tables import fill, table
from probe_studio.ui.controls.widgets import Panel, column
from probe_studio.ui.painting.view import verdict_colour
from probe_studio.ui.state.studio import Studio

_COLUMNS = {
    "Probe": 15,
    "Verdict": 19,
    "Certainly wrong": 24,
    "Distance": 15,
    "Normal": 21,
    "Casts": 7,
    "Collider": 10,
}


class ComparePanel(Panel):
    def __init__(self, studio: Studio) -> None:
        super().__init__(studio)
        self.table = table("All probes at the capsule", _COLUMNS)
        self.table.itemSelectionChanged.connect(self._choose)
        self.setLayout(column(self.table))

    def refresh(self) -> None:
        studio = self.studio
        inspections = [studio.inspection(probe) for probe in studio.probes.values()]
        with QSignalBlocker(self.table):
            items = fill(self.table, [_cells(each, studio.scene.units) for each in inspections])
            for item, inspection in zip(items, inspections, strict=True):
                self._colour(item, inspection)
                if inspection.run.probe is studio.probe:
                    self.table.setCurrentItem(item)

    def _colour(self, item: QTreeWidgetItem, inspection: Inspection) -> None:
        theme = self.studio.theme
        item.setForeground(1, theme.colour(verdict_colour(inspection.run)))
        item.setForeground(2, theme.colour("fault" if inspection.faults else "dim"))

    def _choose(self) -> None:
        for item in self.table.selectedItems():
            self.studio.choose_probe(item.text(0))


def _cells(inspection: Inspection, units: Units) -> list[str]:
    run, ground = inspection.run, inspection.run.ground
    if run.error:
        return [run.probe.name, "failed", run.error, "–", "–", "–", "–"]
    verdict = "grounded" if ground.grounded else "not grounded"
    normal = "–"
    if ground.normal:
        normal = f"{direction_text(ground.normal, units)}  {tilt(ground.normal):.1f}°"
    wrong = "; ".join(fault.describe(units).split(":")[0] for fault in inspection.faults)
    unjudged = (
        "(not judged: it overlaps)"
        if inspection.truth.overlapped
        else "(floor lost)"
        if inspection.lost
        else ""
    )
    return [
        run.probe.name,
        verdict if ground.state == "ground" else f"{verdict}, {ground.state}",
        f"✗ {wrong}" if wrong else unjudged,
        "–" if ground.distance is None else units.length(ground.distance) + (" + skin" if run.skin else ""),
        normal,
        str(len(run.casts)),
        ground.collider.name if ground.collider else "–",
    ]
