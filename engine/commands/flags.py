"""Flags that several commands take."""

from argparse import ArgumentParser, ArgumentTypeError


def whole_number(text: str) -> int:
    if not text.isdecimal() or int(text) >= 2**63:
        raise ArgumentTypeError(f"'{text}' is not a whole number from 0 to 2⁶³ − 1")
    return int(text)


def add_seed(parser: ArgumentParser) -> None:
    parser.add_argument("--seed", type=whole_number, default=0, metavar="S", help="default: 0")


def add_keep_flagged(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--keep-flagged", action="store_true", help="measure views with colour flow or calipers too"
    )
