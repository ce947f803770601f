import pytest
from support.mrmc_check import check_against_reference


def test_the_published_values(cli, shared_reference):
    found = check_against_reference(cli, shared_reference, "mrmc_vandyke.csv")
    assert [found["difference"]["value"], found["f"], found["df"], found["p"]] == pytest.approx(
        [-0.04380, 4.456319, 15.25967, 0.05167], abs=5e-6
    )
