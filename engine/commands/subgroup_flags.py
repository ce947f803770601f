"""These flags limit any analysis to some lesions, and break it down by a variable."""

from argparse import ArgumentParser

from sonocadx.engine.cohort.filters import WHERE_HELP


def add_subgroup_flags(parser: ArgumentParser) -> None:
    parser.add_argument("--where", default="", metavar="FILTER", help=WHERE_HELP)
    parser.add_argument(
        "--by",
        default="",
        metavar="VARIABLE",
        help="add the results of each subgroup, such as by site, size or age",
    )
