"""This module checks that the history is as it was written, and that the other files are of its date."""

from collections.abc import Iterator, Mapping

from sonocadx.engine.core.errors import MISSING
from sonocadx.engine.storage.trail import CUT_SHORT, Anchor, Part, chained, part_name
from sonocadx.engine.study.history import LOSS

ALTERED = "the history was altered after it was written"
OLDER = "the file is older than the history says, so later changes to it are lost"


def given_up(parts: Mapping[int, Part]) -> set[str]:
    last = {entry.file: entry.what for part in parts.values() for entry in part.entries}
    return {name for name, what in last.items() if what == LOSS}


def broken_links(parts: Mapping[int, Part]) -> Iterator[tuple[str, str]]:
    for number, part in parts.items():
        if number and number - 1 not in parts:
            yield part_name(number - 1), MISSING
        elif number and parts[number - 1].hash != part.previous:
            yield part_name(number - 1), ALTERED if part.previous else CUT_SHORT


def trail_problems(parts: Mapping[int, Part], anchors: Mapping[str, Anchor]) -> Iterator[tuple[str, str]]:
    """Yield each file at fault, given the readable parts in order and the whole files' anchors."""
    hashes, written = {}, {}
    for number, part in parts.items():
        hashes[number] = [part.previous]
        for row, entry in enumerate(part.entries, 1):
            hashes[number].append(chained(hashes[number][-1], [entry]))
            written[entry.file] = number, row
        if hashes[number][-1] != part.hash:
            yield part_name(number), ALTERED
    yield from broken_links(parts)
    for name, anchor in anchors.items():
        known = hashes.get(anchor.part, [])
        if anchor.rows and anchor.rows >= len(known):
            yield part_name(anchor.part), CUT_SHORT
        elif anchor.rows and known[anchor.rows] != anchor.hash:
            yield part_name(anchor.part), ALTERED
        if anchor[:2] < written.get(name, (0, 0)):
            yield name, OLDER
