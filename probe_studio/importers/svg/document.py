"""An SVG file as a tree of elements, each with its styles applied and its line number."""

import re
from collections import Counter, defaultdict
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple
from xml.parsers import expat

from probe_studio.common.errors import SceneError, check_limit
from probe_studio.common.json_values import shown
from probe_studio.importers.level import Level

MOST_ELEMENTS = 500_000
DEEPEST = 200  # Elements within elements, those brought in by <use> included.
_MOST_ENTITY_TEXT = 2**24  # Characters.
_NAMESPACE = "http://www.w3.org/2000/svg"
_PROPERTIES = frozenset(
    {"fill", "fill-rule", "display", "visibility", "clip-path", "mask"}
    | {"transform", "transform-origin", "transform-box"}
)
_SIMPLE_SELECTOR = re.compile(r"(\*|[\w-]+)?([.#][\w-]+)*")
_IMPORTANT = "!important"


@dataclass(eq=False)
class Element:
    tag: str
    attributes: dict[str, str]
    line: int
    children: list["Element"] = field(default_factory=list)

    def get(self, key: str, default: str = "") -> str:
        return self.attributes.get(key, "").strip() or default

    @property
    def given_names(self) -> list[str]:
        """What editors show comes before the id."""
        return [name for key in ("inkscape:label", "data-name", "serif:id", "id") if (name := self.get(key))]

    @property
    def name(self) -> str:
        return next(iter(self.given_names), f"{self.tag} (line {self.line})")


class SvgDocument(NamedTuple):
    root: Element
    by_id: dict[str, Element]

    def target_of(self, use: Element) -> Element | None:
        link = use.get("href")
        return self.by_id.get(link[1:]) if link.startswith("#") else None


def load(path: Path, level: Level) -> SvgDocument:
    text = level.read_text(path)
    if not text.strip():
        raise SceneError("the file is empty")
    elements, sheet = _parse(text, level)
    if elements[0].tag != "svg":
        raise SceneError(f"this is not an SVG drawing: its first element is {shown(elements[0].tag)}")
    _apply_styles(elements, sheet, level)
    return SvgDocument(elements[0], {each.get("id"): each for each in reversed(elements) if each.get("id")})


def _parse(text: str, level: Level) -> tuple[list[Element], str]:
    """Every element in the file's order, and the text of its style sheets."""
    parser = expat.ParserCreate()
    elements, unclosed, sheet, prefixes = list[Element](), list[Element](), list[str](), {"svg"}
    body = text.lstrip()
    blank_lines = text.count("\n", 0, len(text) - len(body))
    mentions, entity_text = Counter(re.findall(r"&([^\s&;#]+);", body)), 0

    def line() -> int:
        return parser.CurrentLineNumber + blank_lines

    def start(tag: str, attributes: dict[str, str]) -> None:
        level.work()
        if len(unclosed) >= DEEPEST:
            raise SceneError(f"line {line()}: elements are nested over {DEEPEST} deep, which is the limit")
        check_limit(len(elements) + 1, MOST_ELEMENTS, "it has", "elements")
        for key, value in list(attributes.items()):
            if key.startswith("xmlns:") and value == _NAMESPACE:
                prefixes.add(key.removeprefix("xmlns:"))
            elif key.endswith(":href"):
                attributes.setdefault("href", value)
        prefix, _, local = tag.rpartition(":")
        element = Element(local if prefix in prefixes else tag, attributes, line())
        if unclosed:
            unclosed[-1].children.append(element)
        unclosed.append(element)
        elements.append(element)

    def characters(data: str) -> None:
        if unclosed and unclosed[-1].tag == "style":
            sheet.append(data)

    def entity(name: str, _is_parameter: bool, value: str | None, *_: str | None) -> None:
        # Illustrator writes plain entities, so they cannot all be refused.
        nonlocal entity_text
        if re.search(r"&(?!#|(amp|lt|gt|quot|apos);)", value or ""):
            raise SceneError(f"line {line()}: the entity {shown(name)} holds others, so is not expanded")
        entity_text += len(value or "") * mentions[name]
        check_limit(entity_text, _MOST_ENTITY_TEXT, f"line {line()}: entities expand to", "characters")

    def external(_context: str | None, _base: str | None, source: str | None, _public: str | None) -> int:
        level.cannot_read("it is in another file", f"{source} (line {line()})")
        return 1

    parser.StartElementHandler = start
    parser.EndElementHandler = lambda _: unclosed.pop()
    parser.CharacterDataHandler = characters
    parser.EntityDeclHandler = entity
    parser.ExternalEntityRefHandler = external
    parser.specified_attributes = True
    all_fed = False
    try:
        parser.Parse(body.encode(errors="replace").decode(), False)
        all_fed = True
        parser.Parse("", True)
    except expat.ExpatError as error:
        cause = "the file is cut short" if all_fed else f"bad XML: {expat.ErrorString(error.code)}"
        raise SceneError(f"line {error.lineno + blank_lines}, column {error.offset + 1}: {cause}") from None
    return elements, "".join(sheet)


class _Rule(NamedTuple):
    rank: tuple[int, ...]  # Of two rules that set one property, the higher wins.
    needs: frozenset[str]  # Such as "rect", ".wall" and "#floor".
    declarations: dict[str, str]


def _declarations(style: str) -> dict[str, str]:
    pairs = (declaration.partition(":") for declaration in style.split(";"))
    return {name: value.strip() for key, _, value in pairs if (name := key.strip().lower()) in _PROPERTIES}


def _rules(sheet: str, level: Level) -> dict[str, list[_Rule]]:
    """By one of the things that each needs, so that an element is tried against only a few."""
    rules = defaultdict(list)
    for order, block in enumerate(re.sub(r"(?s)/\*.*?(\*/|\Z)", "", sheet).split("}")):
        selectors, _, style = block.partition("{")
        if not (declarations := _declarations(style)):
            continue
        for selector in map(str.strip, selectors.rpartition(";")[2].split(",")):
            if not _SIMPLE_SELECTOR.fullmatch(selector):
                level.assume("Style rules that select by more than a tag, classes and an id are ignored.")
                continue
            needs = re.findall(r"[.#]?[\w-]+", selector)
            rank = (selector.count("#"), selector.count("."), len(needs), order)
            rules[needs[-1] if needs else "*"].append(_Rule(rank, frozenset(needs), declarations))
    return rules


def _apply_styles(elements: list[Element], sheet: str, level: Level) -> None:
    rules = _rules(sheet, level)
    for element in elements:
        has = {"*", element.tag, f"#{element.get('id')}", *(f".{c}" for c in element.get("class").split())}
        tried = [rule for key in has for rule in rules.get(key, ())]
        level.work(len(tried))
        matching = sorted((rule for rule in tried if rule.needs <= has), key=lambda rule: rule.rank)
        styles = [*(rule.declarations for rule in matching), _declarations(element.get("style"))]
        pairs = [pair for style in styles for pair in style.items()]
        for key, value in sorted(pairs, key=lambda pair: pair[1].endswith(_IMPORTANT)):
            element.attributes[key] = value.removesuffix(_IMPORTANT)
