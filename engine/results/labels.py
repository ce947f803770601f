"""Where several results stand side by side, each model goes by a short label."""

import re
from collections.abc import Sequence

_NUMBERED = re.compile(r"(Repeatability|Validation|Comparison|Readers' performance) \d+")
_IN_A_SENTENCE = {
    "Linear discriminant on ": "the linear discriminant on ",
    "Bayesian neural network on ": "the Bayesian neural network on ",
    "Built-in model": "the built-in model",
    "Radiologists' ": "the radiologists' ",
}


def is_numbered(name: str) -> bool:
    """Say whether a name is one that a result has until it is renamed."""
    return bool(_NUMBERED.fullmatch(name))


def labels_of(models: Sequence[tuple[str, str]]) -> list[str]:
    """Label models, each given as its result's name and its own. Either may be empty.

    A name that the user gave says more than the model's, and a number less. Both stand where one would not
    tell two models apart.
    """
    short = [model if model and is_numbered(name) else name or model for name, model in models]
    return [
        f"{model} ({name})" if short.count(label) > 1 and name and model else label
        for label, (name, model) in zip(short, models, strict=True)
    ]


def within_sentence(label: str) -> str:
    """Give one of the program's own labels its article. A name that the user gave stays as it is."""
    for opening, words in _IN_A_SENTENCE.items():
        if label.startswith(opening):
            return words + label.removeprefix(opening)
    return label


def opening_sentence(label: str) -> str:
    words = within_sentence(label)
    return label if words == label else words[0].upper() + words[1:]
