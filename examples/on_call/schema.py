"""The store's tables, and the migration from their first version."""

import json
import sqlite3
from collections import defaultdict
from pathlib import Path

from noclib import NocError
from noclib.masking import mask

from .alarms import Alarm, rank_of, without

VERSION = 2
TABLES = (
    """CREATE TABLE alarms (id INTEGER PRIMARY KEY, key TEXT NOT NULL, body TEXT NOT NULL,
        began TEXT NOT NULL, received REAL NOT NULL, heard REAL NOT NULL,
        resolved INTEGER NOT NULL, times_fired INTEGER NOT NULL DEFAULT 1, incident INTEGER,
        alarm_group TEXT)""",
    "CREATE INDEX alarms_by_key ON alarms (key)",
    "CREATE INDEX firing ON alarms (alarm_group) WHERE NOT resolved",
    "CREATE INDEX alarms_by_incident ON alarms (incident, resolved)",
    # With AUTOINCREMENT, no new incident takes the number, and so the ticket, of a pruned one.
    """CREATE TABLE incidents (id INTEGER PRIMARY KEY AUTOINCREMENT, state TEXT NOT NULL,
        rank INTEGER NOT NULL, changed REAL NOT NULL, due REAL NOT NULL DEFAULT 0,
        failures INTEGER NOT NULL DEFAULT 0, unsure INTEGER NOT NULL DEFAULT 0,
        revision INTEGER NOT NULL DEFAULT 1, ticketed INTEGER NOT NULL DEFAULT 0,
        code TEXT, offered REAL, approved INTEGER, decided_by TEXT, reason TEXT NOT NULL DEFAULT '',
        offer TEXT NOT NULL DEFAULT '', history TEXT NOT NULL DEFAULT '',
        report TEXT NOT NULL DEFAULT '', run TEXT)""",
    "CREATE INDEX incidents_by_state ON incidents (state)",
    "CREATE INDEX old_tickets ON incidents (id) WHERE ticketed < revision",
    "CREATE TABLE starts (at REAL NOT NULL)",  # of the last hour's investigations
    f"PRAGMA user_version = {VERSION}",
)


def prepare(db: sqlite3.Connection, path: Path, now: float, may_migrate: bool) -> None:
    [version] = db.execute("PRAGMA user_version").fetchone()
    if version > VERSION:
        raise NocError(f"{path} has a newer format. Upgrade, and start again.")
    if version == 0 and db.execute("SELECT 1 FROM sqlite_master").fetchone():
        raise NocError(f"{path} is another program's. Give another --folder.")
    if version == 1:
        if not may_migrate:
            raise NocError(f"An older service is using {path}. Restart that service first.")
        for table in ("alarms", "incidents"):
            db.execute(f"ALTER TABLE {table} RENAME TO old_{table}")
    for statement in TABLES if version < VERSION else ():
        db.execute(statement)
    if version == 1:
        _copy_version_1(db, now)


def insert(db: sqlite3.Connection, table: str, **columns: object) -> int:
    names, marks = ", ".join(columns), ", ".join("?" * len(columns))
    added = db.execute(f"INSERT INTO {table} ({names}) VALUES ({marks})", [*columns.values()])
    return added.lastrowid or 0


def _copy_version_1(db: sqlite3.Connection, now: float) -> None:
    """It was unmasked, and it knew an alarm by its labels and its start together."""
    ranks: dict[int, int] = {}
    secrets: dict[int, set[str]] = defaultdict(set)
    for old in db.execute("SELECT * FROM old_alarms ORDER BY id").fetchall():
        alarm = Alarm.model_validate_json(old["body"])
        ranks[old["incident"]] = min(rank_of([alarm]), ranks.get(old["incident"], 99))
        secrets[old["incident"]] |= alarm.secrets
        body = alarm.masked().model_dump_json(by_alias=True)
        kept = {name: old[name] for name in ("id", "received", "resolved", "incident")}
        insert(
            db,
            "alarms",
            key=alarm.key,
            body=body,
            began=alarm.starts_at,
            heard=old["received"] if old["resolved"] else now,
            **kept,
        )
        if old["resolved"]:
            db.execute("UPDATE alarms SET resolved = 1 WHERE key = ?", [alarm.key])
    for old in db.execute("SELECT * FROM old_incidents").fetchall():
        run = json.loads(old["run"] or "null")
        if run:  # its question quotes the alarms, and goes to the model again
            run["question"] = mask(without(secrets[old["id"]], run["question"]))
            run["messages"][0]["content"] = run["question"]
        report = mask(without(secrets[old["id"]], old["report"]))
        history, heading, offer = report.partition("This write waits:\n")
        kept = {name: old[name] for name in ("id", "state", "code", "approved", "decided_by")}
        kept |= {"history": history, "offer": heading + offer, "run": run and json.dumps(run)}
        unsure = "may or may not have" in history
        insert(
            db, "incidents", rank=ranks[old["id"]], changed=now, offered=now, unsure=unsure, **kept
        )
    for table in ("alarms", "incidents"):
        db.execute(f"DROP TABLE old_{table}")
