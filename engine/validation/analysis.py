"""Validation takes part in the shared mechanism through this class."""

from collections.abc import Iterable, Mapping
from dataclasses import asdict
from pathlib import Path, PurePath
from typing import Any

from sonocadx.engine.core.errors import InputError
from sonocadx.engine.core.jobs import Job
from sonocadx.engine.core.wording import repeat_verdict
from sonocadx.engine.frozen_model.category import category_of
from sonocadx.engine.render.outcome import Input, Outcome
from sonocadx.engine.results.analysis import USUAL, Options, Rows, Source, Verdict
from sonocadx.engine.results.file import read_record
from sonocadx.engine.results.filed import FiledAnalysis, same_numbers
from sonocadx.engine.storage.hdf5 import Tree
from sonocadx.engine.storage.project import Project
from sonocadx.engine.study.frozen import is_builtin
from sonocadx.engine.validation.file import pack, unpack
from sonocadx.engine.validation.results import Validated
from sonocadx.engine.validation.settings import Settings
from sonocadx.engine.validation.together import validations_together


class Validation(FiledAnalysis[Settings, Validated]):
    kind = "validation"
    title = "Validation"
    compiled = True
    settings_type = Settings

    def inputs(self, settings: Settings) -> Iterable[Input]:
        return () if settings.cohort else (Input.OUTLINES, Input.PATHOLOGY)

    def compute(self, source: Source, settings: Settings, options: Options) -> Job[Validated]:
        from sonocadx.engine.validation.run import validate

        return validate(source, settings, options.n_jobs)

    def describe(self, found: Validated) -> Outcome:
        from sonocadx.engine.validation.outcome import validation_outcome

        return validation_outcome(found)

    def together(self, outcomes: Mapping[str, Outcome]) -> Outcome:
        return validations_together(outcomes)

    def about(self, settings: Settings) -> str:
        parts = ["built-in model" if is_builtin(settings.model) else PurePath(settings.model).stem]
        if settings.cohort:
            parts.append(f"on {PurePath(settings.cohort).stem}")
        if settings.keep_flagged:
            parts.append("with flagged views")
        return " · ".join(parts)

    def stored_settings(self, settings: Settings) -> dict[str, Any]:
        return asdict(settings.without_folders())

    def pack(self, found: Validated) -> Tree:
        return pack(found)

    def unpack(self, details: Tree) -> Validated:
        return unpack(details)

    def case_rows(self, outcome: Outcome) -> Rows:
        rows = []
        for case in outcome.document["cases"]:
            risk = case["probability"]
            flat = {"probability": risk["value"], "low": risk["low"], "high": risk["high"]}
            rows.append(case | flat | {"category": category_of(risk["value"])})
        return rows

    def repeat(self, project: Project, id_: str, options: Options = USUAL) -> Job[Verdict]:
        """Score the lesions again if the model and the other study lie beside the project.

        Otherwise the statistics are made again from each lesion's stored score.
        """
        result = self.open(project, id_)
        settings = result.settings.beside(project.path)
        files = [Path(name) for name in (settings.model, settings.cohort) if name and not is_builtin(name)]
        missing = [path.name for path in files if not path.exists()]
        if read_record(project, id_).source == "table":
            missing.append("its table")
        caveat = ""
        if not missing:
            found = yield from self.compute(project, settings, options)
        elif result.found:
            found = result.found
            caveat = (
                f" It started from the stored scores, not the images, because {missing[0]} is not beside "
                "this project."
            )
        else:
            raise InputError(f"This result cannot be repeated, because {missing[0]} is no longer there.")
        same = same_numbers(result.outcome.document, self.describe(found).document)
        return Verdict(same, repeat_verdict(same) + caveat)


VALIDATION = Validation()
