import dataclasses
import os
import subprocess
import sys
from pathlib import Path

import pytest

from noclib import connect
from noclib.errors import NocError
from noclib.models import DEFAULT_MODEL
from noclib.settings import Settings, load_settings, refuse_ignored_proxy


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
    assert sorted(names) == ["NOC_DATA_FOLDER", "NOC_ENV_FILE", "NOC_LEDGER", "NOC_PROGRESS"]
    assert load_settings() == Settings("offline", None, None, 1, "en", None)
    assert load_settings().model == DEFAULT_MODEL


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
    write(tmp_path / "pyproject.toml", "")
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


@pytest.mark.parametrize(
    ("markers", "read"),
    [
        ([], "c"),
        (["a/b/noc-progress.json"], "cb"),
        (["a/b/noc-progress.json", "pyproject.toml"], "cb"),
        (["a/b/noc-progress.json", "a/pyproject.toml"], "cba"),
        (["a/b/.git", "a/.git"], "cb"),
        (["a/b/c/pyproject.toml"], "c"),
        ([".git"], "c"),  # a home under git
    ],
)
def test_no_file_above_the_workbook_or_project_counts(tmp_path, monkeypatch, markers, read):
    write(tmp_path / ".env", "NOC_BACKEND=claude")
    for folder, name in {"a/b/c": "MODEL", "a/b": "SSH_USER", "a": "LAB_NAME"}.items():
        write(tmp_path / folder / ".env", f"NOC_{name}={folder[-1]}")
    for marker in markers:
        write(tmp_path / marker, "")
    write(tmp_path / "a/b/00_first.ipynb", "")  # with a progress file, that makes a workbook
    monkeypatch.chdir(tmp_path / "a/b/c")
    monkeypatch.delenv("NOC_ENV_FILE")
    for name in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(name, str(tmp_path))
    found = load_settings()
    assert found.backend == "offline"
    assert found.model + (found.ssh_user or "") + (found.lab_name or "") == read


@pytest.mark.parametrize(
    ("line", "advice"),
    [
        (b'$env:NOC_BUDGET_USD="hunter2"', "Write it as NOC_BUDGET_USD=value"),
        (b"set NOC_BACKEND=hunter2", "Write it as NOC_BACKEND=value"),
        (b"NOC_BACKEND: hunter2", "Write it as NOC_BACKEND=value"),
        (b"NOC_BACKEND:hunter2", "Write it as NOC_BACKEND=value"),
        (b'NOC_SSH_PASSWORD="hunter2', "Write it as NOC_SSH_PASSWORD=value"),
        (b"sk-ant-hunter2", "Write it as NAME=value"),
        ("NOC_BUDGET_USD=hunter2\r\n".encode("utf-16-le"), "UTF-8"),
        ("NOC_BUDGET_USD=hunter2\r\n".encode("utf-16"), "UTF-8"),
        (b"#" + "NOC_BUDGET_USD=hunter2".encode("utf-16-le"), "UTF-8"),
        (b"NOC_BUDGET=hunter2", "Did you mean NOC_BUDGET_USD"),
        (b"NOC-BACKEND=hunter2", "Did you mean NOC_BACKEND"),
        (b"NOC_SSH_PASSWORDhunter2", "Did you mean NOC_SSH_PASSWORD"),
        (b"NOC_ZZZ=hunter2", "Use: NOC_BACKEND"),
    ],
)
def test_a_bad_line_is_refused_by_its_number_and_never_quoted(env_file, line, advice):
    env_file.write_bytes(b"OTHER_PROGRAM=1\r\n\r\n" + line)
    with pytest.raises(NocError, match=f"line 3.*{advice}") as caught:
        load_settings()
    assert "hunter2" not in str(caught.value).replace(str(env_file), "").lower()


def test_a_misspelt_variable_is_refused_and_another_programs_is_not(monkeypatch):
    monkeypatch.setenv("NOC_TEAM", "night")
    monkeypatch.setenv("NOC_SSH_HOST", "pe1")
    assert load_settings() == Settings()
    monkeypatch.setenv("NOC_BUDGET_US", "0.25")
    with pytest.raises(NocError, match="Did you mean NOC_BUDGET_USD"):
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


@pytest.mark.parametrize("name", ["HTTPS_PROXY", "https_proxy", "NO_PROXY", "SSL_CERT_FILE"])
def test_a_proxy_in_the_file_alone_stops_claude_and_nothing_else(env_file, monkeypatch, name):
    for each in (name.upper(), name.lower()):
        monkeypatch.delenv(each, raising=False)
    write(env_file, f"ANTHROPIC_API_KEY=dummy\n{name}=http://lan:Mango77@127.0.0.1:3128\n")
    connect()
    monkeypatch.setenv("NOC_BACKEND", "claude")
    with pytest.raises(NocError, match=f"line 2 .* export {name.upper()}=") as refusal:
        connect()
    assert "Mango77" not in str(refusal.value)
    monkeypatch.setenv(name, "set")
    refuse_ignored_proxy()


@pytest.mark.parametrize("quote", ["", "'", '"'])
@pytest.mark.parametrize(
    ("name", "attribute", "value"),
    [
        ("NOC_SSH_USER", "ssh_user", r"CORP\nam"),
        ("NOC_SSH_PASSWORD", "ssh_password", r"\a\b\f\n\r\t\v=${HOME}#1"),
        ("NOC_SSH_KEY", "ssh_key", r"C:\Users\tuan anh\.ssh\router"),
    ],
)
def test_a_backslash_arrives_as_typed(env_file, quote, name, attribute, value):
    write(env_file, f"\nexport {name} = {quote}{value}{quote}  # not 'this' or \"that\"\n")
    assert str(getattr(load_settings(), attribute)) == value


@pytest.mark.parametrize("value", [r"\\server\keys", "hunter2\\", r"a\"b\'c"])
def test_without_quotes_no_backslash_is_in_doubt(env_file, value):
    write(env_file, f"NOC_SSH_PASSWORD={value}\nNOC_LANG=vi")
    assert load_settings() == Settings(ssh_password=value, lang="vi")


@pytest.mark.parametrize(
    ("value", "cause"),
    [
        (r'"CORP\\hunter2"', "backslash"),
        (r"'\\hunter2\keys'", "backslash"),
        (r'"hunter2\"x"', "backslash"),
        (r'"hunter2\"', "backslash"),
        ('"hunter2\\"\nNOC_LANG="vi"', "backslash"),
        ('"hunter2\nNOC_LANG=vi"', "Close the quote"),
    ],
)
def test_a_quoted_value_that_has_two_readings_is_refused(env_file, value, cause):
    write(env_file, f"# The login\nNOC_SSH_PASSWORD={value}\n")
    with pytest.raises(NocError, match=f"line 2.*{cause}") as caught:
        load_settings()
    assert "hunter2" not in str(caught.value).replace(str(env_file), "")


def test_another_programs_escapes_are_left_to_it(env_file):
    write(env_file, 'GREETING="a \\"b\\" \\\\\nNOC_BACKEND=claude"\nNOC_LANG=vi')
    assert load_settings() == Settings(lang="vi")


@pytest.mark.parametrize("name", ["NOC_SSH_USER", "NOC_SSH_PASSWORD", "NOC_SSH_KEY"])
def test_a_login_that_another_program_has_unescaped_is_refused(monkeypatch, name):
    monkeypatch.setenv(name, "CORP\nam")
    with pytest.raises(NocError, match=f"{name} in the environment .* line break"):
        load_settings()
