import hashlib
import json
import os
import subprocess
import sys
import tracemalloc
from concurrent.futures import ThreadPoolExecutor

import filelock
import pytest

from noclib.agent import audit
from noclib.agent.audit import AuditError, AuditLog
from noclib.agent.audit_chain import NO_HASH, check, seal


@pytest.fixture
def path(tmp_path):
    return tmp_path / "audit.jsonl"


def read(path):
    """Each line's `n`, or "torn", from a log that must have no problem."""
    lines = list(check(path))
    assert [line for line in lines if line.problem] == []
    return ["torn" if line.torn else line.entry["n"] for line in lines]


def test_the_format_is_as_documented(path):
    for n in ("Huế\n", 2):
        AuditLog(path).append({"n": n})
    previous = "0" * 64
    for line in path.read_bytes().splitlines():
        entry = json.loads(line)
        assert list(entry) == ["version", "time", "user", "n", "previous", "hash"]
        assert (entry["version"], entry["previous"]) == (1, previous)
        previous = hashlib.sha256(line.rpartition(b', "hash"')[0]).hexdigest()
        assert entry["hash"] == previous
    assert read(path) == ["Huế\n", 2]


@pytest.mark.skipif(os.name == "nt", reason="Windows has no file modes")
def test_a_new_log_is_private(path):
    AuditLog(path).append({"n": 1})
    assert path.stat().st_mode & 0o777 == 0o600


@pytest.mark.parametrize("way", ["move", "move and create", "copy and truncate"])
def test_a_rotated_log_starts_a_new_chain(path, way):
    log, old = AuditLog(path), path.with_name("audit.jsonl.1")
    log.append({"n": 1})
    old.write_bytes(path.read_bytes()) if way.startswith("copy") else path.rename(old)
    if way != "move":
        path.write_bytes(b"")
    log.append({"n": 2})
    assert (read(old), read(path)) == ([1], [2])


def test_a_path_that_cannot_be_a_log_is_refused(tmp_path):
    with pytest.raises(AuditError, match="folder does not exist"):
        AuditLog(tmp_path / "missing" / "log").append({})
    with pytest.raises(AuditError, match="not a plain file"):
        AuditLog(tmp_path).append({})
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"notes", "not an audit log"),
        (b"\n", "not an audit log"),
        (b"\x89PNG\xff\x00", "not an audit log"),
        (b'{"version": 1, "name": "settings"}', "not an audit log"),
        (b'{"version": 1, "name": "settings"}\n{"ver', "not an audit log"),
        (b'{"version": 2, "n": 1}\n', "newer format"),
    ],
)
def test_another_file_is_left_alone(path, content, message):
    path.write_bytes(content)
    with pytest.raises(AuditError, match=message):
        AuditLog(path).append({"n": 1})
    assert path.read_bytes() == content


@pytest.mark.parametrize("entry", [{"user": "root"}, {"n": object()}])
def test_a_bad_entry_is_refused(path, entry):
    with pytest.raises(AuditError):
        AuditLog(path).append(entry)


def test_long_entries_are_kept_and_huge_ones_abridged(path):
    for n in ("x" * 900_000, "x" * 2_000_000, 3):
        AuditLog(path).append({"n": n})
    long, huge, last = read(path)
    assert (len(long), huge["length"], last) == (900_000, 2_000_002, 3)


def test_only_a_write_waits_for_the_disk(path, monkeypatch):
    synced = []
    monkeypatch.setattr(os, "fsync", lambda _: synced.append(read(path)))
    AuditLog(path).append({"n": 1, "outcome": "ok"})
    assert synced == []
    AuditLog(path).append({"n": 2, "outcome": "started"})
    assert synced[0] == [1, 2]


def test_a_disk_that_fails_is_an_audit_error(path, monkeypatch):
    def fail(_):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(os, "fsync", fail)
    with pytest.raises(AuditError, match="No space"):
        AuditLog(path).append({"outcome": "started"})


@pytest.mark.parametrize("earlier", [[], [0]])
def test_a_kill_at_any_byte_loses_no_earlier_entry(path, earlier):
    path.touch()
    for n in earlier:
        AuditLog(path).append({"n": n})
    start = path.stat().st_size
    AuditLog(path).append({"n": 1})
    whole = path.read_bytes()
    for size in range(start + 1, len(whole)):
        path.write_bytes(whole[:size])
        kept = [*earlier, 1 if size == len(whole) - 1 else "torn"]
        assert read(path) == kept
        AuditLog(path).append({"n": 2})
        assert read(path) == [*kept, 2]
        assert path.read_bytes().startswith(whole[:size])


def test_a_second_kill_during_the_repair_is_survived(path):
    AuditLog(path).append({"n": 0})
    torn = path.read_bytes() + b'{"ver'
    path.write_bytes(torn)
    AuditLog(path).append({"n": 1})
    whole = path.read_bytes()
    for size in range(len(torn), whole.index(b"\n", len(torn)) + 2):
        path.write_bytes(whole[:size])
        AuditLog(path).append({"n": 2})
        assert read(path) == [0, "torn", 2]


def test_every_changed_byte_is_found(path):
    AuditLog(path).append({"n": 0})
    path.write_bytes(path.read_bytes() + b'{"version": 1, "ti')
    AuditLog(path).append({"n": 1})
    whole = path.read_bytes()
    for at in range(len(whole)):
        path.write_bytes(whole[:at] + bytes([whole[at] ^ 1]) + whole[at + 1 :])
        assert any(line.problem for line in check(path)), at


def test_a_copy_through_windows_can_be_continued(path):
    AuditLog(path).append({"n": 1})
    path.write_bytes(b"\xef\xbb\xbf" + path.read_bytes().replace(b"\n", b"\r\n"))
    AuditLog(path).append({"n": 2})
    assert read(path) == [1, 2]


def test_threads_and_processes_share_a_log(path):
    code = (
        "import sys; from noclib.agent.audit import AuditLog; log = AuditLog(sys.argv[1])\n"
        "for n in range(100): log.append({'n': n})"
    )
    shared = AuditLog(path)
    with ThreadPoolExecutor(6) as pool:
        command = [sys.executable, "-c", code, path]
        children = [pool.submit(subprocess.check_call, command) for _ in range(3)]
        list(pool.map(lambda n: (shared if n % 2 else AuditLog(path)).append({"n": n}), range(100)))
    assert [child.result() for child in children] == [0, 0, 0]
    assert sorted(read(path)) == sorted([*range(100)] * 4)


def test_a_lock_that_stays_held_is_reported(path, monkeypatch):
    monkeypatch.setattr(audit, "LOCK_SECONDS", 0)
    lock = filelock.FileLock(path.with_name(".audit.jsonl.lock"))
    with lock, pytest.raises(AuditError, match="locked"):
        AuditLog(path).append({"n": 1})


def test_a_browser_needs_no_file_lock(path, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(sys, "platform", "emscripten")
        patch.setitem(sys.modules, "filelock", None)
        AuditLog(path).append({"n": 1, "outcome": "started"})
    assert read(path) == [1]


def test_a_big_log_is_never_held_in_memory(path):
    body, previous = '{"version": 1, "n": "' + "x" * 2000 + '"', NO_HASH
    with path.open("wb") as file:
        for _ in range(2000):
            end, previous = seal(body, previous)
            file.write(f"{body}{end}\n".encode())
    tracemalloc.start()
    try:
        AuditLog(path).append({"n": 1})
        count = sum(bool(line.entry) for line in check(path))
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert count == 2001
    assert peak < path.stat().st_size / 10
