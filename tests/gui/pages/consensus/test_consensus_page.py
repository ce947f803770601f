from contextlib import closing

from PySide6.QtCore import Qt
from support.readers import design, make_study, read
from support.user import User

from sonocadx.engine.observer.readings import compared_ratings
from sonocadx.engine.storage.project import Project


def test_a_panel_settles_one_lesion_by_key_and_the_rest_by_majority(desk, qtbot, tmp_path):
    study, user = make_study(tmp_path), User(desk, qtbot)
    with closing(Project(study)) as project:
        design(project, readers=("Ann", "Bo", "Cy"), sessions=1)
        read(project)
    page = desk.open(study).show_page("consensus")
    user.settle()
    assert "read at least twice" in page.nothing.text()
    project = desk.window.workspace.session.project
    for reader in ("Bo", "Cy"):
        read(project, reader=reader, term=1)
    for name in ("observers", "consensus"):
        desk.window.workspace.show_page(name)
    user.settle()
    form = page.form
    assert [row[:2] for row in form.answers.rows] == [
        ["Ann S1", "oval"],
        ["Bo S1", "round"],
        ["Cy S1", "round"],
    ]
    assert "zebra" not in form.lesion.currentText()
    user.press("3", Qt.Key.Key_Return)
    assert len(form.consensus.open) == 5
    user.press("11111", Qt.Key.Key_Return)
    assert (form.lesion.currentIndex(), form.form.response.choices) == (1, {})
    user.click(form.majority)
    desk.messages()[0].buttons()[0].click()
    user.settle()
    final = [rating for rating in compared_ratings(project)[0].ratings if rating.reader == "Consensus"]
    assert [min(rating.terms["shape"]) for rating in final] == [
        "irregular",
        "round",
        "round",
        "round",
        "round",
    ]
