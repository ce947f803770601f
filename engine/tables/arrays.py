"""This module makes a features table of the arrays or data frames of a notebook."""

from collections.abc import Hashable, Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from sonocadx.engine.core.arrays import Floats
from sonocadx.engine.core.errors import InputError
from sonocadx.engine.study.features import FeatureTable, Measured
from sonocadx.engine.study.records import Pathology
from sonocadx.engine.tables.features import DESCRIBING, SIMULATED_PREFIX

_LABELS = {
    **dict.fromkeys(("benign", "0", "0.0", "false"), Pathology.BENIGN),
    **dict.fromkeys(("malignant", "1", "1.0", "true"), Pathology.MALIGNANT),
}


class Columns(NamedTuple):
    """This is what it takes to turn a table's numbers back into a data frame, but for its index."""

    names: Sequence[Hashable]
    kinds: Sequence[Any]
    categories: Sequence[Any]
    """A column that is not numbers is held as codes into these. Any other has None."""

    def frame(self, values: Floats) -> pd.DataFrame:
        parts = [
            pd.Series(column if terms is None else terms.take(column.astype(np.intp))).astype(kind)
            for column, kind, terms in zip(values.T, self.kinds, self.categories, strict=True)
        ]
        return pd.DataFrame(dict(zip(self.names, parts, strict=True)))


def table_of(features: Any, labels: Any, cases: Any, patients: Any) -> tuple[FeatureTable, Columns | None]:
    """Each argument has a row for each view, matched by position. There are `Columns` for a data frame."""
    values, columns = _coded(features) if isinstance(features, pd.DataFrame) else (_numbers(features), None)
    if values.ndim != 2 or not values.size:
        raise InputError(
            f"features must be a row of numbers for each view, but has the shape {values.shape}."
        )
    count = len(values)
    rows = zip(
        _texts("cases", range(count) if cases is None else cases, count),
        _texts("patients", [None] * count if patients is None else patients, count),
        _texts("labels", labels, count),
        strict=True,
    )
    lesions: dict[str, Measured] = {}
    for row, (case, patient, label) in enumerate(rows):
        if not case:
            raise InputError(f"cases, row {row}: the case is missing.")
        if label.lower() not in _LABELS:
            raise InputError(
                f"labels, row {row}: '{label}' is not benign or malignant, 0 or 1, False or True."
            )
        first = lesions.setdefault(case, this := Measured(case, patient, _LABELS[label.lower()], []))
        for here, there in ((this.pathology, first.pathology), (this.patient, first.patient)):
            if here != there:
                raise InputError(
                    f"Row {row}: case '{case}' has '{here}' here but '{there}' in an earlier row."
                )
        first.views.append(values[row])
    names = map(str, columns.names) if columns else (f"column {place}" for place in range(values.shape[1]))
    simulated = any(case.startswith(SIMULATED_PREFIX) for case in lesions)
    return FeatureTable.of(names, lesions.values(), simulated), columns


def _numbers(features: Any) -> Floats:
    try:
        return np.asarray(features, np.float64)
    except (TypeError, ValueError) as error:
        raise InputError(f"features must be a data frame, or a dense array of numbers. ({error})") from None


def _coded(frame: pd.DataFrame) -> tuple[Floats, Columns]:
    if frame.columns.has_duplicates:
        raise InputError(f"features has two columns called '{frame.columns[frame.columns.duplicated()][0]}'.")
    values, categories = np.empty(frame.shape), []
    for place, (name, column) in enumerate(frame.items()):
        if str(name).strip().lower() in DESCRIBING:
            raise InputError(f"features has the column '{name}', which is no feature. Drop it first.")
        if pd.api.types.is_numeric_dtype(column):
            values[:, place], terms = column.to_numpy(np.float64, na_value=np.nan), None
        else:
            values[:, place], terms = pd.factorize(column, use_na_sentinel=False)
        categories.append(terms)
    return values, Columns(list(frame.columns), list(frame.dtypes), categories)


def _texts(argument: str, given: Any, count: int) -> list[str]:
    """Give each as text, which is empty where it is missing."""
    items = np.asarray(given, object)
    if items.shape not in ((count,), (count, 1)):
        raise InputError(
            f"{argument} needs one value for each of the {count} rows of features, not {items.shape}."
        )
    return ["" if pd.isna(item) else str(item).strip() for item in items.ravel()]
