import os
from pathlib import Path

import pytest


def public_data(name):
    folder = Path(os.environ.get("SONOCADX_DATA", Path(__file__).parents[3] / "shared")) / name
    if not folder.is_dir():
        pytest.skip(f"{folder} is absent; set SONOCADX_DATA to the folder that holds {name}")
    return folder


@pytest.fixture(scope="session")
def breast_usg():
    return public_data("breast-usg")


@pytest.fixture(scope="session")
def bus_bra():
    return public_data("bus-bra")


@pytest.fixture(scope="session")
def dicom_files():
    return public_data("dicom")


@pytest.fixture(scope="session")
def shared_reference():
    return public_data("reference")
