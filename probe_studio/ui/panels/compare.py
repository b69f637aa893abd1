"""Every probe's answer at the capsule's position."""

from dataclasses import replace

from PySide6.QtCore import QSignalBlocker, Qt

from probe_studio.audit.inspection import Inspection, inspect
from probe_studio.probes.ground import Ground
from probe_studio.probes.narration import distance_text, state_text
from probe_studio.probes.probe import Probe
from probe_studio.scene.units import Units
from probe_studio.scene.vector import tilt
from probe_studio.ui.controls.tables import fill, table
from probe_studio.ui.controls.widgets import Panel, column, tooltip
from probe_studio.ui.painting.view import mark_and_colour
from probe_studio.ui.state.studio import Studio

# The least widths. A column widens for a longer text, and stays so, in order to hold still during a drag.
_COLUMNS = {
    "Probe": 8,
    "Says": 13,
    "Against the truth": 20,
    "Distance": 14,
    "Reach": 8,
    "Normal": 9,
    "Casts": 7,
    "Collider": 10,
}
_WIDEST = 300  # Pixels. A tooltip has the rest of a long error or name.


class ComparePanel(Panel):
    def __init__(self, studio: Studio) -> None:
        super().__init__(studio)
        self._listed: list[Probe] = []
        self.table = table("All probes at the body", _COLUMNS)
        self.table.itemSelectionChanged.connect(self._choose)
        self.setLayout(column(self.table))

    def refresh(self) -> None:
        studio = self.studio
        units = studio.scene.units
        self._listed = list(studio.listed_probes.values())
        chosen = studio.inspection(studio.probe).probe_inspection
        inspections = [self._beside(chosen, probe) for probe in self._listed]
        true = chosen.agreement.true
        rows = [
            ["The truth", chosen.agreement.true_state, "", *_measured(true, units)],
            *(_cells(each, units) for each in inspections),
        ]
        with QSignalBlocker(self.table):
            first, *items = fill(self.table, rows)
            first.setFlags(Qt.ItemFlag.ItemIsEnabled)
            for place in range(len(_COLUMNS)):
                first.setBackground(place, studio.theme.colour("hover"))
                needed = min(self.table.sizeHintForColumn(place), _WIDEST)
                if needed > self.table.columnWidth(place):
                    self.table.setColumnWidth(place, needed)
            for item, inspection in zip(items, inspections, strict=True):
                for place in (1, 2):
                    item.setForeground(place, studio.theme.colour(mark_and_colour(inspection.agreement)[1]))
                item.setToolTip(2, tooltip(inspection.run.error or inspection.agreement.explanation))
                if inspection.run.probe is studio.probe:
                    self.table.setCurrentItem(item)

    def _beside(self, chosen: Inspection, probe: Probe) -> Inspection:
        """In play the chosen probe ran partway through the frame, so the others are asked there too."""
        studio, capsule = self.studio, chosen.run.capsule
        if probe is studio.probe or capsule == studio.scene.capsule:
            return studio.inspection(probe).probe_inspection
        return inspect(replace(studio.scene, capsule=capsule), studio.document.world, probe, chosen.truth)

    def _choose(self) -> None:
        for item in self.table.selectedItems():
            name = self._listed[self.table.indexOfTopLevelItem(item) - 1].name
            self.studio.choose_probe(name)


def _cells(inspection: Inspection, units: Units) -> list[str]:
    run, agreement = inspection.run, inspection.agreement
    judged = f"{mark_and_colour(agreement)[0]} {agreement.finding}"
    reach = units.length(run.settings["reach"] + run.skin)
    if run.error:
        return [run.probe.label, "Failed", run.error, "", reach, "", "", ""]
    measured = _measured(run.ground, units, run.skin, reach, str(len(run.casts)))
    return [run.probe.label, state_text(run.ground), judged, *measured]


def _measured(ground: Ground, units: Units, skin: float = 0.0, reach: str = "", casts: str = "") -> list[str]:
    normal = f"{tilt(ground.normal):.1f}°" if ground.normal else ""
    collider = ground.collider.name if ground.collider else ""
    return [distance_text(ground, units, skin), reach, normal, casts, collider]
