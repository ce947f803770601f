"""sonocadx measures whether a model, or a reader, would say the same of a breast lesion twice.

It is for research, not diagnosis. The names here are those of `sonocadx.engine.api`. They are imported when
first used, so that the window and the commands start without pandas and scikit-learn.
"""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from sonocadx.engine.api import *  # noqa: F403

    __version__: str
else:
    _PACKAGES = ("engine", "gui", "imaging", "main", "resources")

    def __getattr__(name: str) -> object:
        if name == "__version__":
            from importlib.metadata import version

            return version("sonocadx")
        if name == "__all__" or not (name.startswith("_") or name in _PACKAGES):
            api = import_module("sonocadx.engine.api")
            if name == "__all__" or name in api.__all__:
                return getattr(api, name)
        raise AttributeError(f"module 'sonocadx' has no attribute {name!r}")

    def __dir__() -> list[str]:
        return ["__version__", *import_module("sonocadx.engine.api").__all__]
