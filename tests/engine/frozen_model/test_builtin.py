import re
import subprocess
import sys
from contextlib import closing

import numpy as np
import pytest
from scipy.special import expit, logit

import sonocadx
from sonocadx.engine.core.jobs import finish
from sonocadx.engine.frozen_model.aid import compute_aid
from sonocadx.engine.frozen_model.category import category_of
from sonocadx.engine.observer.readings import case_of
from sonocadx.engine.storage.project import Project
from sonocadx.imaging.geometry import centroid
from sonocadx.imaging.io.simulated_mark import write_dicom
from sonocadx.imaging.opinion.card import read_card
from sonocadx.imaging.opinion.training_images import TrainingImage
from sonocadx.imaging.opinion.view import judge_view
from sonocadx.imaging.phantom.simulate import render
from sonocadx.imaging.phantom.traits import plan_lesions


@pytest.fixture(scope="module")
def views():
    """Give two simulated views of one lesion, each a scan with its true outline."""
    phantom = next(phantom for phantom in plan_lesions(5) if phantom.views > 1)
    return [render(phantom, view) for view in range(2)]


def score(views, **options):
    images, outlines = [scan.pixels for scan, _ in views], [mask for _, mask in views]
    spacing = views[0][0].panes[0].spacing.depth_mm
    return sonocadx.score("builtin", images, outline=outlines, spacing=spacing, **options).json["lesions"][0]


@pytest.fixture
def few_lesions(small_demo):
    """Give the small demo with all but six lesions excluded, since the networks take their time."""
    sonocadx.open_project(small_demo).exclude([f"simulated-{n:03d}" for n in range(7, 31)], reason="time")
    return small_demo


def test_views_combine_member_by_member_at_the_stated_prevalence(views):
    judged = [judge_view(scan, mask) for scan, mask in views]
    members = np.mean([view.logits for view in judged], axis=0) - logit(read_card().prevalence) + logit(0.1)
    expected = expit(members.mean() + np.array([0, -1.96, 1.96]) * members.std(ddof=1))
    lesion = score(views, prevalence=0.1)
    assert list(lesion["probability"].values()) == pytest.approx(expected, rel=1e-3)
    assert list(lesion["category"].values()) == [category_of(probability) for probability in expected]
    assert (lesion["views"], lesion["members"], lesion["in_training_set"]) == (2, 9, False)
    assert list(lesion["descriptors"]) == list(read_card().kappas)
    shapes = {
        term: np.mean([view.descriptors["shape"][term] for view in judged])
        for term in ("oval", "round", "irregular")
    }
    shape = lesion["descriptors"]["shape"]
    assert shapes[shape["term"]] == max(shapes.values()) == pytest.approx(shape["probability"])


def test_a_lesion_with_a_training_image_is_scored_by_the_members_that_never_saw_it(views, monkeypatch):
    def find(scan):
        return (
            TrainingImage("BUS-BRA", (1, 4, 7)) if np.array_equal(scan.pixels, views[0][0].pixels) else None
        )

    logits = np.mean([judge_view(scan, mask, (1, 4, 7)).logits for scan, mask in views])
    monkeypatch.setattr("sonocadx.imaging.opinion.view.find_training_image", find)
    lesion = score(views)
    assert (lesion["members"], lesion["in_training_set"]) == (3, True)
    assert lesion["probability"]["value"] == pytest.approx(expit(logits))


def test_a_view_that_cannot_be_judged_is_left_out_and_alone_gives_no_number(views, tmp_path):
    scan, mask = views[0]
    noise = np.random.default_rng(0).integers(0, 256, scan.shape, np.uint8)
    alone = sonocadx.score("builtin", noise, outline=mask)
    (lesion,) = alone.json["lesions"]
    assert (lesion["probability"]["value"], lesion["category"]["value"], lesion["descriptors"]) == (
        None,
        None,
        {},
    )
    assert "I can't judge this" in str(alone)
    assert "%" not in str(alone)
    with pytest.raises(sonocadx.InputError, match="no opinion to save"):
        sonocadx.score("builtin", noise, outline=mask, pdf=tmp_path / "none.pdf")
    (both,) = sonocadx.score("builtin", [scan.pixels, noise], outline=[mask, mask]).json["lesions"]
    (first,) = sonocadx.score("builtin", scan.pixels, outline=mask).json["lesions"]
    assert (both["views"], both["probability"]) == (1, first["probability"])
    assert both["warnings"][0].startswith("View 2 was left out")


def test_one_click_gives_an_opinion_and_one_page_without_numba(views, tmp_path):
    scan, mask = views[0]
    image, pdf, centre = tmp_path / "Jane Doe.dcm", tmp_path / "opinion.pdf", centroid(mask)
    write_dicom(image, scan, "SIM1", "lesion", 1)
    arguments = ["score", "builtin", str(image), "--at", f"{centre.column},{centre.row}", "--pdf", str(pdf)]
    script = (
        f"import sys; from sonocadx.main import main; main({arguments!r}); "
        "import sonocadx.gui.pages.second_opinion.scoring; print('numba' in sys.modules)"
    )
    printed = subprocess.run([sys.executable, "-c", script], capture_output=True, check=True).stdout.decode()
    assert printed.split()[-1] == "False"
    assert re.search(r"retraining gives.*Size.*For research, not diagnosis", printed, re.DOTALL)
    assert len(re.findall(rb"/Type /Page\b", pdf.read_bytes())) == 1


def test_the_built_in_model_scores_validates_and_aids_alike(few_lesions, cli):
    with closing(Project(few_lesions)) as project:
        project.save_views([view._replace(calipers=True) for view in project.study.views_of["simulated-001"]])
        aid = finish(compute_aid(project, "builtin", 0.2))
        cases = [case_of(project, f"simulated-{number:03d}") for number in range(1, 7)]
    found = cli.json("validate", "BuiltIn", few_lesions, "--prevalence", 0.2)
    assert (found["model"]["id"], found["lesions"]) == (read_card().digest, 6)
    for case, validated in zip(cases, found["cases"], strict=True):
        assert aid.outputs[case] == pytest.approx(list(validated["probability"].values()))
        assert aid.findings[case].category == validated["category"]["value"]
        assert list(aid.findings[case].terms) == list(read_card().kappas)


def test_deep_features_of_training_images_are_marked_in_sample(small_demo, tmp_path, monkeypatch):
    def embed(scan, outline):
        random = np.random.default_rng(int(scan.pixels.sum()))
        return tuple(random.normal(size=16))

    monkeypatch.setattr("sonocadx.imaging.opinion.embedding.embed", embed)  # The networks take their time.
    study, model = sonocadx.open_project(small_demo), tmp_path / "deep.sonomodel"
    saved = study.freeze(model, classifier="lda", members=50, feature_set="deep", select=2)
    assert saved["model"]["features"][0] == "deep_1"
    assert "In-sample" not in study.validate(model).finding
    monkeypatch.setattr("sonocadx.engine.outlining.features.find_training_image", lambda scan: True)
    assert (
        "In-sample: the networks that give the deep features were trained on 30"
        in study.validate(model).finding
    )
    again = study.freeze(tmp_path / "again.sonomodel", classifier="lda", members=50, feature_set="deep")[
        "model"
    ]
    assert "in-sample" in again["accuracy"][0]["how"]
    monkeypatch.setattr("sonocadx.engine.frozen_model.comparability.embedding_digest", lambda: "retrained")
    with pytest.raises(sonocadx.InputError, match="another version of the built-in model"):
        study.score(model)
