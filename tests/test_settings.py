import dataclasses
import os
import subprocess
import sys
from pathlib import Path

import pytest

from noclib.errors import NocError
from noclib.models import DEFAULT_MODEL
from noclib.settings import Settings, load_settings


@pytest.fixture
def env_file(tmp_path, monkeypatch):
    path = tmp_path / ".env"
    monkeypatch.setenv("NOC_ENV_FILE", str(path))
    return path


def write(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text, encoding="utf-8")


def test_the_tests_see_none_of_the_users_settings():
    names = [name for name in os.environ if name.startswith(("ANTHROPIC_", "NOC_"))]
    assert sorted(names) == ["NOC_ENV_FILE", "NOC_PROGRESS"]
    assert load_settings() == Settings("offline", DEFAULT_MODEL, None, 1, "en", None)


def test_a_file_saved_by_notepad_is_read_in_any_case(env_file):
    env_file.write_bytes(
        "\ufeffnoc_backend = Claude  # tính phí\r\nNOC_MODEL='Claude-Haiku-5-5'\r\n"
        "export NOC_LANG=VI\r\nNOC_BUDGET_USD=2.50\r\nNOC_BASE_URL=HTTP://127.0.0.1:8080\r\n"
        "ANTHROPIC_API_KEY=Dummy-Key\r\n".encode()
    )
    assert load_settings() == Settings(
        "claude", "claude-haiku-5-5", "HTTP://127.0.0.1:8080", 2.5, "vi", "Dummy-Key"
    )


def test_a_local_models_name_keeps_its_case(monkeypatch):
    monkeypatch.setenv("NOC_MODEL", "Qwen3-4B")
    assert load_settings().model == "Qwen3-4B"


def test_the_environment_wins_unless_it_is_blank(env_file, monkeypatch):
    write(env_file, "NOC_BACKEND=claude\nNOC_LANG=vi\nNOC_MODEL=\nNOC_BUDGET_USD\n")
    monkeypatch.setenv("NOC_BACKEND", "local")
    monkeypatch.setenv("NOC_LANG", "  ")
    assert load_settings() == Settings(backend="local", lang="vi")


def test_files_are_layered_here_then_the_workbook_then_the_parents(tmp_path, monkeypatch):
    here = tmp_path / "course" / "here"
    write(here / ".env", "NOC_MODEL=here")
    write(here / "workbook" / ".env", "NOC_MODEL=workbook\nNOC_BUDGET_USD=1")
    write(tmp_path / ".env", "NOC_MODEL=parent\nNOC_BUDGET_USD=2\nNOC_LANG=vi")
    (tmp_path / "course" / ".env").mkdir()  # a virtual environment
    monkeypatch.chdir(here)
    assert load_settings() == Settings()

    monkeypatch.delenv("NOC_ENV_FILE")
    settings = load_settings()
    assert (settings.model, settings.budget_usd, settings.lang) == ("here", 1, "vi")


def test_an_edit_shows_at_once_and_never_reaches_the_environment(env_file):
    write(env_file, "NOC_BACKEND=claude\n")
    assert load_settings().backend == "claude"
    write(env_file, "NOC_BACKEND=claude\nNOC_BACKEND=offline\n")
    assert load_settings().backend == "offline"
    assert "NOC_BACKEND" not in os.environ


def test_settings_are_frozen_and_hide_the_key():
    settings = Settings(api_key="dummy-secret")
    assert "dummy-secret" not in repr(settings)
    with pytest.raises(dataclasses.FrozenInstanceError):
        settings.backend = "claude"


@pytest.mark.parametrize(
    ("name", "value", "advice"),
    [
        ("NOC_BACKEND", "dummy-secret", "offline, claude, local"),
        ("NOC_MODEL", "sk-ant-dummy", "put the key in ANTHROPIC_API_KEY"),
        ("NOC_LANG", "french", "en, vi"),
        ("NOC_BUDGET_USD", "$5", "US dollars"),
        ("NOC_BUDGET_USD", "-1.25", "US dollars"),
        ("NOC_BUDGET_USD", "NaN", "US dollars"),
        ("NOC_BASE_URL", "localhost:8080", "http://"),
        ("NOC_BASE_URL", "http://localhost:eighty", "http://"),
        ("NOC_BASE_URL", "http://[::1", "http://"),
    ],
)
def test_a_bad_value_names_the_setting_and_its_place(env_file, monkeypatch, name, value, advice):
    write(env_file, f"{name}={value}")
    with pytest.raises(NocError, match=advice) as caught:
        load_settings()
    assert f"{name} in {env_file}" in str(caught.value)
    assert value not in str(caught.value).replace(str(env_file), "")

    monkeypatch.setenv(name, value)
    with pytest.raises(NocError, match=f"{name} in the environment"):
        load_settings()


def test_a_broken_line_matters_only_when_it_is_one_of_ours(env_file):
    write(env_file, "some other program's line\nNOC_LANG=vi\n")
    assert load_settings().lang == "vi"
    write(env_file, "set NOC_BACKEND=offline\n")
    with pytest.raises(NocError, match="Write it as NOC_BACKEND=value"):
        load_settings()


def test_a_file_saved_as_utf_16_is_refused(env_file):
    env_file.write_text("NOC_LANG=vi", encoding="utf-16")
    with pytest.raises(NocError, match="Save the file as UTF-8"):
        load_settings()


def test_an_unreadable_file_is_named(env_file, monkeypatch):
    def refuse(*args, **kwargs):
        raise PermissionError(13, "Permission denied")

    write(env_file, "NOC_LANG=vi")
    monkeypatch.setattr(Path, "open", refuse)
    with pytest.raises(NocError, match=r"\.env: Permission denied"):
        load_settings()


def test_settings_do_not_import_the_sdk():
    code = "import sys, noclib.settings; sys.exit('anthropic' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
