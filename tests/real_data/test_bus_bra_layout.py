"""BUS-BRA's table and masks are understood as they are published."""

from collections import Counter

from sonocadx.engine.importing.find_files import Listing
from sonocadx.engine.importing.offer_table import offer_table
from sonocadx.engine.importing.pair_masks import sort_files
from sonocadx.engine.tables.pathology import read_mapped


def test_every_view_has_its_row_and_its_mask(bus_bra):
    files = Listing([bus_bra]).files
    offer = offer_table(files, {})
    sheet = read_mapped(offer.mapping)
    assert (sheet.path.name, offer.doubt) == ("bus_data.csv", "")
    assert Counter(truth.pathology for truth in sheet.truth.values()) == {"benign": 722, "malignant": 342}
    assert len({variables["scanner"] for variables in sheet.variables.values()}) == 4
    views = [source for source in sort_files(files, sheet)[0] if source.entry]
    assert len(views) == 1875
    for view in views:
        assert [mask.file.path.name for mask in view.masks] == [view.path.name.replace("bus", "mask")]
