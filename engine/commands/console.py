"""The commands share a progress bar, warnings, and the two forms of their output."""

import json
import sys
from collections.abc import Iterator
from contextlib import closing
from typing import Any, NamedTuple

from tqdm import tqdm

from sonocadx.engine.core.jobs import Job, Progress, Result, finish
from sonocadx.engine.render.outcome import Outcome


class Output(NamedTuple):
    document: dict[str, Any]
    text: str
    status: int = 0
    """This is the exit code."""

    def json_pieces(self) -> Iterator[str]:
        """Encode the document. An iterator is a long list whose items come encoded, one by one."""
        encode = json.JSONEncoder(allow_nan=False).encode
        yield "{"
        for place, (key, value) in enumerate(self.document.items()):
            yield f"{', ' if place else ''}{encode(key)}: "
            if isinstance(value, Iterator):
                yield "["
                yield from (f"{', ' if at else ''}{item.decode()}" for at, item in enumerate(value))
                yield "]"
            else:
                yield encode(value)
        yield "}"


def warn(*messages: str) -> None:
    for message in messages:
        tqdm.write(message, sys.stderr)


def outcome_output(outcome: Outcome) -> Output:
    warn(*outcome.notes)
    return Output({"simulated": outcome.simulated, "notes": outcome.notes, **outcome.document}, str(outcome))


def with_progress(job: Job[Result]) -> Result:
    """The bar shows only on a terminal."""
    with closing(tqdm(disable=None, leave=False, unit="", file=sys.stderr)) as bar:

        def show(progress: Progress) -> None:
            if bar.disable:
                return
            if bar.desc != progress.stage:
                bar.set_description_str(progress.stage, refresh=False)
                bar.reset(progress.total)
            bar.update(progress.done - bar.n)

        return finish(job, show)
