from PySide6.QtCore import Qt, QUrl


def test_help_opens_the_manual_which_can_be_searched_and_followed(desk, qtbot):
    qtbot.keyClick(desk.window, Qt.Key.Key_F1, Qt.KeyboardModifier.ShiftModifier)
    manual = desk.window.menus.manual
    assert "for research, not diagnosis" in manual.page.toPlainText()
    everything = manual.contents.count()
    qtbot.keyClicks(manual.search, "obuchowski")
    assert 0 < manual.contents.count() < everything
    manual.contents.setCurrentRow(0)
    assert manual.page.textCursor().selectedText() == "Obuchowski"
    manual.search.clear()
    manual.contents.setCurrentRow(0)
    manual.page.anchorClicked.emit(QUrl("development/architecture.md#blinding"))
    assert manual.page.toPlainText().startswith("Architecture")
    assert manual.page.verticalScrollBar().value() > 0
    for elsewhere in ("https://example.invalid/", "../reference/read_project.py"):
        manual.page.anchorClicked.emit(QUrl(elsewhere))
        assert manual.page.toPlainText().startswith("Architecture")
    manual.page.anchorClicked.emit(QUrl("../guides/reader.md"))
    assert manual.page.toPlainText().startswith("For readers")
