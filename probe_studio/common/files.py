"""Reading text as people's editors save it, and writing it so that a failure loses nothing."""

import codecs
import errno
import json
import os
import re
import secrets
import shutil
from pathlib import Path

from probe_studio.common.errors import SceneError

MAX_FILE_BYTES = 256 * 1024 * 1024

_CONTROLS = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]")


def read_text(path: Path, warnings: list[str]) -> str:
    """The text of a file in UTF-8, UTF-16 or UTF-32, with or without a byte-order mark."""
    too_large = SceneError(f"the file is over the limit of {MAX_FILE_BYTES // 2**20} MB")
    try:
        if path.is_dir():
            raise SceneError("this is a folder, not a file")
        if path.stat().st_size > MAX_FILE_BYTES:
            raise too_large
        with path.open("rb") as file:
            data = file.read(MAX_FILE_BYTES + 1)  # A pipe has no size to ask for.
    except OSError as error:
        raise SceneError(f"cannot be read: {describe_os_error(error)}") from None
    if len(data) > MAX_FILE_BYTES:
        raise too_large
    return _decode(data, warnings)


def _decode(data: bytes, warnings: list[str]) -> str:
    binary = SceneError("this is a binary file, not text")
    encoding = json.detect_encoding(data)
    try:
        text = data.decode(encoding)
    except UnicodeDecodeError as error:
        if error.end == len(data) and b"\0\0\0" not in data[:64] and error.start > len(data) - 4:
            raise SceneError("the file is cut short, in the middle of a character") from None
        if encoding != "utf-8" or data.startswith(codecs.BOM_UTF8):
            raise binary from None
        text = data.decode("cp1252", errors="replace")
        line = data.count(b"\n", 0, error.start) + 1
        warnings.append(f"line {line} is not UTF-8, so the file was read as Windows-1252; check its names")
    if any(character < "\t" or "\r" < character < "\x1a" for character in text[:1024]):
        raise binary
    return text.lstrip("\ufeff").rstrip("\x1a\0")


def write_atomically(path: Path, data: bytes) -> None:
    """Replace the file whole or not at all. A link is followed, and permissions are kept."""
    target = Path(os.path.realpath(path))
    if target.exists() and not target.is_file() and not target.is_dir():
        target.write_bytes(data)  # A device or a pipe must be written to, never replaced.
        return
    if target.exists() and not os.access(target, os.W_OK):
        raise PermissionError(errno.EACCES, "The file is read-only")
    draft = target.with_name(f".{target.name[:32]}.{secrets.token_hex(4)}.tmp")
    try:
        with draft.open("xb") as file:
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        if target.exists():
            shutil.copymode(target, draft)
        os.replace(draft, target)
    except BaseException:
        if draft.exists():
            draft.unlink()
        raise


def save_file(path: Path, data: bytes) -> None:
    try:
        write_atomically(path, data)
    except OSError as error:
        raise SceneError(f"{path}: cannot be saved: {describe_os_error(error)}") from None


def one_line(text: str) -> str:
    """Without the control characters that would break a row, turn it round, or spoil an XML file."""
    return _CONTROLS.sub(" ", text)


def describe_os_error(error: OSError) -> str:
    return (error.strerror or str(error)).lower()
