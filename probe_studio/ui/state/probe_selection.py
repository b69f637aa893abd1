"""Which probes a window can show, and which it does."""

from typing import NamedTuple

from probe_studio.controllers.controller import Controller
from probe_studio.plugins.user_probe import UserProbe
from probe_studio.probes.catalogue import PROBES, probe_of
from probe_studio.probes.probe import Probe
from probe_studio.scene.model import Scene


class ProbeSelection(NamedTuple):
    user: UserProbe | None = None
    user_is_chosen: bool = False  # It is never saved with the scene, so that opening one runs no file.
    second_name: str | None = None  # The probe of the side-by-side view, while that is open.
    second_controller: Controller | None = None  # Without one, that view has the first one's.

    @property
    def available(self) -> dict[str, Probe]:
        return PROBES | {self.user.probe.name: self.user.probe} if self.user else PROBES

    def first(self, scene: Scene) -> Probe:
        return self.user.probe if self.user and self.user_is_chosen else probe_of(scene)

    @property
    def second(self) -> Probe | None:
        return self.available.get(self.second_name or "")
