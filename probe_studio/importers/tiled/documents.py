"""A map, a tileset or a template as Tiled's JSON lays it out, whichever way it was saved."""

from pathlib import Path
from typing import Any
from xml.etree.ElementTree import Element, TreeBuilder
from xml.parsers import expat

from probe_studio.common.errors import SceneError
from probe_studio.common.json_parsing import parse_json
from probe_studio.common.json_values import MAX_NESTING, mapping, shown
from probe_studio.importers.level import Level

_LAYER_TYPES = {"layer": "tilelayer", "objectgroup": "objectgroup", "group": "group"}
_LISTS = {("map", "tileset"): "tilesets", ("tileset", "tile"): "tiles", ("objectgroup", "object"): "objects"}
_XML_ENDS_EARLY = {
    expat.errors.codes[message]
    for message in (expat.errors.XML_ERROR_NO_ELEMENTS, expat.errors.XML_ERROR_UNCLOSED_TOKEN)
}


def read_document(path: Path, kind: str, level: Level) -> dict[str, Any]:
    """`kind` is "map", "tileset" or "template". The content decides between XML and JSON, not the suffix."""
    text = level.read_text(path)
    first = text.lstrip()[:1]
    if first == "<":
        root = _parse_xml(text.lstrip(), level)
        document, found = _as_json(root), root.tag
    elif first == "{":
        document = mapping(parse_json(text, f"a Tiled {kind}"), "the top level")
        found = document.get("type") or kind
    else:
        raise SceneError(f"this is not a Tiled {kind}, in XML or JSON" if first else "the file is empty")
    if found != kind:
        hint = "; import a map that uses it" if kind == "map" and found in ("tileset", "template") else ""
        raise SceneError(f"this is not a Tiled {kind}: it holds {shown(found)}{hint}")
    return document


def _parse_xml(text: str, level: Level) -> Element:
    parser, builder, depth = expat.ParserCreate(), TreeBuilder(), 0

    def start(tag: str, attributes: dict[str, str]) -> None:
        nonlocal depth
        depth += 1
        if depth > MAX_NESTING:
            raise SceneError(f"line {parser.CurrentLineNumber}: nested more than {MAX_NESTING} levels deep")
        level.work()
        builder.start(tag, attributes)

    def end(tag: str) -> None:
        nonlocal depth
        depth -= 1
        builder.end(tag)

    def doctype(_name: str, _system: str | None, _public: str | None, has_declarations: bool) -> None:
        # Old maps name a DTD, which expat does not fetch. Only declarations in the file can expand.
        if has_declarations:
            raise SceneError(
                f"line {parser.CurrentLineNumber}: its DOCTYPE declares entities or the like, "
                "which Tiled never writes and which are not expanded"
            )

    parser.buffer_text = True
    parser.StartElementHandler, parser.EndElementHandler = start, end
    parser.CharacterDataHandler, parser.StartDoctypeDeclHandler = builder.data, doctype
    try:
        parser.Parse(text, True)
    except expat.ExpatError as error:
        ends_early = error.code in _XML_ENDS_EARLY
        cause = "the file is cut short" if ends_early else f"not valid XML: {expat.ErrorString(error.code)}"
        raise SceneError(f"line {error.lineno}, column {error.offset + 1}: {cause}") from None
    return builder.close()


def _as_json(element: Element) -> dict[str, Any]:
    """Numbers stay text, which `Fields` converts."""
    values: dict[str, Any] = dict(element.attrib)
    lists: dict[str, list[dict[str, Any]]] = {"layers": []} if element.tag == "map" else {}
    for child in element:
        if element.tag in ("map", "group") and child.tag in _LAYER_TYPES:
            lists.setdefault("layers", []).append(_as_json(child) | {"type": _LAYER_TYPES[child.tag]})
        elif key := _LISTS.get((element.tag, child.tag)):
            lists.setdefault(key, []).append(_as_json(child))
        elif child.tag == "properties":
            lists["properties"] = [dict(each.attrib) for each in child]
        elif child.tag == "data":
            values |= _data(child)
        elif child.tag == "image":
            values |= {"imagewidth": child.get("width"), "imageheight": child.get("height")}
            values |= {"image": child.get("source"), "transparentcolor": child.get("trans")}
        elif child.tag in ("polygon", "polyline"):
            values[child.tag] = [pair.split(",") for pair in child.get("points", "").split()]
        elif child.tag in ("ellipse", "capsule", "point", "text"):
            values[child.tag] = True
        else:
            values[child.tag] = _as_json(child)
    return values | lists


def _data(data: Element) -> dict[str, Any]:
    def cells(holder: Element) -> str:
        if data.get("encoding") or holder.find("tile") is None:
            return holder.text or ""
        return ",".join(tile.get("gid", "0") for tile in holder.findall("tile"))

    return {
        "encoding": data.get("encoding"),
        "compression": data.get("compression"),
        "chunks": [{**chunk.attrib, "data": cells(chunk)} for chunk in data.findall("chunk")],
        "data": cells(data),
    }
