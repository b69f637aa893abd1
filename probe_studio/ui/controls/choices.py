"""What the pickers above the canvas offer. An engine is named there only once a scene calls for one."""

from probe_studio.probes.probe import Probe
from probe_studio.ui.state.listed_probes import is_worth_listing
from probe_studio.ui.state.studio import Studio


def offered_probes(studio: Studio) -> dict[str, Probe]:
    return {name: each for name, each in studio.probes.items() if is_worth_listing(studio, each)}


def offers_characters(studio: Studio) -> bool:
    """Until one has been chosen, the Character tab alone offers them."""
    return bool(studio.scene.controller or studio.user_controller or studio.second_controller)
