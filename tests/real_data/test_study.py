def test_the_repeatability_study_on_real_lesions(cli, breast_usg, tmp_path):
    study = tmp_path / "S.sonocadx"
    imported = cli.json("import", study, breast_usg / "images", "--table", breast_usg / "clinical-data.xlsx")
    assert [imported[key] for key in ("lesions", "malignant", "benign", "views")] == [252, 98, 154, 252]
    assert sum("_other" in file["path"] for file in imported["skipped"]) == 14
    assert sum("normal" in file["reason"] for file in imported["skipped"]) == 4
    cli.text("features", study, "--method", "horsch")  # The paper's method. The network has seen these scans.
    protocols = cli.json("repeatability", study)["protocols"]
    assert "uncalibrated" not in cli.err
    assert "calipers" not in cli.err
    for name in ("lda", "bnn"):
        full, _, half, fifth = results = [protocol["classifiers"][name] for protocol in protocols]
        assert min(result["auc"]["value"] for result in results) >= 0.76
        assert full["mean_sigma"] < half["mean_sigma"] < fifth["mean_sigma"]
