"""Our cached copy of a Godot project. Importing and playing both write to a project, so only this is run."""

import json
import os
import re
import shutil
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing, suppress
from pathlib import Path
from typing import Any, NamedTuple

from filelock import FileLock
from platformdirs import user_cache_path

from probe_studio.common.files import describe_os_error, digest_of, read_text, stamp_of, text_if_any
from probe_studio.common.process_group import ProcessGroup
from probe_studio.engines.godot.editor_cache import ASSETS, is_imported
from probe_studio.engines.godot.executable import GameError, Godot, start_godot
from probe_studio.engines.godot.rewriting import VERSION, instrumented
from probe_studio.importers.godot.settings import Settings, settings_in

PROJECT_FILE = "project.godot"
_TEXT = ".gd", ".tscn", ".tres", ".godot"  # Godot loads these as they are.
_IMPORTED = re.compile(rf"\.(import|uid|gdextension|{ASSETS})$", re.I)
_NAMES = re.compile(r'^\s*(?:@\w+\S*\s+)*class_name\s+\w+|^\[gd_\w+ [^\n]*?uid="[^"]*"', re.M)
_LONGEST_IMPORT, _OLDEST_RUN, _OLDEST_COPY = 600, 24 * 3600, 30 * 24 * 3600  # Seconds.
_OVERRIDES = """
[application]
run/max_fps=0
run/low_processor_mode=false
run/frame_delay_msec=0
run/disable_stderr=false
[debug]
gdscript/warnings/enable=false
file_logging/enable_file_logging=false
file_logging/enable_file_logging.pc=false
[physics]
2d/run_on_separate_thread=false
common/physics_jitter_fix=0.0
"""


class ProjectCopy(NamedTuple):
    project: Path  # The user's own folder, which is only ever read.
    folder: Path
    revision: str  # It changes whenever a file of the project does.
    tick_rate: int
    main_scene: str
    saved_by: tuple[int, ...]  # The version of Godot, if the project says.

    @property
    def runs_folder(self) -> Path:
        return self.folder.parent / "runs"

    def original(self, path: str) -> Path:
        """The user's own file at a path that begins with res://."""
        return self.project / path.removeprefix("res://")


def project_of(path: Path) -> Path:
    """The folder of the project that a file is in. Raises GameError."""
    for folder in (path.absolute(), *path.absolute().parents):
        if (folder / PROJECT_FILE).is_file():
            return folder
    raise GameError(f"{path} is in no Godot project: there is no {PROJECT_FILE} beside it or above it")


def stamps_in(project: Path) -> dict[str, list[int]]:
    """By path, a cheap sign of each file's version."""
    return _stamps_of(project, _files_in(project))


def _stamps_of(folder: Path, names: Iterable[str]) -> dict[str, list[int]]:
    stamps = ((each, stamp_of(f"{folder}/{each}")) for each in names)
    return {each: list(stamp) for each, stamp in stamps if stamp}


def updated_copy(project: Path, godot: Godot, progress: Callable[[str], None]) -> ProjectCopy:
    """Copies what has changed, and has Godot import it if need be. Raises GameError."""
    settings, stamps = settings_in(read_text(project / PROJECT_FILE, [])), stamps_in(project)
    _check_engine(settings, stamps, godot)
    key = os.fsencode(f"{project} {godot.title} {VERSION}")
    home = _games_folder() / digest_of(key)[:16]
    _check_cache(project, home)
    main = settings.value("application/run/main_scene")
    revision = digest_of(json.dumps(stamps, sort_keys=True).encode())
    copy = ProjectCopy(
        project,
        home / "project",
        revision,
        int(settings.tick_rate.value),
        main if isinstance(main, str) else "",
        settings.version or (),
    )
    try:
        copy.runs_folder.mkdir(parents=True, exist_ok=True)
        with FileLock(home / "lock"):
            _update(copy, stamps, godot, progress)
    except OSError as error:
        raise GameError(
            f"the project cannot be copied: {error.filename}: {describe_os_error(error)}"
        ) from None
    return copy


def version_mismatch(saved_by: tuple[int, ...], godot: Godot) -> str:
    """Empty unless the project is newer than the engine."""
    newer = (
        f"the project was saved by Godot {'.'.join(map(str, saved_by))}, which is newer than {godot.title}"
    )
    return newer if saved_by > godot.version[:2] else ""


def _check_engine(settings: Settings, files: dict[str, list[int]], godot: Godot) -> None:
    if settings.value("config_version") != 5:
        raise GameError(
            "this is a Godot 3 project, which Godot 4 cannot run: import it unrun, or use the Godot 3 logger"
        )
    # The editor raises a project's version as it opens it, so one of the very next release mostly runs.
    if (settings.version or ()) > (godot.version[0], godot.version[1] + 1):
        raise GameError(
            f"{version_mismatch(settings.version or (), godot)}: choose the Godot that you edit it in"
        )
    scripts = [each for each in files if each.endswith(".cs") and not each.startswith("addons/")]
    if scripts and not godot.has_csharp:
        raise GameError(
            f"the project has C# scripts, such as {scripts[0]}, but {godot.path} was built without C#: "
            "choose the .NET edition of Godot"
        )


def _games_folder() -> Path:
    return user_cache_path("probe-studio") / "games"


def _check_cache(project: Path, home: Path) -> None:
    """A hidden folder is no part of a project, and CI often keeps its cache in one."""
    real, cache = project.resolve(), home.resolve()
    if cache.is_relative_to(real) and not any(each[0] == "." for each in cache.relative_to(real).parts):
        raise GameError(
            f"our copy of the project would lie inside it, in {home}: move the cache, as with XDG_CACHE_HOME"
        )


def _files_in(project: Path) -> Iterator[str]:
    """Godot leaves out hidden folders too. A link is followed, unless it leads back or to our copies."""
    cache = _games_folder().resolve()

    def leads_back(folder: str, name: str) -> bool:
        is_link = os.path.islink(link := f"{folder}/{name}")
        places = (Path(folder).resolve(), cache) if is_link else ()
        return any(each.is_relative_to(Path(link).resolve()) for each in places)

    # The window asks again and again, and a `Path` for each file would take most of the time.
    for folder, folders, files in os.walk(project, followlinks=True):
        folders[:] = [each for each in folders if each[0] != "." and not leads_back(folder, each)]
        inside = "".join(f"{each}/" for each in Path(folder).relative_to(project).parts)
        yield from (inside + each for each in files if os.path.isfile(f"{folder}/{each}"))


def _update(
    copy: ProjectCopy, stamps: dict[str, list[int]], godot: Godot, progress: Callable[[str], None]
) -> None:
    record = copy.folder.parent / "copied.json"
    before: dict[str, Any] = json.loads(text_if_any(record) or "{}")
    os.utime(record.parent)
    _remove_old(copy.runs_folder, _OLDEST_RUN)  # A process that was killed could not tidy up.
    _remove_old(record.parent.parent, _OLDEST_COPY)
    # A game may write to res://, and a file of the copy that it has changed is copied again.
    written = _stamps_of(copy.folder, filter(_is_kept_by_import, stamps))
    spoilt = {each for each, stamp in before.get("written", {}).items() if written.get(each) != stamp}
    if before.get("stamps") == stamps and not spoilt:
        return
    record.unlink(missing_ok=True)  # If this is cut short, the next copy starts afresh.
    progress("Copying the project")
    if not before:
        shutil.rmtree(copy.folder, ignore_errors=True)
    # The editor's own cache spares most of an import, and holds what a C# project has built.
    if (copy.project / (cache := ".godot/mono" if before else ".godot")).is_dir():
        for name in _files_in(copy.project / cache):
            _copy_file(copy, f"{cache}/{name}")
    known, names = before.get("stamps", {}), before.get("names", {})
    changed = [each for each in stamps if stamps[each] != known.get(each) or each in spoilt]
    for gone in known.keys() - stamps.keys():
        (copy.folder / gone).unlink(missing_ok=True)
    found = {each: names[each] for each in names if each in stamps} | {
        each: _copied(copy, each) for each in changed
    }
    found = {each: some for each, some in found.items() if some}
    (copy.folder / "override.cfg").write_text(
        text_if_any(copy.project / "override.cfg") + _OVERRIDES, "utf-8"
    )
    is_ready = not before and is_imported(copy.project, stamps, found)
    if not is_ready and (found != names or any(map(_IMPORTED.search, changed))):
        progress("Godot is importing the project's files")
        _import(copy, godot, progress)
    written = _stamps_of(copy.folder, filter(_is_kept_by_import, stamps))
    record.write_text(json.dumps({"stamps": stamps, "names": found, "written": written}))


def _remove_old(folder: Path, seconds: float) -> None:
    for each in folder.iterdir():
        with suppress(FileNotFoundError):  # Its own process may remove it first.
            if time.time() - each.stat().st_mtime > seconds:
                shutil.rmtree(each, ignore_errors=True)


def _is_kept_by_import(name: str) -> bool:
    return not name.endswith((".import", ".uid"))


def _copy_file(copy: ProjectCopy, name: str) -> Path:
    """The copy can be written to, whatever the original's rights, and is never a link."""
    target = copy.folder / name
    target.parent.mkdir(parents=True, exist_ok=True)
    target.unlink(missing_ok=True)
    return shutil.copyfile(copy.project / name, target)


def _copied(copy: ProjectCopy, name: str) -> list[str]:
    """Returns the file's class name or id, of which only an import tells Godot."""
    source, target = copy.project / name, _copy_file(copy, name)
    if not name.endswith(_TEXT):
        return []
    text = text_if_any(source)
    if name.endswith(".gd") and (rewritten := instrumented(text, f"res://{name}")) != text:
        target.write_text(rewritten, "utf-8", newline="\n")
    return _NAMES.findall(text)


def _import(copy: ProjectCopy, godot: Godot, progress: Callable[[str], None]) -> None:
    # Recovery mode keeps the project's editor plugins from running.
    arguments = "--path", copy.folder, "--import", "--recovery-mode"
    with (
        tempfile.TemporaryDirectory(dir=copy.runs_folder, ignore_cleanup_errors=True) as home,
        open(os.devnull, "wb") as output,
        closing(ProcessGroup()) as group,
    ):
        process = start_godot(godot, arguments, Path(home), output, group)
        due = time.monotonic() + _LONGEST_IMPORT
        try:
            while process.poll() is None:
                if time.monotonic() > due:
                    raise GameError(f"Godot did not finish importing the project in {_LONGEST_IMPORT} s")
                progress("Godot is importing the project's files")
                with suppress(subprocess.TimeoutExpired):
                    process.wait(0.1)
        finally:
            process.kill()
            process.communicate()
