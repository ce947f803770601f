import sonocadx


def test_one_press_leaves_out_each_site_and_the_result_is_kept(desk, small_demo, cli):
    for place, lesion in enumerate(sonocadx.open_project(small_demo).lesions().sort_values("label")["case"]):
        cli.text("cases", small_demo, "--set", lesion, f"site={'ABC'[place % 3]}")
    page = desk.open(small_demo).show_page("sites")
    desk.settle()
    page.start.click()
    desk.settle()
    assert "At a site that it was not trained on" in page.view.summary.text()
    assert [row[0] for row in page.view.tables[0].model.rows] == ["A", "B", "C", "All"]
    page.repeat.click()
    desk.settle()
    assert "came out the same" in page.origin.text()
