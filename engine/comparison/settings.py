"""These settings say what is compared."""

from dataclasses import dataclass

from sonocadx.engine.study.frozen import check_prevalence


@dataclass(frozen=True)
class Settings:
    first: str
    """A stored result, by id or name and perhaps with `:MODEL` after it, or a variable such as `birads`."""
    second: str
    prevalence: float | None = None
    """The share of cancers at which PPV and NPV hold. None means that of the shared lesions."""
    where: str = ""
    by: str = ""
    names: tuple[str, ...] = ()
    """What the two were called when they were compared. The analysis fills in this and the next."""
    own_lesions: bool = True
    """Whether the lesions are the project's, and not another hospital's."""

    def __post_init__(self) -> None:
        check_prevalence(self.prevalence)
