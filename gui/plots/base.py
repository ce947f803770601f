"""The results that the repeatability page's figures show."""

from typing import NamedTuple

from sonocadx.engine.repeatability.results import ProtocolResults, Results


class Shown(NamedTuple):
    """The results, and the user's place in them."""

    results: Results
    one: ProtocolResults
    case: int
