"""A predictions table holds what each retraining of the user's own model said of each case."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import cast

import numpy as np

from sonocadx.engine.core.arrays import Flags, Floats, Indices
from sonocadx.engine.core.errors import InputError
from sonocadx.engine.stats.repeatability import ratio
from sonocadx.engine.tables.features import CaseTable, gather_cases
from sonocadx.engine.tables.reading import read_table
from sonocadx.engine.tables.table import Row, Table
from sonocadx.engine.tables.values import Names, Numbers
from sonocadx.engine.tables.vocabulary import MISSING, YES_NO, folded, letters

ORIGINAL = "original"
MAX_CELLS = 50_000_000
_TRAINED = {
    *("intraining", "intrain", "intrainingset", "training", "train", "trained"),
    *("istrain", "istraining", "inbag", "count"),
}
_HELD_OUT = {"intest", "intestset", "istest", "test", "oob", "isoob", "outofbag", "heldout"}
_MODELS = {"model", "modelname", "classifier", "algorithm", "architecture", "method", "epoch", "seed"}
_SPLITS = {"train": True, "training": True, "test": False, "oob": False, "out of bag": False}


def read_predictions(path: Path) -> CaseTable:
    """Give each lesion one view: its score from the original model, and then from each retraining.

    NaN stands where a run did not score it, or was trained on it.
    """
    table = read_table(path, ("case", "run", "score"), optional=("label", "patient"))
    cases, name_of = gather_cases(table), Names(table, "run")
    spellings = dict(zip(table.texts("run"), table.rows, strict=True))
    names = {text: name_of.required(row) for text, row in spellings.items()}
    retrainings = [name for name in dict.fromkeys(names.values()) if folded(name) != ORIGINAL]
    if len(retrainings) < 2:
        raise InputError(
            f"{path}: it takes two or more runs besides the original, and there are {len(retrainings)}."
        )
    if len(retrainings) * len(cases.lesions) > MAX_CELLS:
        raise InputError(f"{path}: runs × cases is past the limit of {MAX_CELLS:,}.")
    places = {name: place for place, name in enumerate(retrainings, 1)}
    case_of = {row.number: case for case, rows in enumerate(cases.rows.values()) for row in rows}
    runs = np.array([places.get(names[text], 0) for text in table.texts("run")])
    cells = np.array([case_of[row.number] for row in table.rows]) * (len(places) + 1) + runs
    _check_repeats(table, cells)
    scores = _mean_scores(table, cells, runs > 0, len(cases.lesions) * (len(places) + 1))
    for lesion, row in zip(cases.lesions, scores.reshape(len(cases.lesions), -1), strict=True):
        # It stays an array: a list of these numbers would take four times the memory.
        lesion.views.append(cast(Sequence[float], row))
    return cases._replace(names=(ORIGINAL, *retrainings))


def _check_repeats(table: Table, cells: Indices) -> None:
    """The rows of a case in one run are its views. Those of different models must not pass for views."""
    _, first, cell_of = np.unique(cells, return_index=True, return_inverse=True)
    if len(first) == len(cells):
        return
    for column in (column for column in table.columns if letters(column) in _MODELS):
        texts = np.array(table.texts(column), object)
        if (differs := texts != texts[first[cell_of]]).any():
            row = table.rows[int(differs.argmax())]
            raise table.error(
                row,
                f"case '{table.text(row, 'case')}' comes again in run '{table.text(row, 'run')}' under "
                f"another '{table.heading(column)}'. Keep one model's rows, and give each retraining a run "
                "of its own",
            )
    table.notes.add("Rows of one lesion in one run were taken for its views, and averaged.")


def _mean_scores(table: Table, cells: Indices, retrained: Flags, size: int) -> Floats:
    """Average the views in each cell. The original is the reference even of what it was trained on."""
    trained = np.array(_in_training(table))
    if (trained & ~retrained).any():
        table.notes.add(
            "The original run's scores are the reference, also of lesions that it was trained on."
        )
    trained &= retrained
    mixed = np.isin(cells, cells[trained]) & ~trained
    if mixed.any():
        table.notes.add(
            f"Views left out of a run that was trained on another view of their lesion: {mixed.sum():,}."
        )
    used = ~(trained | mixed)
    rows = [row for row, wanted in zip(table.rows, used, strict=True) if wanted]
    if not (used & retrained).any():
        raise InputError(f"{table.path}: every case was in the training set of every run that scored it.")
    scores = _scores(table, rows)
    known = ~np.isnan(scores)
    cells, scores = cells[used][known], scores[known]
    return ratio(np.bincount(cells, scores, size), np.bincount(cells, minlength=size))


def _scores(table: Table, rows: list[Row]) -> Floats:
    given = np.array([table.text(row, "score").casefold() not in MISSING for row in rows])
    if not given.all():
        table.notes.add(f"Rows without a score, left out: {(~given).sum():,}.")
    if not given.any():
        raise InputError(f"{table.path}: there is no score under '{table.heading('score')}'.")
    scored = replace(table, rows=[row for row, has in zip(rows, given, strict=True) if has])
    numbers, scores = Numbers(scored, ["score"]), np.full(len(rows), np.nan)
    scores[given] = numbers.matrix()[:, 0]
    if np.nanmax(np.abs(scores)) > 1e100:
        raise InputError(f"{table.path}: a score is beyond 1e100, too large to compute with.")
    return scores / 100 if numbers.in_per_cent("score") else scores


def _in_training(table: Table) -> list[bool]:
    """Read yes or no, a count as `sonocadx resamples` writes it, or train or test.

    Under a heading such as 'is_test', yes means that the case was not trained on.
    """
    columns = [column for column in table.columns if letters(column) in _TRAINED]
    columns = columns or [column for column in table.columns if table.values(column) & _SPLITS.keys()]
    held_out = [column for column in table.columns if letters(column) in _HELD_OUT]
    columns = columns or held_out
    if len(columns) > 1:
        listed = " or ".join(f"'{table.heading(column)}'" for column in columns)
        raise InputError(f"{table.path}: what a run was trained on could be under {listed}. Keep one.")
    if not columns:
        table.notes.add(
            "There is no in_training column, so no run was taken to be trained on a case it scored."
        )
        return [False] * len(table.rows)
    meanings, texts = {}, table.texts(columns[0])
    for text in set(texts):
        if (value := folded(text)) in _SPLITS:
            meanings[text] = _SPLITS[value]
        elif value in YES_NO:
            meanings[text] = not YES_NO[value] if columns[0] in held_out else YES_NO[value]
        elif value.removesuffix(".0").isdecimal() and columns[0] not in held_out:
            meanings[text] = float(value) > 0
    allowed = "yes or no" if columns[0] in held_out else "yes, no or a count"
    for row, text in zip(table.rows, texts, strict=True):
        if text not in meanings and (text or folded(table.text(row, "run")) != ORIGINAL):
            raise table.error(row, f"'{text}' under '{table.heading(columns[0])}' is not {allowed}")
    return [meanings.get(text, False) for text in texts]
