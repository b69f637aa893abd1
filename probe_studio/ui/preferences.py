"""What is remembered between runs. It is a convenience, so failing to read or write it is no error."""

import json
from contextlib import suppress
from pathlib import Path
from typing import Any, TypeVar

from probe_studio.common.files import write_atomically

T = TypeVar("T")


class Preferences:
    """Each use reads the file afresh, so that several windows can share it."""

    def __init__(self, home: Path) -> None:
        self._file = home / "preferences.json"

    def get(self, key: str, default: T) -> T:
        value = self._all().get(key)
        return value if isinstance(value, type(default)) else default

    def texts(self, key: str) -> list[str]:
        return [each for each in self.get(key, list[object]()) if isinstance(each, str)]

    def set(self, **values: object) -> None:
        with suppress(OSError):
            self._file.parent.mkdir(parents=True, exist_ok=True)
            write_atomically(self._file, json.dumps(self._all() | values, indent=1).encode())

    def _all(self) -> dict[str, Any]:
        try:
            found = json.loads(self._file.read_bytes())
        except (OSError, ValueError, RecursionError):
            return {}
        return found if isinstance(found, dict) else {}
