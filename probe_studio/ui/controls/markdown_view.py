"""A page of Markdown, in the theme's colours."""

from collections.abc import Iterator
from pathlib import Path

from PySide6.QtCore import Qt, QUrl
from PySide6.QtGui import (
    QFontDatabase,
    QImage,
    QResizeEvent,
    QTextBlock,
    QTextCharFormat,
    QTextCursor,
    QTextDocument,
    QTextFormat,
    QTextFrameFormat,
    QTextLength,
    QTextTable,
)
from PySide6.QtWidgets import QTextBrowser, QTextEdit

from probe_studio.common.manual import anchor_of
from probe_studio.ui.theme import Theme

_MARGIN = 20
_TEXT_PIXELS = 14
_FEATURES = QTextDocument.MarkdownFeature.MarkdownDialectGitHub | QTextDocument.MarkdownFeature.MarkdownNoHTML


class MarkdownView(QTextBrowser):
    """Qt reads the Markdown, but gives headings no anchors, and leaves tables, code and pictures bare."""

    def __init__(self) -> None:
        super().__init__(openLinks=False)
        self.setFrameShape(QTextBrowser.Shape.NoFrame)
        self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOn)
        self._pictures: list[tuple[QTextCursor, QImage]] = []

    def show_markdown(self, text: str, folder: Path, theme: Theme) -> None:
        document, font = self.document(), self.font()
        font.setPixelSize(_TEXT_PIXELS)
        document.setDefaultFont(font)
        self.setLineWrapMode(QTextBrowser.LineWrapMode.WidgetWidth)
        document.setUndoRedoEnabled(False)
        edit = QTextCursor(document)
        document.setMarkdown(text, _FEATURES)
        document.setDocumentMargin(_MARGIN)
        edit.beginEditBlock()
        self._pictures = []
        for block in self.blocks():
            _style_block(block, theme)
            for span, style in _spans(block):
                if style.isImageFormat():
                    self._pictures.append((span, QImage(folder / style.toImageFormat().name())))
                else:
                    _style_span(span, style, block, theme)
        for frame in document.rootFrame().childFrames():
            if isinstance(frame, QTextTable):
                _style_table(frame, theme)
        self._fit_pictures()
        edit.endEditBlock()
        self.moveCursor(QTextCursor.MoveOperation.Start)

    def show_source(self, text: str) -> None:
        self._pictures = []
        self.setLineWrapMode(QTextBrowser.LineWrapMode.NoWrap)
        self.document().setDefaultFont(QFontDatabase.systemFont(QFontDatabase.SystemFont.FixedFont))
        self.document().setPlainText(text.expandtabs(4))

    def blocks(self) -> Iterator[QTextBlock]:
        return map(self.document().findBlockByNumber, range(self.document().blockCount()))

    def scroll_to(self, anchor: str, words: list[str], theme: Theme) -> None:
        """Put a heading at the top, mark the words, and bring the first one after it into view."""
        document = self.document()
        headings = (each for each in self.blocks() if each.blockFormat().headingLevel())
        heading = next((each for each in headings if anchor_of(each.text()) == anchor), document.begin())
        document.documentLayout().blockBoundingRect(document.lastBlock())  # This finishes the layout.
        self.setTextCursor(QTextCursor(heading))
        top = document.documentLayout().blockBoundingRect(heading).top()
        self.verticalScrollBar().setValue(round(top) - _MARGIN)
        marks = []
        for word in words:
            found = QTextCursor(document)
            while not (found := document.find(word, found)).isNull():
                marks.append(mark := QTextEdit.ExtraSelection())
                mark.cursor = found
                mark.format.setBackground(theme.colour("warning", 0.35))
        self.setExtraSelections(marks)
        if later := [end for mark in marks if (end := mark.cursor.position()) > heading.position()]:
            first = QTextCursor(document)
            first.setPosition(min(later))
            self.setTextCursor(first)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._fit_pictures()
        super().resizeEvent(event)

    def _fit_pictures(self) -> None:
        """Qt would neither shrink a picture to the page nor scale it smoothly."""
        room, density = self.viewport().width() - 2 * _MARGIN - 2, self.devicePixelRatioF()
        for span, picture in self._pictures:
            indent = round(span.blockFormat().indent() * self.document().indentWidth())
            style, width = span.charFormat().toImageFormat(), min(picture.width(), max(room - indent, 1))
            if style.width() != width:
                scaled = picture.scaledToWidth(
                    round(width * density), Qt.TransformationMode.SmoothTransformation
                )
                self.document().addResource(
                    QTextDocument.ResourceType.ImageResource, QUrl(style.name()), scaled
                )
                style.setWidth(width)
                style.setHeight(scaled.height() / density)
                span.setCharFormat(style)


def _spans(block: QTextBlock) -> Iterator[tuple[QTextCursor, QTextCharFormat]]:
    for each in block.textFormats():
        span = QTextCursor(block)
        span.setPosition(block.position() + each.start)
        span.setPosition(block.position() + each.start + each.length, QTextCursor.MoveMode.KeepAnchor)
        yield span, QTextCharFormat(each.format)


def _is_code(block: QTextBlock) -> bool:
    return block.isValid() and block.blockFormat().hasProperty(QTextFormat.Property.BlockCodeLanguage)


def _style_block(block: QTextBlock, theme: Theme) -> None:
    style, cursor = block.blockFormat(), QTextCursor(block)
    if _is_code(block):
        style.setBackground(theme.colour("window"))
        style.setNonBreakableLines(False)
        style.setTopMargin(0 if _is_code(block.previous()) else 10)
        style.setBottomMargin(0 if _is_code(block.next()) else 10)
    elif not cursor.currentTable():
        style.setTopMargin(22 if style.headingLevel() > 1 else 3 if block.textList() else 10)
        style.setBottomMargin(3 if block.textList() else 10)
    cursor.setBlockFormat(style)


def _style_span(span: QTextCursor, style: QTextCharFormat, block: QTextBlock, theme: Theme) -> None:
    if style.isAnchor():
        style.setForeground(theme.colour("accent"))
    if style.fontFixedPitch() or _is_code(block):
        style.setFontFamilies(QFontDatabase.systemFont(QFontDatabase.SystemFont.FixedFont).families())
        style.clearProperty(QTextFormat.Property.FontPointSize)
        style.setProperty(QTextFormat.Property.FontPixelSize, _TEXT_PIXELS - 1)
        style.setBackground(theme.colour("window"))
    span.setCharFormat(style)


def _style_table(table: QTextTable, theme: Theme) -> None:
    style = table.format()
    style.setBorder(1)
    style.setBorderCollapse(True)
    style.setBorderStyle(QTextFrameFormat.BorderStyle.BorderStyle_Solid)
    style.setBorderBrush(theme.colour("border"))
    style.setTopMargin(10)
    style.setWidth(QTextLength(QTextLength.Type.PercentageLength, 99))  # At 100, the border would overflow.
    style.setCellSpacing(0)
    style.setCellPadding(5)
    table.setFormat(style)
