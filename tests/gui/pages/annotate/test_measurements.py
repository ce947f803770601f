from sonocadx.imaging.features.extended import measure_added
from sonocadx.imaging.outlines import from_runs


def test_the_extended_tab_follows_the_outline_on_screen(desk, small_demo):
    workspace = desk.open(small_demo)
    page, project = workspace.page("annotate"), workspace.session.project

    def shown():
        desk.settle()
        return [label.text().split()[0] for label in page.measurements.added]

    def expected():
        view = page.viewer.display.view
        scan = project.scan(view)
        return [
            f"{value:z.2f}" for value in measure_added(scan, from_runs(project.mark(view).runs, scan.shape))
        ]

    page.measurements.tabs.setCurrentIndex(1)
    first = shown()
    assert first == expected()
    page.commands.named["Use imported mask"].trigger()
    assert shown() == expected() != first
    page.commands.named["Remove mark"].trigger()
    desk.messages()[0].buttons()[0].click()
    assert set(shown()) == {"–"}
