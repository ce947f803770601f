"""This module words a comparison."""

from math import isnan

from sonocadx.engine.comparison.results import Assessed, Compared
from sonocadx.engine.comparison.run import USUAL_SENSITIVITY
from sonocadx.engine.core.wording import count_of
from sonocadx.engine.render.probability import chance, stated
from sonocadx.engine.render.table import TextTable, interval, number, p_value, percent_interval, whole
from sonocadx.engine.results.subgroups import subgroup_methods, subgroup_summary, subgroup_table
from sonocadx.engine.stats.measure import Measure
from sonocadx.engine.tables.categories import RANKS

_CATEGORY_OF = {rank: category for category, rank in RANKS.items()}


def finding(found: Compared) -> str:
    first, second, difference = found.first, found.second, found.test.difference
    test = f"no test, since {found.test.reason}" if found.test.reason else f"p {p_value(found.test.p, '= ')}"
    sentences = [
        f"On {count_of(len(found.cases), 'lesion')} ({found.malignant.sum():,} malignant), the AUC is "
        f"{number(first.auc.value)} for {first.name} and {number(second.auc.value)} for {second.name}: "
        f"a difference of {interval(difference)}, {test}.",
        f"Their decisions part on {count_of(len(found.parting), 'lesion')}.",
    ]
    if found.breakdown:
        sentences.append(subgroup_summary(found.breakdown))
    return " ".join(sentences)


def methods(found: Compared) -> str:
    test = "the test of DeLong et al. (1988)"
    if found.patients is not None:
        test = "the test of Obuchowski (1997) for lesions clustered in patients"
    sentences = [
        f"{found.first.name} was compared with {found.second.name}.",
        "A pair was compared on the lesions that both had scored, by the difference in empirical "
        f"AUC, with {test}.",
        "Paired differences in sensitivity, specificity and any σ have percentile intervals from resampling "
        "patients.",
        "The intervals reflect the sampling of lesions, not of training sets.",
    ]
    if any(side.out_of_bag for side in found.sides):
        sentences.append(
            "From a repeatability run, a lesion's score was its mean over the retrainings that had left it "
            "out, so the AUC is that of an ensemble and not the run's own."
        )
    if found.first.is_category or found.second.is_category:
        sentences.append("The radiologists' category was ranked in its own order, and was positive from 4.")
    if found.breakdown:
        sentences.append(subgroup_methods(found.breakdown.variable))
    return " ".join(sentences)


def notes(found: Compared) -> list[str]:
    left_out = [
        f"Left out: {count_of(count, 'lesion')}, {reason}." for reason, count in found.left_out.items()
    ]
    return [*left_out, *found.notes]


def all_tables(found: Compared) -> list[TextTable]:
    by_subgroup = []
    if found.breakdown:
        table = subgroup_table(found.breakdown)
        by_subgroup.append(table._replace(note=f"{which_is_which(found)} {table.note}"))
    return [_measures(found), *by_subgroup, _counts(found), _parting(found)]


def which_is_which(found: Compared) -> str:
    return f"The first is {found.first.name}, and the second {found.second.name}."


def _measures(found: Compared) -> TextTable:
    first, second = found.sides
    rows: list[list[str]] = [
        ["AUC", interval(first.auc), interval(second.auc), interval(found.test.difference)],
        ["Positive from", _threshold(first), _threshold(second), ""],
    ]
    shares = {
        "Sensitivity": (first.accuracy.sensitivity, second.accuracy.sensitivity),
        "Specificity": (first.accuracy.specificity, second.accuracy.specificity),
        "PPV": (first.accuracy.ppv, second.accuracy.ppv),
        "NPV": (first.accuracy.npv, second.accuracy.npv),
    }
    differences = {"Sensitivity": found.sensitivity_difference, "Specificity": found.specificity_difference}
    for title, pair in shares.items():
        difference = percent_interval(differences[title]) if title in differences else ""
        rows.append([title, *map(percent_interval, pair), difference])
    if not (isnan(first.mean_sigma.value) and isnan(second.mean_sigma.value)):
        title = "Mean σ, as a share of the scores' range" if found.sigma_in_ranges else "Mean σ"
        rows.append([title, *map(_if_defined, (first.mean_sigma, second.mean_sigma, found.sigma_difference))])
    if first.calibration or second.calibration:
        fitted = [side.calibration for side in found.sides]
        rows += [
            ["Calibration intercept", *(interval(fit.intercept, 2) if fit else "" for fit in fitted), ""],
            ["Calibration slope", *(interval(fit.slope, 2) if fit else "" for fit in fitted), ""],
            ["Brier score", *(interval(fit.brier) if fit else "" for fit in fitted), ""],
        ]
    note = (
        f"On {count_of(len(found.cases), 'lesion')} of {found.lesions_of}, with 95 % intervals. PPV and NPV "
        f"hold at a prevalence of {stated(first.accuracy.prevalence)}."
    )
    for side in found.sides:
        if side.threshold_was_set_here:
            note += (
                f" The threshold of {side.name} was set on these lesions for {stated(USUAL_SENSITIVITY)} "
                "sensitivity, which flatters it."
            )
    header = ["Measure", first.name, second.name, "First minus second"]
    return TextTable(f"{first.name} against {second.name}", header, rows, note)


def _if_defined(measure: Measure) -> str:
    return "" if isnan(measure.value) else interval(measure)


def _threshold(side: Assessed) -> str:
    return "category 4" if side.is_category else _score(side, side.threshold)


def _score(side: Assessed, value: float) -> str:
    if side.is_category:
        return _CATEGORY_OF[value]
    return chance(value) if side.calibration else number(value)


def _counts(found: Compared) -> TextTable:
    rows = []
    for side in found.sides:
        counts = side.accuracy
        rows += [
            [side.name, "Positive", whole(counts.true_positives), whole(counts.false_positives)],
            [side.name, "Negative", whole(counts.false_negatives), whole(counts.true_negatives)],
        ]
    return TextTable("Decisions against the pathology", ["Whose", "Decision", "Malignant", "Benign"], rows)


def _parting(found: Compared) -> TextTable:
    first, second = found.sides
    first_is_right = first.positive == found.malignant
    rows = [
        [
            found.cases[place],
            "malignant" if found.malignant[place] else "benign",
            _score(first, first.values[place]),
            _score(second, second.values[place]),
            first.name if first_is_right[place] else second.name,
        ]
        for place in found.parting
    ]
    header = ["Lesion", "Pathology", first.name, second.name, "Right"]
    return TextTable("The lesions on which they part", header, rows, "The cancers come first.")
