"""How a scene names a user's probe or controller: by the file's name, which never makes it run."""

from pathlib import PureWindowsPath


def is_user_file(name: str) -> bool:
    return name.lower().endswith(".py")


def is_same_file(one: str, other: str) -> bool:
    """Folders differ between machines, and some file systems and saved checks ignore case."""
    return PureWindowsPath(one).name.lower() == PureWindowsPath(other).name.lower()
