"""A table that is too wide for the page is cut into parts."""

import pytest

from sonocadx.engine.render.table import TextTable
from sonocadx.engine.report.column_widths import TEXT_MM, column_widths, page_wide_parts


def test_a_wide_table_is_cut_into_parts_that_fit_and_lose_no_cell():
    header = ["Trained on", *(f"Reader {at} S1" for at in range(40))]
    rows = [
        [name, *(f"0.{row}{at:02d} (0.100 to 0.900)" for at in range(40))] for row, name in enumerate("ab")
    ]
    parts = list(page_wide_parts(TextTable("", header, rows)))
    assert [
        [name, *(cell for part in parts for cell in part.rows[at][1:])] for at, name in enumerate("ab")
    ] == rows
    for part in parts:
        assert sum(column_widths(part)) == pytest.approx(TEXT_MM)
        assert min(column_widths(part)[1:]) > 28  # What that cell takes in 8-point Arial.
