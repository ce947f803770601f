"""Projects are joined as sites, described site by site, and searched for near-copies."""

from contextlib import closing
from dataclasses import replace

import numpy as np
import pytest
from PIL import Image, ImageDraw
from scipy.stats import chi2_contingency
from sklearn.metrics import roc_auc_score
from support.curated import make_curated
from support.shapes import snapshot, write

import sonocadx
from sonocadx.engine.cohort.confounding import prediction
from sonocadx.engine.cohort.signatures import matches, signature
from sonocadx.engine.cohort.take_in import take_in
from sonocadx.engine.core.jobs import finish
from sonocadx.engine.observer.readings import project_ratings
from sonocadx.engine.storage.project import Project
from sonocadx.imaging.scan import Scan


@pytest.fixture(scope="module")
def other(tmp_path_factory):
    path = make_curated(tmp_path_factory.mktemp("other"), first_seed=100)
    with closing(Project(path)) as project:
        project.save_study(replace(project.study, credits=("Southern data set",)))
    return path


def test_a_project_takes_in_another_with_its_marks_and_readings(cli, path, other):
    before = snapshot(other)
    taken = cli.json("cases", path, "--take-in", other, "--site", "South", "--own-site", "North")
    assert [taken[key] for key in ("lesions", "views", "marks", "answers")] == [4, 8, 8, 4]
    assert snapshot(other) == before
    assert cli.json("check", path)["ok"]
    rows = cli.json("cases", path)["cases"]
    assert [row["variables"]["site"] for row in rows] == ["North"] * 4 + ["South"] * 4
    assert len({row["patient"] for row in rows}) == 8
    with closing(Project(path)) as project, closing(Project(other)) as source:
        for ours, theirs in zip(project.study.views_of["South-B"], source.study.views_of["B"], strict=True):
            assert np.array_equal(project.scan(ours).pixels, source.scan(theirs).pixels)
            assert project.mark(ours).features == source.mark(theirs).features
        own, imported = project_ratings(project)
        assert {rating.case for rating in own.ratings} == set("ABCD")
        assert [(rating.case, rating.reader, rating.terms) for rating in imported.ratings] == [
            (f"South-{rating.case}", "Ann (South)", rating.terms)
            for rating in project_ratings(source)[0].ratings
        ]
    table = sonocadx.open_project(path).cohort()
    assert table.loc["Pathology: malignant"].to_dict() == {
        "All": "2 (25 %)",
        "North": "1 (25 %)",
        "South": "1 (25 %)",
    }
    assert "Source of South: Southern data set." in table.attrs["note"]
    assert "no lesion that is not here already" in cli.refusal("cases", path, "--take-in", other)


def test_a_cancelled_taking_in_leaves_nothing(path, other):
    before = snapshot(path)
    with closing(Project(path)) as project:
        job = take_in(project, other)
        while next(job).done < 3:
            pass
        job.close()
    assert snapshot(path) == before


def test_how_well_a_site_predicts_the_pathology():
    random = np.random.default_rng(0)
    sites = random.choice(list("abc"), 200)
    malignant = random.random(200) < np.where(sites == "b", 0.7, 0.2)
    found = prediction(sites.tolist(), malignant, 200)
    rates = [malignant[sites == site].mean() for site in sites]
    counts = [np.bincount(malignant[sites == site]) for site in "abc"]
    assert (found.auc, found.p) == pytest.approx(
        (roc_auc_score(malignant, rates), chi2_contingency(counts)[1])
    )


def test_a_site_of_only_cancers_is_warned_of(cli, small_demo):
    rows = cli.json("cases", small_demo)["cases"]
    assert "alone predicts" not in cli.err
    cancers = ",".join(row["case"] for row in rows if row["label"] == "malignant")
    cli.text("cases", small_demo, "--set", cancers, "site=Oncology")
    assert "The site alone predicts the pathology (AUC 1.00" in cli.text("cases", small_demo, "--summary")


def test_changed_copies_are_found_and_other_scans_are_not(cli, small_demo, tmp_path):
    assert cli.json("cases", small_demo, "--duplicates")["duplicates"] == []
    study = sonocadx.open_project(small_demo)
    names = study.cases()["case"].tolist()
    resized, cropped, annotated = (Image.fromarray(study.image(name)) for name in names[:3])
    width, height = cropped.size
    ImageDraw.Draw(annotated).text((width / 3, height / 3), "+   +", 255, font_size=30)
    copies = resized.resize((300, 260)), cropped.crop((width // 12, 4, width - 9, height * 0.9)), annotated
    (tmp_path / "in").mkdir()
    for number, copy in enumerate(copies):
        copy.save(tmp_path / "in" / f"copy{number}.jpg", quality=70)
    table = write(tmp_path / "t.csv", "case,label\ncopy0,benign\ncopy1,benign\ncopy2,malignant")
    cli.text("import", small_demo, tmp_path / "in", "--table", table)
    pairs = cli.json("cases", small_demo, "--duplicates")["duplicates"]
    assert {(pair["first"], pair["second"]) for pair in pairs} == {(names[n], f"copy{n}") for n in range(3)}
    study.exclude("copy1", "a copy")
    assert sorted(study.duplicates()["second"]) == ["copy0", "copy2"]
    ours, theirs = (
        [signature(Scan.whole(np.asarray(image))) for image in group] for group in (copies, [cropped])
    )
    assert [match[:2] for match in finish(matches(ours, theirs))] == [(1, 0)]


def test_blank_pictures_are_like_no_other():
    assert finish(matches(np.zeros((3, 64, 64), np.uint8))) == []
