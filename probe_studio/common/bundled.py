"""Where the scenes, resources and manual that ship with the program are."""

from pathlib import Path

_PACKAGE = Path(__file__).resolve().parent.parent
_IN_WHEEL = _PACKAGE / "bundled_files"
_ROOT = _IN_WHEEL if _IN_WHEEL.is_dir() else _PACKAGE.parent

SCENES = _ROOT / "scenes"
RESOURCES = _ROOT / "resources"
README, DOCS = _ROOT / "README.md", _ROOT / "docs"
METHOD_PAGE = DOCS / "method.md"
WELCOME_SCENE = SCENES / "welcome.json"
