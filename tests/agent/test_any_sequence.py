"""Whatever the model, the person, the API and the disk do, in any order, the safety rules hold."""

import json
import tempfile
from collections import Counter
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from noclib import Agent, NocError, offline_client, tool
from noclib.agent.audit import AuditError, AuditLog
from noclib.offline import first_violation

CALLS = st.fixed_dictionaries(
    {
        "name": st.sampled_from(["write", "write", "write", "read", "unknown"]),
        "input": st.fixed_dictionaries({"n": st.sampled_from([0, 1, 2, 3, "bad"])}),
    },
    optional={"id": st.sampled_from(["toolu_a", "toolu_b", "toolu_c"])},
)
TURNS = st.lists(CALLS, min_size=1, max_size=3)
STOPPED = st.fixed_dictionaries(
    {"content": TURNS, "stop_reason": st.sampled_from(["max_tokens", "refusal", "end_turn"])}
)
REPLIES = st.lists(TURNS | TURNS | STOPPED | st.sampled_from(["Done.", 500, 529]), max_size=7)
ACTIONS = st.sampled_from(["approve"] * 4 + ["deny", "again", "resume", "ask", "disk"])


class FlakyLog(AuditLog):
    full = False

    def append(self, entry):
        if self.full:
            raise AuditError("The disk is full.")
        super().append(entry)

    def entries(self):
        lines = self.path.read_bytes().splitlines() if self.path.exists() else []
        return [json.loads(line) for line in lines]


@settings(max_examples=60, derandomize=True, deadline=None, database=None, phases=["generate"])
@given(REPLIES, st.lists(ACTIONS, min_size=3, max_size=12))
def test_no_write_runs_unapproved_unlogged_or_twice(replies, actions):
    ran, approved = [], []

    @tool(writes=False)
    def read(n: int):
        return n

    @tool(writes=True)
    def write(n: int):
        last = log.entries()[-1]
        ran.append((last["call_id"], n, last["outcome"]))
        if n == 3:
            raise OSError("the session dropped")

    with tempfile.TemporaryDirectory() as folder:
        client = offline_client(*replies, lambda request: "Done.", max_retries=0)
        agent = Agent(client, [read, write], max_turns=3)
        log = agent.audit = FlakyLog(Path(folder, "log"))
        run = agent.run("Go.")
        for action in actions:
            if action == "approve" and run.pending:
                call = run.pending[-1]
                if not log.full:
                    approved.append((call.id, call.input["n"], "started"))
                run.approve(call.id)
            elif action == "deny" and run.pending:
                run.deny(run.pending[0].id)
            elif action == "again" and approved:
                with pytest.raises(NocError):
                    run.approve(approved[-1][0])
            elif action == "resume":
                run.resume()
            elif action == "ask":
                run.ask("And now?")
            elif action == "disk":
                log.full = not log.full
        log.full = False
        while run.ask("Finish.").status != "answered":
            pass
        logged = Counter(each["call_id"] for each in log.entries() if each["outcome"] != "started")

    assert ran == approved
    assert len(set(ran)) == len(ran)
    assert logged == Counter({call.id for call in run.calls})
    request = run.turns[-1].settings | {"messages": run.messages[:-1]}
    assert first_violation(request) is None
