"""A learner's own devices in the workbook's `inventory.yaml` reach their script, and no lesson."""

import ast
from pathlib import Path

import nbformat
import pytest

import noclib
from noclib.course.workbook.files import fill_workbook, lessons


@pytest.fixture
def workbook(tmp_path, monkeypatch):
    fill_workbook(tmp_path)
    (tmp_path / "inventory.yaml").write_text("devices: {r1: {mgmt: 192.0.2.1}}", encoding="utf-8")
    monkeypatch.chdir(tmp_path)
    return tmp_path


@pytest.mark.parametrize("place", [".", "vi", "my_assistant", "vi/my_assistant"])
def test_the_whole_workbook_shares_the_file(workbook, monkeypatch, capsys, place):
    Path(place).mkdir(parents=True, exist_ok=True)
    monkeypatch.chdir(place)
    assert list(noclib.load_inventory()) == ["r1"]
    assert "p2-dng" in noclib.course_inventory()
    assert capsys.readouterr().err == ""


@pytest.mark.parametrize("lesson", lessons(), ids=lambda path: path.name[:2])
def test_no_lesson_reads_it(lesson):
    cells = nbformat.read(lesson, as_version=4).cells
    trees = [ast.parse(cell.source) for cell in cells if cell.cell_type == "code"]
    calls = {ast.unparse(x) for tree in trees for x in ast.walk(tree) if isinstance(x, ast.Call)}
    assert not calls & {"noclib.load_inventory()", "noclib.open_network()"}
