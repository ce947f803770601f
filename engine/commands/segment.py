"""`sonocadx segment`."""

from argparse import Namespace

from sonocadx.engine.commands.console import Output, with_progress
from sonocadx.engine.wording import count_of
from sonocadx.engine.workflows.segment import segment_clicks


def run(options: Namespace) -> Output:
    written = with_progress(segment_clicks(options.clicks, options.out))
    lines = [f"Wrote {count_of(len(written), 'mask')} to {options.out}."]
    lines += [f"  Review {one.mask}: {', '.join(one.doubts)}" for one in written if one.doubts]
    return Output({"masks": [one._asdict() for one in written]}, "\n".join(lines))
