"""Colliders whose saved size may not be the one that the game gives them."""

import re
from collections import defaultdict
from functools import cache

from probe_studio.common.words import first_few
from probe_studio.importers.godot.placing import PlacedNode
from probe_studio.importers.godot.project import Project
from probe_studio.importers.level import Level

_RESIZES = re.compile(
    r"^(@tool|tool[ \t]*$)|^[ \t]*\[(\w+, *)?Tool\b"
    r"|^[^#\n]*\b(shape(\.(size|extents|radius|height)(\.[xy])?)?|polygon) *[-+*/]?=(?!=)",
    re.MULTILINE,
)
_MOST_NAMED = 20


def name_resizable(shapes: list[PlacedNode], project: Project, level: Level) -> None:
    """Report the shapes under a tool script, or under a script that assigns to a shape."""
    resizes = cache(_RESIZES.search)
    by_script = defaultdict(list)
    for shape in shapes:
        level.work()
        for above in shape.lineage():
            source = project.script(above.node.properties.given("script"))
            if source and resizes(source.text):
                by_script[source.name].append(shape.path)
                break
    for script, names in by_script.items():
        listed = first_few(names, _MOST_NAMED)
        level.assume(f"These have their saved size, but {script} is not run, and may resize them: {listed}.")
