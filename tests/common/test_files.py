import errno
import os
import resource
import stat

import pytest
from hypothesis import given
from hypothesis import strategies as st

from probe_studio import SceneError
from probe_studio.common.files import read_text, save_file

UNICODE = ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "utf-32-le", "utf-32-be"]


@pytest.fixture
def read(tmp_path):
    def read(data):
        (tmp_path / "file").write_bytes(data)
        return read_text(tmp_path / "file", warnings := []), warnings

    return read


@pytest.mark.parametrize("encoding", UNICODE)
@pytest.mark.parametrize(
    "text", ["0,0", "x,y,n\n0,0,½×²", '{"a":[[{}]],"平台":"!@#$%^&*"}', "1,2,床\n" * 900]
)
def test_short_numeric_or_mixed_text_is_read_exactly(read, text, encoding):
    assert read(text.encode(encoding)) == (text, [])


@given(st.text(st.characters(exclude_categories=["Cc", "Cs"], exclude_characters="\ufeff")))
def test_utf_8_is_never_taken_for_anything_else(read, text):
    assert read(text.encode()) == (text, [])


def test_a_false_declaration_of_the_encoding_is_ignored(read):
    text = '<?xml version="1.0" encoding="windows-1252"?><map name="Böschung"/>'
    assert read(text.encode()) == (text, [])


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
@pytest.mark.parametrize("rows", [0, 1, 700_000])  # The library treats files of over 10 MB differently.
def test_one_accent_among_numbers_is_read_and_only_windows_1252_warns(read, encoding, rows):
    text = "1.5,2.5\n" * rows + "Böschung" + "1.5,2.5\n" * rows
    found, warnings = read(text.encode(encoding))
    assert (found == text, ["Windows-1252" in each for each in warnings]) == (
        True,
        [True] * (encoding == "cp1252"),
    )


@pytest.mark.parametrize("data", [bytes(64), bytes(range(256)), b"PK\3\4\x14\0\0\0", b"glTF\2\0\0\0"])
def test_a_binary_file_is_refused(read, data):
    with pytest.raises(SceneError, match="binary"):
        read(data)


@pytest.mark.parametrize("size", [200, 200_000])  # One fails as it is flushed, and one as it is written.
def test_a_write_that_fails_leaves_the_old_file_whole_and_nothing_beside_it(tmp_path, size):
    (path := tmp_path / "file").write_bytes(b"old")
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (100, limits[1]))
    try:
        with pytest.raises(SceneError, match=os.strerror(errno.EFBIG).lower()):
            save_file(path, bytes(size))
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert (path.read_bytes(), list(tmp_path.iterdir())) == (b"old", [path])


def test_a_pipe_is_written_to_and_not_replaced(tmp_path):
    os.mkfifo(pipe := tmp_path / "pipe")
    with open(os.open(pipe, os.O_RDONLY | os.O_NONBLOCK), "rb") as reader:
        save_file(pipe, b"new")
        assert (reader.read(), stat.S_ISFIFO(pipe.stat().st_mode)) == (b"new", True)


def test_a_read_only_file_and_a_folder_are_refused(tmp_path, monkeypatch):
    (path := tmp_path / "file").write_bytes(b"old")
    path.chmod(0o444)
    if os.geteuid() == 0:  # Root may write to any file.
        monkeypatch.setattr(os, "access", lambda path, _: bool(os.stat(path).st_mode & stat.S_IWUSR))
    for target, cause in ((path, "read-only"), (tmp_path, "is a directory")):
        with pytest.raises(SceneError, match=cause):
            save_file(target, b"new")
    assert (path.read_bytes(), list(tmp_path.iterdir())) == (b"old", [path])


@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
def test_every_line_ends_alike(read, end):
    assert read(f"a{end}{end}b{end}".encode()) == ("a\n\nb\n", [])
