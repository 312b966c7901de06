import json

import pytest
from click.testing import CliRunner

from noclib.cli import main


@pytest.fixture
def file(tmp_path):
    path = tmp_path / "devices.yaml"
    path.write_text(
        'devices:\n  hà-nội: {mgmt: 192.0.2.1, role: "pe\\e[2J", os: junos, password: hidden}\n',
        encoding="utf-8",
    )
    return path


def inventory(*arguments):
    return CliRunner().invoke(main, ["inventory", *map(str, arguments)], catch_exceptions=False)


def test_the_table_is_aligned_and_harmless(file):
    assert inventory(file).stdout.splitlines() == [
        "name    mgmt       role         os",
        "hà-nội  192.0.2.1  pe\\u001b[2J  junos",
    ]


def test_json_has_three_fields_for_each_name(file):
    assert json.loads(inventory(file, "--json").stdout) == {
        "hà-nội": {"mgmt": "192.0.2.1", "role": "pe\x1b[2J", "os": "junos"}
    }


def test_with_no_file_it_reads_the_courses_own(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert json.loads(inventory("--json").stdout)["pe1-hni"]["mgmt"] == "198.51.100.11"


@pytest.mark.parametrize("text", [None, "", "devices: [", "devices: {a: {mgmt: 999.1.1.1}}"])
def test_a_bad_file_is_one_line_with_its_place(tmp_path, text):
    path = tmp_path / "bad.yaml"
    if text is not None:
        path.write_text(text, encoding="utf-8")
    result = inventory(path)
    [line] = result.stderr.splitlines()
    assert (result.exit_code, result.stdout) == (1, "")
    assert "bad.yaml" in line
