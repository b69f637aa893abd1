"""Every probe's answer at the capsule's position."""

from PySide6.QtCore import QSignalBlocker, Qt

from probe_studio.audit.inspection import Inspection
from probe_studio.probes.ground import Ground
from probe_studio.probes.narration import distance_text, state_text
from probe_studio.probes.probe import Probe
from probe_studio.scene.units import Units
from probe_studio.scene.vector import tilt
from probe_studio.ui.controls.tables import fill, table
from probe_studio.ui.controls.widgets import Panel, column, tooltip
from probe_studio.ui.painting.view import mark_and_colour
from probe_studio.ui.state.studio import Studio

_COLUMNS = {
    "Probe": 22,
    "Says": 13,
    "Against the truth": 31,
    "Distance": 16,
    "Normal": 9,
    "Casts": 7,
    "Collider": 10,
}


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
        inspections = [studio.inspection(probe).probe_inspection for probe in self._listed]
        true = studio.inspection(studio.probe).probe_inspection.agreement.true
        rows = [
            ["The truth", *_answer(true, "", 0.0, units, "")],
            *(_cells(each, units) for each in inspections),
        ]
        with QSignalBlocker(self.table):
            first, *items = fill(self.table, rows)
            first.setFlags(Qt.ItemFlag.ItemIsEnabled)
            for place in range(len(_COLUMNS)):
                first.setBackground(place, studio.theme.colour("hover"))
            for item, inspection in zip(items, inspections, strict=True):
                for place in (1, 2):
                    item.setForeground(place, studio.theme.colour(mark_and_colour(inspection.agreement)[1]))
                item.setToolTip(2, tooltip(inspection.run.error or inspection.agreement.explanation))
                if inspection.run.probe is studio.probe:
                    self.table.setCurrentItem(item)

    def _choose(self) -> None:
        for item in self.table.selectedItems():
            name = self._listed[self.table.indexOfTopLevelItem(item) - 1].name
            self.studio.choose_probe(name)


def _cells(inspection: Inspection, units: Units) -> list[str]:
    run, agreement = inspection.run, inspection.agreement
    judged = f"{mark_and_colour(agreement)[0]} {agreement.finding}"
    if run.error:
        return [run.probe.label, "Failed", run.error, "", "", "", ""]
    return [run.probe.label, *_answer(run.ground, judged, run.skin, units, str(len(run.casts)))]


def _answer(ground: Ground, judged: str, skin: float, units: Units, casts: str) -> list[str]:
    normal = f"{tilt(ground.normal):.1f}°" if ground.normal else ""
    collider = ground.collider.name if ground.collider else ""
    return [state_text(ground), judged, distance_text(ground, units, skin), normal, casts, collider]
