"""The pages of the manual, where their links lead, and a search of them."""

import re
from pathlib import Path
from typing import NamedTuple

from probe_studio.common.bundled import DOCS, README

_HEADING_OR_CODE = re.compile(r"(?ms)^```.*?^```|^#+ ([^\n]*)")
_LINK_TARGET = re.compile(r"\]\([^)]*\)")


class Section(NamedTuple):
    page: Path
    heading: str
    text: str


def anchor_of(heading: str) -> str:
    return re.sub(r"\W+", "-", heading.lower())


def sections_of(page: Path) -> list[Section]:
    """The first has the page's title."""
    text = page.read_text("utf-8")
    headings = [each for each in _HEADING_OR_CODE.finditer(text) if each[1]]
    ends = [each.start() for each in headings[1:]] + [len(text)]
    return [
        Section(page, heading[1].replace("`", ""), _LINK_TARGET.sub("", text[heading.start() : end]))
        for heading, end in zip(headings, ends, strict=True)
    ]


def manual_pages() -> list[Path]:
    """The README, and then the order of its table of pages. The formats follow the page on importing."""
    readme = README.read_text("utf-8")

    def place(page: Path) -> tuple[int, bool, Path]:
        is_format = page.parent != DOCS
        return readme.rfind(f"docs/{'importing.md' if is_format else page.name}"), is_format, page

    return [README, *sorted(DOCS.rglob("*.md"), key=place)]


def search(sections: list[Section], query: str) -> list[Section]:
    """The sections that hold every word: first by their heading, and then by how often."""
    words = query.casefold().split()

    def rank(section: Section) -> tuple[int, int]:
        heading, text = section.heading.casefold(), section.text.casefold()
        return -sum(word in heading for word in words), -sum(map(text.count, words))

    return sorted(
        (each for each in sections if all(word in each.text.casefold() for word in words)), key=rank
    )


def link_target(page: Path, link: str) -> Path:
    """An installed manual lies inside the package, so a link to the source leads out of its folder."""
    target = (page.parent / link).resolve() if link else page
    package = Path(__file__).resolve().parent.parent
    as_linked = README.parent / package.name
    return package / target.relative_to(as_linked) if target.is_relative_to(as_linked) else target
