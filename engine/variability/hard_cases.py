"""This module asks whether the computer and the readers find the same lesions hard."""

from collections import defaultdict
from collections.abc import Mapping, Sequence

import numpy as np

from sonocadx.engine.agreement.groups import lesion_agreement
from sonocadx.engine.core.arrays import Flags, Floats
from sonocadx.engine.render.chart import Chart, Kind, Panel, Series, Tone
from sonocadx.engine.render.table import TextTable, explained, interval, number, p_value
from sonocadx.engine.stats.rank_correlation import Correlation
from sonocadx.engine.stats.repeatability import mean_and_sd
from sonocadx.engine.study.answers import tabulate
from sonocadx.engine.study.ratings import RatingSet

TROUBLES = {
    "disagreement": "Disagreement on descriptors",
    "likelihood_sd": "SD of the likelihoods (%)",
    "difficulty": "Mean difficulty (1 to 5)",
}


def readers_trouble(sets: Sequence[RatingSet], cases: Sequence[str]) -> dict[str, Floats]:
    """Give each case a value for each of `TROUBLES`. It is NaN where the readings give none.

    Lexicons do not share their terms, so descriptors come from the one in which most lesions were compared.
    """
    likelihoods, difficulties = defaultdict(list), defaultdict(list)
    disagreement = np.full(len(cases), np.nan)
    for ratings in sets:
        answers = tabulate(ratings)
        agreement = dict(zip(answers.cases, lesion_agreement(answers), strict=True))
        these = 1 - np.array([agreement.get(case, np.nan) for case in cases])
        disagreement = min(disagreement, these, key=lambda values: np.isnan(values).sum())
        for rating in ratings.ratings:
            likelihoods[rating.case].append(rating.likelihood)
            difficulties[rating.case].append(rating.difficulty)
    return {
        "disagreement": disagreement,
        "likelihood_sd": np.array([mean_and_sd(np.array(likelihoods[case], float))[1] for case in cases]),
        "difficulty": np.array([mean_and_sd(np.array(difficulties[case], float))[0] for case in cases]),
    }


def correlations_table(correlations: Mapping[str, Correlation]) -> TextTable:
    return TextTable(
        "The computer's σ against the readers' trouble",
        ["Readers' measure", "Lesions", "Spearman's rho (95 % CI)", "p"],
        [
            [TROUBLES[name], str(correlation.n), interval(correlation.rho, 2), p_value(correlation.p)]
            for name, correlation in correlations.items()
        ],
        explained(
            "Disagreement is the share of a lesion's pairs of answers to one descriptor that differ, over "
            "all readers and sessions.",
            (correlation.rho.reason for correlation in correlations.values()),
        ),
    )


def trouble_chart(
    sigma: Floats, malignant: Flags, troubles: Mapping[str, Floats], correlations: Mapping[str, Correlation]
) -> Chart:
    classes = (~malignant, "Benign", Tone.BENIGN), (malignant, "Malignant", Tone.MALIGNANT)
    panels: list[Panel] = []
    for name, correlation in correlations.items():
        if correlation.n:
            series = [
                Series(
                    Kind.POINTS,
                    troubles[name][chosen],
                    sigma[chosen],
                    title,
                    tone,
                    keys=np.flatnonzero(chosen),
                )
                for chosen, title, tone in classes
            ]
            panels.append(
                Panel(
                    f"Rank correlation {number(correlation.rho.value, 2)}",
                    TROUBLES[name],
                    "Computer's σ",
                    series,
                )
            )
    caption = (
        "Each point is a lesion. σ is the standard deviation of its output over the training sets that "
        "left it out. The correlation is Spearman's."
    )
    return Chart("Do the computer and the readers find the same lesions hard?", caption, panels)
