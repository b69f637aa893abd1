import re

import pytest
from PySide6.QtCore import QPoint, Qt, QUrl
from PySide6.QtGui import QDesktopServices, QTextCursor
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QLineEdit, QTreeWidget

from probe_studio.common.bundled import DOCS, METHOD_PAGE, README
from probe_studio.common.manual import anchor_of, manual_pages
from probe_studio.ui.dialogs.manual import Manual


@pytest.fixture
def manual(user):
    user.choose("Manual")
    return user.window.findChild(Manual)


def click_link(view, text):
    found = view.document().find(text)
    while not found.charFormat().isAnchor():
        found = view.document().find(text, found)
        assert not found.isNull()
    found.setPosition(found.selectionStart() + 2)
    view.setTextCursor(found)
    QTest.mouseClick(view.viewport(), Qt.LeftButton, pos=view.cursorRect(found).center())


def headings_in_view(view):
    headings = [each for each in view.blocks() if each.blockFormat().headingLevel()]
    seen = view.viewport().rect()
    return [anchor_of(each.text()) for each in headings if seen.contains(view.cursorRect(QTextCursor(each)))]


def test_a_link_opens_its_page_and_back_returns_to_the_same_place(user, manual):
    assert manual.page == README
    assert not manual.back.isEnabled()
    click_link(manual.view, "Editing")
    assert (manual.page.name, manual.contents.currentItem().text()) == ("editing.md", "Editing")
    user.push(manual.back)
    assert manual.page == README
    assert "manual" in headings_in_view(manual.view)
    user.push(manual.forward)
    assert manual.page.name == "editing.md"


def test_help_goes_straight_to_the_method_in_the_same_manual(user, manual):
    manual.close()
    user.choose("The article's method")
    assert user.window.findChildren(Manual) == [manual]
    assert (manual.isVisible(), manual.page) == (True, METHOD_PAGE)


def test_every_page_is_listed_and_fits_with_its_pictures_and_every_anchor_is_reached(manual):
    assert manual.contents.count() == len(list(DOCS.rglob("*.md"))) + 1
    manual.resize(1000, 600)
    QApplication.processEvents()
    for page in manual_pages():
        manual.open_page(page)
        text = page.read_text("utf-8")
        assert manual.view.horizontalScrollBar().maximum() == 0, page.name
        pictures = re.findall(r'<img [^>]*width="([1-9]\d*)"', manual.view.toHtml())
        assert len(pictures) == text.count("!["), page.name
        for link, anchor in set(re.findall(r"\]\(([^)#]*#([^)]+))\)", text)):
            manual.page = page
            manual.follow(QUrl(link))
            assert anchor in headings_in_view(manual.view), (page.name, link)


def test_a_search_lists_sections_and_opens_one_with_its_words_marked(manual):
    QTest.keyClicks(manual.query, "SIMULATE sphere")
    assert manual.contents.item(0).text().endswith("Simulate the sphere cast")
    QTest.keyClick(manual.query, Qt.Key_Return)
    assert manual.page == METHOD_PAGE
    assert manual.view.cursorForPosition(QPoint(40, 30)).block().text().endswith("Simulate the sphere cast")
    assert {each.cursor.selectedText().lower() for each in manual.view.extraSelections()} == {
        "simulate",
        "sphere",
    }
    manual.query.setText("<b>(zzz")
    QTest.keyClick(manual.query, Qt.Key_Return)
    assert (manual.contents.count(), manual.status.text()) == (0, "No page has “<b>(zzz”.")


def test_a_link_shows_source_here_and_a_web_page_in_the_browser(manual, monkeypatch):
    monkeypatch.setattr(QDesktopServices, "openUrl", (opened := []).append)
    manual.open_page(METHOD_PAGE)
    manual.follow(QUrl("https://example.org/a"))
    assert (opened, manual.page) == ([QUrl("https://example.org/a")], METHOD_PAGE)
    manual.follow(QUrl("../tests/vectors"))
    assert manual.status.text() == "tests/vectors is in Probe Studio's source repository."
    click_link(manual.view, "near_far.py")
    assert "def probe(" in manual.view.toPlainText()


def test_code_and_links_follow_the_theme(user, manual):
    for name in ("dark", "light"):
        user.bench.choose_theme(name)
        user.qtbot.waitUntil(lambda: user.studio.theme.colour("accent").name() in manual.view.toHtml())
        code = manual.view.document().find("pip install").blockFormat().background().color()
        assert abs(code.lightness() - manual.view.palette().text().color().lightness()) > 150


def test_the_shortcuts_are_searched_by_name_or_by_key(user):
    found = []

    def search(dialog):
        listed = dialog.findChild(QTreeWidget)
        for query in ("EXPORT pic", "ctrl+shift+s"):
            dialog.findChild(QLineEdit).setText(query)
            [group] = map(listed.topLevelItem, range(listed.topLevelItemCount()))
            found.append([group.child(row).text(0) for row in range(group.childCount())])

    with user.answering(search):
        user.keys("F1")
    assert found == [["Export picture"], ["Save as"]]
