import base64
import json

import pytest


@pytest.fixture
def stored(release, tmp_path, monkeypatch):
    """Lay a release's files out as its user left them. Gives what `record.py` noted of them."""
    noted = json.loads((release / "stored.json").read_bytes())
    files = {name: text.encode() for name, text in noted["files"].items()}
    files |= {name: base64.b64decode(text) for name, text in noted.get("databases", {}).items()}
    for name, content in files.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_bytes(content)
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("NOC_PROGRESS")
    return noted
