"""What an aided session tells the reader once their own answer is locked."""

from sonocadx.engine.render.probability import chance
from sonocadx.engine.study.blind import Reveal
from sonocadx.engine.study.form import CATEGORY, LIKELIHOOD


def reveal_wording(reveal: Reveal) -> tuple[str, str, str, str]:
    """Of the locked answer, the output, its interval and what they mean."""
    (probability, low, high), category = reveal.output, reveal.locked.value(CATEGORY)
    meaning, interval = f"It assumes that {chance(reveal.prevalence)} of all the lesions are cancer.", ""
    if low is not None and high is not None:
        interval = f"Repeatability interval: {chance(low)} to {chance(high)}"
        meaning += " Retrained on other lesions, it would answer within the interval 95 times in 100."
    return (
        f"Likelihood {reveal.locked.value(LIKELIHOOD)} %" + f", category {category}" * bool(category),
        f"Probability of malignancy: {chance(probability)}",
        interval,
        meaning,
    )
