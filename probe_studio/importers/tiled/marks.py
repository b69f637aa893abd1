"""What names, classes and properties suggest. Tiled itself marks nothing as solid, one-way or a trigger."""

from probe_studio.importers.names import Mark, marks_of_names, marks_of_properties
from probe_studio.importers.tiled.fields import Fields


def marks_of(part: Fields, *names: str) -> Mark:
    """Of a layer, an object or a tile, from `names`, its class and its properties."""
    return marks_of_names(*names, part.text("class")) | marks_of_properties(_properties(part))


def _properties(part: Fields) -> dict[str, object]:
    if isinstance(old_style := part.values.get("properties"), dict):  # Before Tiled 1.2.
        return old_style
    return {
        # A property that is a class is there to say that the object is one.
        each.text("name"): each.text("type") == "class" or each.values.get("value")
        for each in part.parts("properties", "property")
    }
