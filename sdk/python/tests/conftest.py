import os
from pathlib import Path

import pytest
from rig import CHECKOUT, Service

from cellblock import Cellblock


@pytest.fixture(scope="session", autouse=True)
def environment(tmp_path_factory):
    """Every daemon, and every program that a test starts, uses the checkout and a scratch store."""
    supervisor = os.environ.get("CELLBLOCK_SUPERVISOR") or str(CHECKOUT / "bin/supervisor")
    assert Path(supervisor).exists(), "run `make build` first"
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("CELLBLOCK_SUPERVISOR", supervisor)
        patch.setenv("CELLBLOCK_STATE", str(tmp_path_factory.mktemp("state")))
        patch.setenv("PYTHONPATH", str(CHECKOUT / "sdk/python/src"))
        patch.setenv("PYTHONWARNINGS", "error")
        yield


@pytest.fixture(scope="session")
def cb(environment):
    with Cellblock(pool=2) as client:
        yield client


@pytest.fixture(scope="session")
def service(environment, tmp_path_factory):
    with Service(tmp_path_factory.mktemp("service")) as running:
        yield running
