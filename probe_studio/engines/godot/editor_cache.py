"""Whether the editor's own cache, .godot, is up to date. Godot then need not import the project again."""

import re
from collections.abc import Collection, Mapping, Sequence
from pathlib import Path

from probe_studio.common.files import text_if_any

ASSETS = "png|jpe?g|webp|svg|bmp|tga|wav|ogg|mp3|[ot]tf|woff2?"
_ASSET = re.compile(rf"\.({ASSETS})$", re.I)
_PRODUCT = re.compile(r'"res://(\.godot/imported/[^"]+)"')
_CLASS = re.compile(r'"class": &"(\w+)",[^}]*?"path": "res://([^"]*)"')


def is_imported(project: Path, files: Collection[str], names: Mapping[str, Sequence[str]]) -> bool:
    """`names` has, by file, the lines that declare its class name or its id. In doubt it is not."""
    ignored = tuple(each.removesuffix(".gdignore") for each in files if each.endswith("/.gdignore"))
    files = {each for each in files if not each.startswith(ignored)}
    declared = [(file, line) for file, lines in names.items() if file in files for line in lines]
    classes = {(line.split()[-1], file) for file, line in declared if "class_name" in line}
    with_ids = [file for file, line in declared if "class_name" not in line]
    with_ids += [each.removesuffix(".uid") for each in files if each.endswith(".uid")]
    sources = {each for each in files if _ASSET.search(each) or f"{each}.import" in files}
    try:
        ids = (project / ".godot/uid_cache.bin").read_bytes()
        return (
            classes == set(_CLASS.findall(text_if_any(project / ".godot/global_script_class_cache.cfg")))
            and all(f"res://{each}".encode() in ids for each in with_ids if each in files)
            and all(_has_products(project, each) for each in sources)
            and not any(each.endswith(".gdextension") for each in files)
        )
    except OSError:
        return False


def _has_products(project: Path, source: str) -> bool:
    """Raises OSError if one is missing."""
    products = _PRODUCT.findall((project / f"{source}.import").read_text("utf-8", "replace"))
    return all((project / each).stat().st_mtime >= (project / source).stat().st_mtime for each in products)
