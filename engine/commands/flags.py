"""Several commands take these flags."""

import os
from argparse import ArgumentParser, ArgumentTypeError, Namespace

from sonocadx.engine.core.errors import InputError


def whole_number(text: str) -> int:
    if not text.isdecimal() or int(text) >= 2**63:
        raise ArgumentTypeError(f"'{text}' is not a whole number from 0 to 2⁶³ − 1")
    return int(text)


def keywords(text: str) -> tuple[str, ...]:
    """Split a flag that takes several words, in any letter case, at commas or spaces."""
    return tuple(dict.fromkeys(text.lower().replace(",", " ").split()))


def add_seed(parser: ArgumentParser) -> None:
    parser.add_argument("--seed", type=whole_number, default=0, metavar="S", help="default: 0")


def add_jobs(parser: ArgumentParser) -> None:
    parser.add_argument("--jobs", type=int, default=-1, metavar="J", help="cores to use (default: -1, all)")


def jobs_of(options: Namespace) -> int | None:
    if options.jobs < 1 and options.jobs != -1:
        raise InputError("--jobs must be 1 or more, or -1 for all cores.")
    return None if options.jobs == -1 else int(min(options.jobs, 4 * (os.cpu_count() or 1)))


def add_keep_flagged(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--keep-flagged", action="store_true", help="measure views with colour flow or calipers too"
    )


def add_features(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--features",
        default="",
        metavar="FILE.csv",
        help="your own features, such as pyradiomics' output, joined to the project's lesions by case",
    )
