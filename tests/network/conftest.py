from pathlib import Path

import pytest

from noclib.network import SimulatedNetwork, load_inventory


@pytest.fixture
def inventory():
    return load_inventory(Path(__file__).parents[2] / "inventory.yaml")


@pytest.fixture
def network(inventory):
    return SimulatedNetwork(inventory)


@pytest.fixture
def load(tmp_path):
    """Load an inventory from its text or bytes."""

    def load(content):
        path = tmp_path / "mine.yaml"
        path.write_bytes(content if isinstance(content, bytes) else content.encode("utf-8"))
        return load_inventory(path)

    return load
