"""Results with planted scores are compared, and checked against scikit-learn, `roc` and plain counting."""

from contextlib import closing
from dataclasses import replace

import numpy as np
import pytest
from sklearn.metrics import confusion_matrix, roc_auc_score
from support.planted import plant_scores

import sonocadx
from sonocadx.engine.storage.project import Project


@pytest.fixture
def planted(small_demo):
    """The project has two results, of which the second lacks three lesions and lists the rest backwards."""
    lesions = sonocadx.open_project(small_demo).lesions().set_index("case")
    random, malignant = np.random.default_rng(4), lesions["label"] == "malignant"
    for name, signal in (("good", 0.3), ("poor", 0.1)):
        lesions[name] = 0.1 + 0.55 * random.random(len(lesions)) + signal * malignant
        lesions[f"{name}_sigma"] = random.random(len(lesions)) / 10
    shared = lesions.iloc[3:]
    plant_scores(small_demo, "1", lesions, "good")
    plant_scores(small_demo, "2", shared.iloc[::-1], "poor")
    return shared


def test_two_results_are_compared_on_the_lesions_that_they_share(cli, small_demo, planted, tmp_path):
    found = cli.json("compare", small_demo, "Validation 1", "validation 2:POOR", "--prevalence", 0.1)
    cancer = planted["label"] == "malignant"
    gain = roc_auc_score(cancer, planted["good"]) - roc_auc_score(cancer, planted["poor"])
    assert (found["lesions"], found["auc_difference"]["value"]) == (27, pytest.approx(gain))
    assert found["left_out"] == [{"reason": "scored by Validation 1 (good) alone", "cases": 3}]
    assert found["sigma_difference"]["value"] == pytest.approx(
        (planted["good_sigma"] - planted["poor_sigma"]).mean()
    )
    (true_negatives, false_positives), (false_negatives, true_positives) = confusion_matrix(
        cancer, planted["good"] >= 0.5
    )
    first = found["first"]
    assert (first["true_positives"], first["true_negatives"]) == (true_positives, true_negatives)
    caught, alarmed = true_positives / cancer.sum(), false_positives / (~cancer).sum()
    assert first["ppv"]["value"] == pytest.approx(0.1 * caught / (0.1 * caught + 0.9 * alarmed))
    assert first["false_negatives"] == false_negatives
    assert first["calibration"]["brier"]["value"] == pytest.approx(((planted["good"] - cancer) ** 2).mean())
    more_calls = (planted["good"] >= 0.5).astype(int) - (planted["poor"] >= 0.5)
    assert found["sensitivity_difference"]["value"] == pytest.approx(more_calls[cancer].mean())
    assert found["specificity_difference"]["value"] == pytest.approx(-more_calls[~cancer].mean())
    parting = planted.index[(planted["good"] >= 0.5) != (planted["poor"] >= 0.5)]
    assert [case["case"] for case in found["cases"] if case["part"]] == list(parting)
    planted[["patient", "label", "good", "poor"]].to_csv(table := tmp_path / "scores.csv")
    assert found["p"] == pytest.approx(cli.json("roc", table)["comparisons"][0]["p"])


def test_the_radiologists_category_is_ranked_without_0_and_6(cli, small_demo, planted):
    given = dict(zip(planted.index, ["0", "6", *["2", "3", "4a", "4c", "5"] * 5], strict=True))
    with closing(Project(small_demo)) as project:
        lesions = {
            name: lesion._replace(
                variables={"birads": given[name], "site": "AB"[place % 2]} if name in given else {}
            )
            for place, (name, lesion) in enumerate(project.study.lesions.items())
        }
        project.commit(replace(project.study, lesions=lesions), project.truth)
    study = sonocadx.open_project(small_demo)
    result = study.compare("Validation 1", "BI-RADS", by="site")
    ranked, ranks = planted.iloc[2:], [0, 1, 2, 3, 4] * 5
    cancer = ranked["label"] == "malignant"
    assert result.json["second"]["auc"]["value"] == pytest.approx(roc_auc_score(cancer, ranks))
    assert result.json["second"]["true_positives"] == (cancer & (np.array(ranks) >= 2)).sum()
    assert [subgroup["lesions"] for subgroup in result.json["subgroups"]] == [12, 13]
    assert "The category of 2 lesions is 0, 6 or none that ranks." in result.notes
    assert result.summary["First minus second"][0] == result.json["auc_difference"]["value"]
    study.rename_result("Validation 1", "Ours")
    assert study.repeat(result.id)
    cli.text("cases", small_demo, "--set", planted.index[5], "birads=2")
    assert "the variable birads of 1 lesion" in study.results()["reason"][0]


def test_outside_lesions_bring_their_own_variables_and_are_not_taken_for_ours(cli, small_demo, planted):
    flipped = planted.assign(label=np.where(planted["label"] == "benign", "malignant", "benign"))
    sizes = np.arange(27.0)
    plant_scores(small_demo, "3", flipped, "good", {"size": sizes.tolist()})
    found = cli.json("compare", small_demo, "Validation 3", "size", "--where", "size>=5")
    assert found["second"]["auc"]["value"] == pytest.approx(
        roc_auc_score(flipped["label"][5:] == "malignant", sizes[5:])
    )
    assert "None of the lesions of Validation 3 (good) has a radiologist's" in cli.refusal(
        "compare", small_demo, "Validation 3", "birads"
    )
    assert "seem to be of different lesions" in cli.refusal(
        "compare", small_demo, "Validation 1", "Validation 3"
    )


@pytest.mark.parametrize(
    ("second", "words"),
    [
        ("Validation 1", "Both sides are"),
        ("Validation 2:lda", "has no scores of 'lda'. It has: poor"),
        ("nothing", "neither a stored result"),
        ("pathology", "is not a number"),
        ("birads", "None of the project's lesions has a radiologist's BI-RADS category"),
    ],
)
def test_what_cannot_be_compared_is_refused(cli, small_demo, planted, second, words):
    assert words in cli.refusal("compare", small_demo, "Validation 1", second)
