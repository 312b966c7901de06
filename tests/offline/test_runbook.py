"""The runbook, worked through `Agent` against faults of which it is told nothing."""

from random import Random

import pytest

from noclib import Agent, SimulatedNetwork, load_inventory, read_tools, tool, write_tools
from noclib.network.faults import KINDS, every_fault
from noclib.offline import offline_client

INVENTORY = load_inventory()
FAULTS = every_fault(INVENTORY)
EITHER_END = ("cut-link", "bgp-password-mismatch")


def careful(call):
    return call.input.get("state") != "down"


def work(network, approve=careful, without=(), client=None, **settings):
    """The finished run, and each diagnosis that it submitted."""
    submitted = []

    @tool
    def submit_diagnosis(faults: list[dict[str, str]], escalate: bool = False) -> str:
        """Hand in the diagnosis."""
        submitted.append({"faults": faults, "escalate": escalate})
        return "Recorded."

    tools = [*read_tools(network), *write_tools(network), submit_diagnosis]
    tools = [each for each in tools if each.name not in without]
    run = Agent(client or offline_client(), tools, **settings).run("The line is bad.")
    while run.pending:
        call = run.pending[0]
        (run.approve if approve(call) else run.deny)(call.id)
    assert run.status == "answered", run.error
    return run, submitted


def broken(*faults, inventory=INVENTORY):
    network = SimulatedNetwork(inventory)
    for fault in faults:
        network.inject(fault)
    return network


def state(network):
    topics = ("interfaces", "config", "bgp", "routes")
    return [network.show(name, topic) for name in network.inventory for topic in topics]


def names(faults):
    """Either end may be named for some kinds, so of those only the kind is compared."""
    return sorted(
        (f["kind"],) if f["kind"] in EITHER_END else (f["kind"], f["device"], f["place"])
        for f in faults
    )


def assert_solved(faults, inventory=INVENTORY, **settings):
    network = broken(*faults, inventory=inventory)
    _, submitted = work(network, **settings)
    cut = [fault for fault in faults if not fault.cure]
    assert names(submitted[-1]["faults"]) == names(map(vars, faults))
    assert submitted[-1]["escalate"] == bool(cut)
    assert state(network) == state(broken(*cut, inventory=inventory))


@pytest.mark.parametrize("kind", KINDS)
def test_each_kind_is_named_and_mended(kind):
    for fault in Random(0).sample([each for each in FAULTS if each.kind == kind], 2):
        assert_solved([fault])
