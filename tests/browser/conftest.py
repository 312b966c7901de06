"""A real `noc start`, driven in Chromium as a learner would drive it."""

import json
import os
import sys
from pathlib import Path

import nbformat
import pytest

QUIET = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]
# To a browser, plain HTTP under a name is not a secure context, though the address is loopback.
LAPTOP = "--host-resolver-rules=MAP laptop.test 127.0.0.1"
PATIENCE_MS = 60_000


@pytest.fixture(scope="module")
def playwright(require_module):
    return require_module("playwright.sync_api", "--group browser")


@pytest.fixture(scope="module")
def chromium(playwright, require_program):
    playwright.expect.set_options(timeout=PATIENCE_MS)
    with playwright.sync_playwright() as driver:
        program = require_program("chromium")
        browser = driver.chromium.launch(executable_path=program, args=[*QUIET, LAPTOP])
        yield browser
        browser.close()


@pytest.fixture
def expect(playwright):
    return playwright.expect


@pytest.fixture
def noc():
    return [sys.executable, "-m", "noclib"]


@pytest.fixture
def shell():
    """A terminal with nobody's profile. `None` leaves the choice to JupyterLab."""
    return ["sh"]


@pytest.fixture
def jupyter(chromium, expect, noc_start, noc, shell, tmp_path, monkeypatch):
    for name in ("JUPYTERLAB_SETTINGS_DIR", "JUPYTERLAB_WORKSPACES_DIR"):
        monkeypatch.setenv(name, str(tmp_path / name))
    settings = tmp_path / "JUPYTERLAB_SETTINGS_DIR" / "@jupyterlab" / "notebook-extension"
    settings.mkdir(parents=True)
    # By default, cells that are off the screen are not in the page.
    (settings / "tracker.jupyterlab-settings").write_text('{"windowingMode": "none"}', "utf-8")
    server = {"ServerApp": {"terminado_settings": {"shell_command": shell}}} if shell else {}
    config = Path(os.environ["JUPYTER_CONFIG_DIR"])
    config.mkdir(exist_ok=True)
    (config / "jupyter_server_config.json").write_text(json.dumps(server), "utf-8")
    monkeypatch.delenv("NOC_PROGRESS", raising=False)
    monkeypatch.chdir(tmp_path)  # or what the test itself saves would go into the checkout
    lab = noc_start(noc, tmp_path)
    page = chromium.new_page(viewport={"width": 1024, "height": 900})
    page.set_default_timeout(PATIENCE_MS)
    yield Jupyter(page, expect, lab, tmp_path / "workbook")
    page.close()


class Jupyter:
    """One browser tab, with one notebook open."""

    def __init__(self, page, expect, lab, workbook):
        self.page, self.expect, self.lab, self.workbook = page, expect, lab, workbook

    def open(self, name):
        url = self.lab.url._replace(path=f"/lab/tree/{name}")
        self.page.goto(f"{url.geturl()}&reset")
        self.wait_until_idle()
        return self

    def save_every(self, seconds):
        """Set the learner's own interval. It counts from the next `open`."""
        own = Path(os.environ["JUPYTERLAB_SETTINGS_DIR"], "@jupyterlab", "docmanager-extension")
        own.mkdir(exist_ok=True)
        text = json.dumps({"autosaveInterval": seconds})
        (own / "plugin.jupyterlab-settings").write_text(text, "utf-8")

    def scratch(self, *sources):
        """Run these cells in a new notebook."""
        kernel = {"name": "python3", "display_name": "Python 3", "language": "python"}
        cells = [nbformat.v4.new_code_cell(source) for source in sources]
        notebook = nbformat.v4.new_notebook(cells=cells, metadata={"kernelspec": kernel})
        nbformat.write(notebook, self.workbook / "scratch.ipynb")
        return self.open("scratch.ipynb").run_all()

    def menu(self, *labels):
        self.page.locator(".lm-MenuBar").get_by_text(labels[0], exact=True).click()
        for label in labels[1:]:
            self.page.locator(".lm-Menu").get_by_text(label, exact=True).click()

    def wait_until_idle(self):
        self.expect(self.page.locator("#jp-main-statusbar")).to_contain_text("(ipykernel) | Idle")

    def run_all(self):
        last = self.page.locator(".jp-Notebook:visible .jp-CodeCell").last
        return self._running(last, lambda: self.menu("Run", "Run All Cells"))

    def cell(self, text):
        """The first code cell whose source holds this text."""
        source = self.page.locator(".jp-InputArea-editor", has_text=text)
        return self.page.locator(".jp-Notebook:visible .jp-CodeCell").filter(has=source).first

    def output(self, text):
        return self.cell(text).locator(".jp-OutputArea")

    def run(self, text, new_source=None):
        """Run the cell that holds this text, after typing a new source into it if one is given."""
        self.cell(text).locator(".cm-content").click()
        if new_source is not None:
            self.page.keyboard.press("ControlOrMeta+a")
            self.page.keyboard.insert_text(new_source)
        active = self.page.locator(".jp-Notebook:visible .jp-CodeCell.jp-mod-active")
        self._running(active, lambda: self.page.keyboard.press("ControlOrMeta+Enter"))
        return active.locator(".jp-OutputArea")

    def restart(self):
        self.menu("Kernel", "Restart Kernel and Clear Outputs of All Cells…")
        self.page.locator(".jp-Dialog .jp-mod-accept").click()
        self.expect(self.page.locator(".jp-OutputArea-output:visible")).to_have_count(0)
        self.wait_until_idle()

    def dark_theme(self):
        self.menu("Settings", "Theme", "JupyterLab Dark")
        self.expect(self.page.locator("body")).to_have_attribute("data-jp-theme-light", "false")
        self.expect(self.page.locator("#jupyterlab-splash")).to_have_count(0)

    def _running(self, cell, start):
        prompt = cell.locator(".jp-InputPrompt")
        before = prompt.inner_text()
        start()
        self.expect(prompt).not_to_have_text(before)
        self.expect(prompt).not_to_contain_text("*")
        return self
