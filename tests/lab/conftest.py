"""Labs of the tests' own. Each has a name of its own, so a user's lab is never touched."""

import uuid
from contextlib import contextmanager

import pytest

from noclib.network import load_inventory
from noclib.network.lab import LabNetwork, down, requirements, up
from noclib.paths import course_folder


@pytest.fixture(scope="session")
def lab_programs(require_program, require_module):
    require_module("netmiko", "--extra ssh")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("PATH", requirements.PATH)
        for program in requirements.PACKAGES:
            require_program(program)


@pytest.fixture(scope="session")
def new_lab(lab_programs):
    """`with new_lab() as network` runs the course's routers, and NOC_LAB_NAME names them."""

    @contextmanager
    def running():
        with pytest.MonkeyPatch.context() as patch:
            patch.setenv("NOC_LAB_NAME", uuid.uuid4().hex)
            up(load_inventory(course_folder() / "inventory.yaml"), detach=False)
            try:
                with LabNetwork() as network:
                    yield network
            finally:
                down()

    return running


@pytest.fixture(scope="session")
def lab(new_lab):
    """The course's routers, as a LabNetwork. Leave them healthy: `lab.heal()` does that.

    `noc` and notebooks that a test starts find this lab.
    """
    with new_lab() as network:
        yield network
