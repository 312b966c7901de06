import pytest
from click.testing import CliRunner

from noclib.cli import main

pytestmark = pytest.mark.browser


def test_export_gives_a_file_that_the_instructor_can_read(jupyter, expect, tmp_path):
    wrong = 'import noclib\nnoclib.check("link_health", lambda result: "up")'
    panel = jupyter.scratch(wrong, "noclib.progress()").output("noclib.progress()")
    panel.get_by_role("button", name="Export").click()
    expect(panel).to_contain_text("Type your name first")
    panel.get_by_placeholder("Your name").fill("Nguyễn Thị Hà")
    panel.get_by_role("button", name="Export").click()
    with jupyter.page.expect_download() as download:
        panel.get_by_role("link", name="Download").click()
    assert download.value.suggested_filename == "progress-Nguyễn-Thị-Hà.json"
    download.value.save_as(tmp_path / "handed-in" / download.value.suggested_filename)

    report = CliRunner().invoke(main, ["progress", str(tmp_path / "handed-in")]).stdout
    assert "Nguyễn Thị Hà 0 ✗1" in " ".join(report.split())
    assert "missed_down (1)" in report
