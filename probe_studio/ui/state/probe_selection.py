"""Which probes and controllers a window can show, and which it does."""

from typing import NamedTuple

from probe_studio.controllers.catalogue import CONTROLLERS
from probe_studio.controllers.controller import Controller
from probe_studio.plugins.user_controller import UserController
from probe_studio.plugins.user_probe import UserProbe
from probe_studio.probes.catalogue import PROBES, probe_of
from probe_studio.probes.probe import Probe
from probe_studio.scene.model import Scene


class ProbeSelection(NamedTuple):
    user: UserProbe | None = None
    # The choice is never saved with the scene, so that opening one runs no file.
    user_is_chosen: bool = False
    second_name: str | None = None  # The probe of the side-by-side view, while that is open.
    second_character: str = ""  # Without one, that view has the first one's controller.
    user_controller: UserController | None = None
    user_controller_is_chosen: bool = False  # Nor is this saved.

    @property
    def controllers(self) -> dict[str, Controller]:
        own = self.user_controller
        return CONTROLLERS | {own.controller.name: own.controller} if own else CONTROLLERS

    @property
    def override(self) -> Controller | None:
        """The controller that runs in place of the scene's."""
        return (
            self.user_controller.controller
            if self.user_controller and self.user_controller_is_chosen
            else None
        )

    @property
    def second_controller(self) -> Controller | None:
        return self.controllers.get(self.second_character)

    @property
    def available(self) -> dict[str, Probe]:
        return PROBES | {self.user.probe.name: self.user.probe} if self.user else PROBES

    def first(self, scene: Scene) -> Probe:
        return self.user.probe if self.user and self.user_is_chosen else probe_of(scene)

    @property
    def second(self) -> Probe | None:
        return self.available.get(self.second_name or "")
