"""A model is named by the word `builtin` or by its file, and a project's models lie beside it."""

from os import PathLike
from pathlib import Path

from sonocadx.engine.core.errors import InputError
from sonocadx.engine.frozen_model.builtin import BuiltinModel
from sonocadx.engine.frozen_model.model import Model
from sonocadx.engine.frozen_model.recalibrated import RecalibratedModel
from sonocadx.engine.frozen_model.saved import SavedModel
from sonocadx.engine.storage.model_file import models_beside, read_model_file
from sonocadx.engine.study.frozen import BUILTIN, is_builtin

BUILTIN_TITLE = "Built-in model"

ModelName = str | PathLike[str]


def open_model(name: ModelName) -> Model:
    if is_builtin(str(name)):
        return BuiltinModel()
    frozen, recalibration = read_model_file(Path(name))
    base = SavedModel(frozen) if frozen else BuiltinModel()
    if recalibration is None:
        return base
    if recalibration.base != base.facts.digest:
        raise InputError(
            f"{name}: this recalibrates another version of the model. Recalibrate the present one."
        )
    return RecalibratedModel(base, recalibration)


def model_choices(project: Path | None) -> list[tuple[str, str]]:
    """List a title and a name for the built-in model, and then for each beside the project, newest first."""
    beside = models_beside(project) if project else []
    return [(BUILTIN_TITLE, BUILTIN), *((path.stem, str(path)) for path in beside)]
