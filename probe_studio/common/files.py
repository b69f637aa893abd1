"""Reading text as people's editors save it, and writing it so that a failure loses nothing."""

import errno
import hashlib
import json
import os
import re
from collections.abc import Collection, Iterator
from contextlib import ExitStack, contextmanager, suppress
from contextvars import ContextVar
from pathlib import Path

from probe_studio.common.errors import FileChanged, SceneError

MAX_FILE_BYTES = 256 * 1024 * 1024

Stamp = tuple[int, ...]

_BINARY = re.compile("[\x00-\x08\x0e-\x19]")
_CONTROLS = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]")
_reads: ContextVar[dict[Path, Stamp | None] | None] = ContextVar("reads", default=None)


@contextmanager
def recording_reads() -> Iterator[dict[Path, Stamp | None]]:
    """Gathers each file that the block reads whole, with its stamp from just before, for watching it."""
    stamps: dict[Path, Stamp | None] = {}
    token = _reads.set(stamps)
    try:
        yield stamps
    finally:
        _reads.reset(token)


def read_bytes(path: Path, already_read: int = 0) -> bytes:
    """`already_read` counts towards the limit, for files that make one whole."""
    if (stamps := _reads.get()) is not None:
        stamps.setdefault(path, stamp_of(path))
    most = MAX_FILE_BYTES - already_read
    too_large = SceneError(f"the file is over the limit of {MAX_FILE_BYTES // 2**20} MB")
    try:
        if path.is_dir():
            raise SceneError("this is a folder, not a file")
        if path.stat().st_size > most:
            raise too_large
        with path.open("rb") as file:
            data = file.read(most + 1)  # A pipe has no size to ask for.
    except OSError as error:
        raise SceneError(f"cannot be read: {describe_os_error(error)}") from None
    if len(data) > most:
        raise too_large
    return data


def first_bytes(path: Path, count: int) -> bytes:
    """Empty if the file cannot be read."""
    with suppress(OSError), path.open("rb") as file:
        return file.read(count)
    return b""


def read_text(path: Path, warnings: list[str]) -> str:
    """The text of a file in UTF-8, UTF-16 or UTF-32 or, with a warning, in Windows-1252."""
    return as_text(read_bytes(path), warnings)


def as_text(data: bytes, warnings: list[str]) -> str:
    return with_unix_line_ends(_decode(data, warnings))


def digest_of(data: bytes) -> str:
    """Files are compared by their contents, since a write can leave the size and the time as they were."""
    return hashlib.sha256(data).hexdigest()


def file_digest(path: Path) -> str | None:
    """None if there is no regular file at the path."""
    if not os.path.isfile(path):
        return None
    try:
        with path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()
    except OSError:
        return "unreadable"


def stamp_of(path: Path | str) -> Stamp | None:
    """A cheap sign of change, for polling. It can miss a write, so saving goes by the digest."""
    try:
        status = os.stat(path)
    except OSError:
        return None
    return status.st_mtime_ns, status.st_ctime_ns, status.st_size, status.st_ino


def text_if_any(path: Path) -> str:
    """Empty if it cannot be read, for a file that the work can do without."""
    with suppress(SceneError):
        return read_text(path, []) if os.path.isfile(path) else ""
    return ""


def with_unix_line_ends(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n")


def _decode(data: bytes, warnings: list[str]) -> str:
    from charset_normalizer import from_bytes  # The window shows before any file is read.

    # The library scores prose, and would misread some short or numeric UTF-8. An empty sample turns the
    # scoring off, so the first bytes must say which form of Unicode to try.
    encodings = [json.detect_encoding(data).removesuffix("-sig"), "cp1252"]
    match = from_bytes(data, steps=1, chunk_size=0, cp_isolation=encodings, preemptive_behaviour=False).best()
    if match is None or _BINARY.search(text := str(match), 0, 1024):
        raise SceneError("this is a binary file, or text that is neither Unicode nor Windows-1252")
    if match.encoding == "cp1252":
        warnings.append("the text is not UTF-8, so it was read as Windows-1252; check its names")
    return text.lstrip("\ufeff").rstrip("\x1a\0")


def write_atomically(path: Path, data: bytes, may_replace: Collection[str | None] | None = None) -> None:
    """Replace the file whole or not at all. A link is followed, and permissions are kept.

    With `may_replace`, a file whose digest is not listed is left alone, and FileChanged is raised.
    """
    from boltons.fileutils import atomic_save

    target = Path(os.path.realpath(path))
    if target.exists() and not target.is_file():
        target.write_bytes(data)  # A device or a pipe must be written to, never replaced.
        return
    if target.exists() and not os.access(target, os.W_OK):
        raise PermissionError(errno.EACCES, "The file is read-only")
    # Two windows may save one file at once, so each draft has its own name.
    draft = target.parent / f".{target.name[:32]}.{os.urandom(4).hex()}.tmp"
    with ExitStack() as cleanup, atomic_save(str(target), part_file=draft.name) as file:
        # boltons leaves its draft behind, and open, when the disk fills during the last flush.
        cleanup.callback(draft.unlink, missing_ok=True)
        cleanup.callback(file.close)
        file.write(data)
        if may_replace is not None:
            file.flush()
            os.fsync(file.fileno())  # The slow part comes first, so that only the rename follows the check.
            _check_unchanged(path, may_replace)


def _check_unchanged(path: Path, known: Collection[str | None]) -> None:
    stamp, digest = stamp_of(path), file_digest(path)
    was_written_meanwhile = stamp_of(path) != stamp
    if was_written_meanwhile or (digest and digest not in known):
        raise FileChanged(
            f"{path}: not saved, because another program has changed it meanwhile; try again", digest or ""
        )


def save_file(path: Path, data: bytes) -> None:
    try:
        write_atomically(path, data)
    except OSError as error:
        raise SceneError(f"{path}: cannot be saved: {describe_os_error(error)}") from None


def one_line(text: str) -> str:
    """The text without the control characters that would break a row, turn it round, or spoil an XML file."""
    return _CONTROLS.sub(" ", text)


def describe_os_error(error: OSError) -> str:
    return (error.strerror or str(error)).lower()
