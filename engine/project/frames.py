"""These functions give a study and its results as data frames."""

from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
import pandas as pd

from sonocadx.engine.render.spreadsheets import table_records
from sonocadx.engine.render.table import TextTable
from sonocadx.engine.study.features import FeatureTable
from sonocadx.engine.study.ratings import RatingSet
from sonocadx.engine.study.records import Study, Truth


def lesion_frame(study: Study, truth: Mapping[str, Truth]) -> pd.DataFrame:
    rows = []
    for name, lesion in study.lesions.items():
        label, *known = truth.get(name, Truth())
        rows.append([name, lesion.patient, str(label), *known, len(study.views_of[name])])
    frame = pd.DataFrame(rows, columns=["case", "patient", "label", *Truth._fields[1:], "views"])
    return _marked(frame.astype({"age": float}), study.simulated)


def feature_frame(table: FeatureTable) -> pd.DataFrame:
    labels = list(map(table.label, range(len(table.cases))))
    cases = pd.DataFrame({"case": table.cases, "label": labels, "patient": table.patients})
    views = cases.iloc[np.repeat(np.arange(len(cases)), np.diff(table.starts))].reset_index(drop=True)
    return _marked(views.join(pd.DataFrame(table.values, columns=table.names)), table.simulated)


def rating_frame(sets: list[RatingSet]) -> pd.DataFrame:
    """Several terms are joined by &. What was not asked, or could not be assessed, is missing."""
    rows = [
        {"case": rating.case, "reader": rating.reader, "session": rating.session}
        | {name: "&".join(sorted(terms)) or None for name, terms in rating.terms.items()}
        | {
            "birads": rating.category or None,
            "likelihood": rating.likelihood,
            "difficulty": rating.difficulty,
        }
        | {"date": rating.time, "comment": rating.comment}
        for group in sets
        for rating in group.ratings
    ]
    frame = pd.DataFrame(rows, columns=None if rows else ["case", "reader", "session"])
    return _marked(frame, any(group.simulated for group in sets))


def row_frame(rows: Iterable[Mapping[str, Any]], simulated: bool) -> pd.DataFrame:
    """What is undefined becomes NaN, so that a column of numbers stays one."""
    defined = [{key: np.nan if cell is None else cell for key, cell in row.items()} for row in rows]
    return _marked(pd.DataFrame(defined), simulated)


def table_frame(table: TextTable, simulated: bool) -> pd.DataFrame:
    return row_frame(table_records(table), simulated)


def _marked(frame: pd.DataFrame, simulated: bool) -> pd.DataFrame:
    frame.attrs["simulated"] = simulated
    return frame
