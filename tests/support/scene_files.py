"""The scenes that ship, and those that are kept only for the faults that they hold."""

from pathlib import Path

from probe_studio.common.bundled import SCENES

FIXTURES = Path(__file__).parents[1] / "scenes"


def scene_files(*folders):
    """Those of these folders, or else all."""
    paths = [*sorted(SCENES.rglob("*.json")), *sorted(FIXTURES.rglob("*.json"))]
    return [path for path in paths if not folders or path.parent.name in folders]
