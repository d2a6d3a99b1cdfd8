import pytest

from barefaced.simulation.workbench import Workbench


@pytest.fixture
def bench():
    return Workbench(1, (800, 600), shell=False)
