"""A study and its results as data frames. Results are taken from their JSON, so the two cannot differ."""

from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
import pandas as pd

from sonocadx.engine.study.features import FeatureTable
from sonocadx.engine.study.ratings import RatingSet
from sonocadx.engine.study.records import Study, Truth

_OVERALL = ("test_auc", "output_range", "mean_sigma", "sd_sigma", "sigma_ratio", "decision_threshold")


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
        {"case": one.case, "reader": one.reader, "session": one.session}
        | {name: "&".join(sorted(terms)) or None for name, terms in one.terms.items()}
        | {"birads": one.category or None, "likelihood": one.likelihood, "difficulty": one.difficulty}
        | {"date": one.time, "comment": one.comment}
        for group in sets
        for one in group.ratings
    ]
    frame = pd.DataFrame(rows, columns=None if rows else ["case", "reader", "session"])
    return _marked(frame, any(group.simulated for group in sets))


def repeatability_frames(document: Mapping[str, Any]) -> tuple[pd.DataFrame, pd.DataFrame]:
    """A row for each protocol and classifier, and one for each case under each of those."""
    overall, cases = [], []
    for protocol in document["protocols"]:
        for name, found in protocol["classifiers"].items():
            whose = {"n": protocol["n"], "iterations": protocol["iterations"], "classifier": name}
            overall.append(whose | _spread("auc", found["auc"]) | {key: found[key] for key in _OVERALL})
            cases += [whose | case for case in found["cases"]]
    return _frames(document, overall, cases)


def agreement_frames(document: Mapping[str, Any]) -> tuple[pd.DataFrame, pd.DataFrame]:
    """A row for each pair of readings and descriptor, and one for each case in each reading."""
    kappas = [
        {f"{side}_{key}": value for side in ("first", "second") for key, value in pair[side].items()}
        | {"days": pair["days"], "descriptor": name, "n": pair["n"][name]}
        | _spread("kappa", kappa)
        for pair in document["pairs"]
        for name, kappa in pair["kappa"].items()
    ]
    cases = [
        {"reader": one["reader"], "session": one["session"], "case": case}
        | {key: one[key][place] for key in ("probability", "probability_with_age")}
        for one in document["readings"]
        for place, case in enumerate(document["cases"])
    ]
    return _frames(document, kappas, cases)


def _spread(name: str, estimate: Mapping[str, Any]) -> dict[str, Any]:
    return {name: estimate["value"], f"{name}_low": estimate["low"], f"{name}_high": estimate["high"]}


def _frames(
    document: Mapping[str, Any], *tables: Iterable[dict[str, Any]]
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """What is undefined becomes NaN, so that a column of numbers stays one."""
    first, second = (
        pd.DataFrame([{key: np.nan if cell is None else cell for key, cell in row.items()} for row in rows])
        for rows in tables
    )
    return _marked(first, document["simulated"]), _marked(second, document["simulated"])


def _marked(frame: pd.DataFrame, simulated: bool) -> pd.DataFrame:
    frame.attrs["simulated"] = simulated
    return frame
