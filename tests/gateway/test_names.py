"""One account for each learner, however the teacher writes the name."""

import re

import pytest

from tests.gateway.serving import BUDGET, ask, noc


@pytest.fixture
def gateway(accounts, tmp_path):
    return lambda *arguments: noc("gateway", *arguments, "--folder", tmp_path)


def names(accounts):
    return [each.name for each in accounts.everyone()]


def test_the_hubs_list_gives_the_hubs_logins(accounts, gateway, tmp_path):
    path = tmp_path / "names.txt"
    path.write_bytes("\ufeffAn\r\n\r\nLê Bình\r\n".encode())
    added = gateway("add", path)
    tokens = re.findall("TOKEN=(.*)", added.stdout)
    assert (added.exit_code, list(map(accounts.owner, tokens))) == (0, ["an", "le-binh"])

    path.write_text("An\nLê Bình\nChi", encoding="utf-8")
    again = gateway("add", path)
    assert (again.exit_code, re.findall("# (.*)", again.stdout)) == (1, ["chi"])
    assert "No token for an, le-binh" in again.stderr


def test_namesakes_in_one_list_stop_it_before_any_token(accounts, gateway, tmp_path):
    (tmp_path / "names.txt").write_text("An\nBình\nbình", encoding="utf-8")
    for given in ([tmp_path / "names.txt"], ["An", "Bình", "bình"]):
        result = gateway("add", *given)
        assert (result.exit_code, "Add a number" in result.stderr) == (1, True)
    assert "Cannot read" in gateway("add", tmp_path / "missing.txt").stderr
    assert names(accounts) == []


def test_another_spelling_is_the_same_account(accounts, gateway):
    assert gateway("add", "An", "Bình", "李明").exit_code == 0
    assert gateway("add", "bình").exit_code == 1
    assert "# Bình" in gateway("add", "binh", "--renew").stdout
    assert "Bình: $0.00 of $1.05" in gateway("top-up", "BINH", 1).stdout
    assert names(accounts) == ["An", "Bình", "李明"]


@pytest.mark.parametrize("name", ["le-binh", "Lê Bình"])
def test_a_hub_learner_is_topped_up_before_their_first_request(accounts, gateway, http, name):
    assert "had no account" in gateway("top-up", name, 1).stderr
    reply = http.post("/v1/messages", json=ask(max_tokens=9000), headers={"x-api-key": "second"})
    assert reply.is_success
    assert [(each.name, each.budget) for each in accounts.everyone()] == [("le-binh", BUDGET + 1)]


def test_progress_finds_the_account_of_a_name(gateway, tmp_path):
    gateway("top-up", "le-binh", 1)
    workbook = tmp_path / "Lê Bình" / "workbook"
    noc("start", workbook, "--no-lab")
    shown = noc("progress", workbook, "--gateway", tmp_path).output
    assert re.search(r"Lê Bình +\$0.00 of \$1.05", shown)
    assert "no progress here" not in shown
