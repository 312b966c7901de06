"""`noc mcp`, through the official client over stdio."""

import asyncio
import json
import subprocess
import sys
import threading
from types import SimpleNamespace

import pytest
from click.testing import CliRunner

import noclib
from noclib.agent.results import unmarked
from noclib.cli import main

CALLS = {
    "device": ("get_device", {"name": "PE1-HNI"}),
    "all": ("list_devices", None),
    "config": ("show", {"device": "pe1-hni", "topic": "config"}),
    "too_many": ("ping", {"target": "198.51.100.11", "count": 500}),
    "no_device": ("get_device", {"name": "Hà Nội"}),
    "write": ("set_interface", {"device": "p2-dng", "interface": "eth2", "state": "down"}),
}


@pytest.fixture(scope="module")
def mcp(require_module):
    return require_module("mcp", "--extra frameworks")


@pytest.fixture
def mine(tmp_path):
    path = tmp_path / "mine.yaml"
    path.write_text("devices:\n  edge1: {mgmt: 127.0.0.1, role: pe, os: frr}\n", encoding="utf-8")
    return str(path)


@pytest.fixture(scope="module")
def served(mcp, tmp_path_factory):
    folder = tmp_path_factory.mktemp("mcp")
    arguments = ["-m", "noclib", "mcp", "--network", "simulated", "--audit", "audit.jsonl"]
    program = mcp.StdioServerParameters(command=sys.executable, args=arguments, cwd=folder)

    async def talk():
        async with mcp.Client(mcp.stdio_client(program, errlog=subprocess.DEVNULL)) as client:
            tools = (await client.list_tools()).tools
            results = await asyncio.gather(*(client.call_tool(*each) for each in CALLS.values()))
            return tools, dict(zip(CALLS, results, strict=True))

    tools, results = asyncio.run(talk())
    return SimpleNamespace(tools=tools, results=results, log=folder / "audit.jsonl")


def read_tools():
    return noclib.read_tools(noclib.SimulatedNetwork(noclib.load_inventory()))


@pytest.mark.slow
def test_it_lists_the_read_tools_as_the_assistant_has_them(served):
    listed = [
        each.model_dump(include={"name", "description", "input_schema"}) for each in served.tools
    ]
    assert listed == [tool.definition for tool in read_tools()]
    assert all(each.annotations.read_only_hint for each in served.tools)


@pytest.mark.slow
@pytest.mark.parametrize("case", CALLS)
def test_a_result_is_the_one_that_the_assistant_would_get(served, case):
    name, arguments = CALLS[case]
    client = noclib.offline_client({"name": name, "input": arguments or {}}, "Done.")
    [call] = noclib.Agent(client, read_tools()).run("Go").calls
    result = served.results[case]
    assert [block.text for block in result.content] == [call.to_result()["content"]]
    assert result.is_error == call.is_error == (case in ("too_many", "no_device", "write"))


@pytest.mark.slow
def test_a_config_is_masked_and_marked(served):
    text = served.results["config"].content[0].text
    assert text.startswith("<untrusted_data>")
    assert "password <masked>" in text


@pytest.mark.slow
def test_every_call_is_in_a_log_that_verifies(served):
    entries = [json.loads(line) for line in served.log.read_text(encoding="utf-8").splitlines()]
    assert sorted((each["tool"], each["decision"], each["outcome"]) for each in entries) == [
        ("get_device", "allowed", "error"),
        ("get_device", "allowed", "ok"),
        ("list_devices", "allowed", "ok"),
        ("ping", "rejected", "not run"),
        ("set_interface", "rejected", "not run"),
        ("show", "allowed", "ok"),
    ]
    assert CliRunner().invoke(main, ["audit", str(served.log)]).exit_code == 0


@pytest.mark.slow
def test_stdout_holds_only_protocol_and_a_bad_line_does_no_harm(mcp, mine, monkeypatch):
    monkeypatch.setenv("NOC_SSH_USER", "reader")  # with no password, which noc ask would ask for
    hello = {
        "protocolVersion": "2025-06-18",
        "capabilities": {},
        "clientInfo": {"name": "test", "version": "1"},
    }
    lookup = {"name": "get_device", "arguments": {"name": "edge1"}}
    options = ["--inventory", mine, "--network", "real", "--share-output"]
    pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
    with subprocess.Popen(
        [sys.executable, "-m", "noclib", "mcp", *options], encoding="utf-8", **pipes
    ) as server:

        def send(**message):
            print(json.dumps({"jsonrpc": "2.0", **message}), file=server.stdin, flush=True)
            while "id" in message:
                reply = json.loads(server.stdout.readline())
                if reply["id"] == message["id"]:
                    return reply["result"]
            return None

        assert "Network: real" in send(id=1, method="initialize", params=hello)["instructions"]
        send(method="notifications/initialized")
        print("not JSON", file=server.stdin)
        result = send(id=2, method="tools/call", params=lookup)
        rest, remarks = server.communicate(timeout=60)
    assert json.loads(unmarked(result["content"][0]["text"]))["mgmt"] == "127.0.0.1"
    assert (rest, server.returncode) == ("", 0)
    assert "mine.yaml" in remarks


def test_without_its_log_it_gives_no_result_and_runs_no_more(mcp, tmp_path):
    from noclib.agent.audit import AuditLog
    from noclib.cli.mcp_server import NO_LOG, build_server

    runs = []
    look = noclib.tool(lambda: runs.append(1), name="look", writes=False)
    change = noclib.tool(lambda: None, name="change", writes=True)
    (tmp_path / "file").touch()
    server = build_server([look, change], AuditLog(tmp_path / "file" / "audit.jsonl"), "")

    async def talk():
        async with mcp.Client(server) as client:
            assert [each.name for each in (await client.list_tools()).tools] == ["look"]
            return [await client.call_tool("look") for _ in range(2)]

    results = asyncio.run(talk())
    assert [(each.is_error, each.content[0].text) for each in results] == [(True, NO_LOG)] * 2
    assert runs == [1]


def refusal(*options):
    result = CliRunner().invoke(main, ["mcp", *options], input="y\n")
    assert (result.exit_code, result.stdout) == (1, "")
    return result.stderr


def test_real_routers_need_a_yes_in_advance_on_any_backend(mcp, mine, monkeypatch):
    assert "--share-output" in refusal("--network", "real", "--inventory", mine)
    monkeypatch.setenv("NOC_NETWORK", "real")
    assert "--share-output" in refusal("--inventory", mine)


def test_a_missing_inventory_is_named(mcp, tmp_path):
    assert "absent.yaml" in refusal("--inventory", str(tmp_path / "absent.yaml"))


def test_without_the_extra_it_gives_the_command(monkeypatch):
    monkeypatch.setitem(sys.modules, "mcp", None)
    assert "uv sync --inexact --extra frameworks" in refusal()


def test_your_own_tools_run_as_written_and_can_return_blocks(mcp):
    from noclib.cli.mcp_server import build_server

    def evidence():
        assert threading.current_thread() is threading.main_thread()
        return [
            noclib.image(b"GIF89a"),
            noclib.document("Step 1", "Plan"),
            noclib.document(b"%PDF"),
        ]

    async def talk():
        async with mcp.Client(
            build_server([noclib.tool(evidence, writes=False)], None, "")
        ) as client:
            return await client.call_tool("evidence")

    picture, plan, pdf = asyncio.run(talk()).content
    assert (picture.mime_type, pdf.resource.mime_type) == ("image/gif", "application/pdf")
    assert unmarked(plan.text) == "[document: Plan]\nStep 1"
