"""The errors that a user can mend. Any other exception is a bug in Probe Studio."""

from collections.abc import Iterator
from contextlib import contextmanager


class UserError(ValueError):
    """A request that cannot be met, such as a bad flag or an impossible edit. The message names the cause."""


class SceneError(UserError):
    """A scene that cannot be read, built or saved. The message names the file, the place and the cause.

    Other files that cannot be read or written, such as levels and logs, raise it too.
    """


class FileChanged(SceneError):
    """A save was refused, because it would have replaced what another program wrote."""

    def __init__(self, message: str, digest: str) -> None:
        super().__init__(message)
        self.digest = digest  # The digest of what the other program wrote.


class SceneWarning(UserWarning):
    """Something in a scene file that was read, but is probably not what its author meant."""


class Cancelled(Exception):
    """A progress callback raises this to stop the work."""


@contextmanager
def located(place: object) -> Iterator[None]:
    """Put a file's name, or a place in it, in front of the message of any error about its contents."""
    try:
        yield
    except UserError as error:
        raise SceneError(f"{place}: {error}") from None


def check_limit(count: float, most: int, subject: str, things: str) -> None:
    """The message reads as in "it expands to over 1,000 triangles, which is the limit"."""
    if not count <= most:
        raise SceneError(f"{subject} over {most:,} {things}, which is the limit")
