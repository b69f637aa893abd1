"""The loggers that ship for games' engines, and where in a project each goes and writes."""

import re
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from probe_studio.common.bundled import RESOURCES

LOG_NAME = "ground.log"
_FIRST_CONFIG_OF_GODOT_4 = 5


class Logger(NamedTuple):
    engine: str
    file: Path
    marker: str  # What lies in the top folder of every project, and so beside the log.
    attaching: str

    def project_of(self, path: Path) -> Path | None:
        return next((each for each in path.absolute().parents if (each / self.marker).exists()), None)

    def place_in(self, project: Path) -> Path:
        return project / (self.marker if self is UNITY else "") / self.file.name


_CHILD_NODE_STEPS = "Add a Node as a child of the player, and attach this script to it."
GODOT_4 = Logger("Godot 4", RESOURCES / "loggers/godot4/ground_log.gd", "project.godot", _CHILD_NODE_STEPS)
GODOT_3 = Logger("Godot 3", RESOURCES / "loggers/godot3/ground_log.gd", "project.godot", _CHILD_NODE_STEPS)
UNITY = Logger(
    "Unity",
    RESOURCES / "loggers/unity/GroundLog.cs",
    "Assets",
    "Add it to the player, and write GroundLog.Grounded = isGrounded; after your ground check.",
)
LOGGERS = (GODOT_4, GODOT_3, UNITY)


def logger_for(level: Path) -> Logger:
    """The logger of the project which the level lies in or, failing that, of the level's format."""
    if project := GODOT_4.project_of(level):
        with suppress(OSError):
            version = re.search(rb"config_version\s*=\s*(\d{1,9})", (project / GODOT_4.marker).read_bytes())
            if version and int(version[1]) < _FIRST_CONFIG_OF_GODOT_4:
                return GODOT_3
        return GODOT_4
    return UNITY if level.suffix.lower() in (".unity", ".prefab") or UNITY.project_of(level) else GODOT_4
