"""Pick the rows that were asked for, and put them in words. Every fact comes from a result."""

import json
import re

from noclib.offline.dialogue import PastCall

from .binding import Reading
from .clauses import Mention, Test, Unread, shaped
from .lexicon import CELLS, COLUMNS, COUNTERS, SETTINGS, TABLES
from .phrases import Voice
from .questions import IT, THEM
from .rows import Found, Row, cell, config_rows, key_for, passing, record_in, rows_in, without
from .words import meanings_of, saying

MOST_ROWS = 60
LONGEST_TEXT = 4000
ADVICE = re.compile(r"\. (Set|Use|Try|Give) ")  # a failed ping's, if it was the wrong one to send


def describe_reading(reading: Reading, voice: Voice) -> str:
    """How the question was read, from the parse alone."""

    def named(each: Mention) -> str:
        if not each.shape:
            return each.word.meaning.replace("reach", "up").removeprefix("admin_")
        everyone = each.shape == "group" and each.word not in (THEM, IT)
        part = each.part if each.shape != "part" and reading.tool.kind != "lookup" else ""
        return f"{voice.say('everyone') if everyone else each.text} {part}".strip()

    clause, parts = reading.clause, [reading.tool.name]
    parts += [f"{name} {', '.join(map(named, run))}" for name, run in reading.bound.items()]
    parts += [f"{name} {value}" for name, value in reading.fixed.items()]
    for test in reading.devices + reading.tests:
        sign = "≠" if test.first.negated else "="
        parts.append(f"{test.column} {sign} {' | '.join(map(named, test.values))}")
    parts += [f"name ≠ {each.text}" for each in clause.left_out]
    tested = {test.column for test in reading.tests}
    parts += [f"{each.lstrip('~')}?" for each in reading.wanted if each not in tested]
    parts += [voice.say("count")] if clause.mode == "count" else []
    parts += [voice.say("same")] if clause.has("same") else []
    return " · ".join(parts)


class Answer:
    """`lines` is the answer, and `subjects` the devices that "them" would mean next."""

    def __init__(self, reading: Reading, found: Found, voice: Voice) -> None:
        self.reading, self.clause, self.found, self.say = reading, reading.clause, found, voice.say
        failed = [call for call in found.calls if call.error]
        self.notes = [self.say("failed", tool=call.name, text=call.error) for call in failed]
        self.rows = [row for call in found.calls if not call.error for row in self._rows(call)]
        self.subjects: list[str] = []
        if not found.calls or (self.notes and not self.rows):
            self.lines = self.notes or [self.say("none")]
            return
        self.lines = self._body(sure=not failed and not found.doubtful)
        self.notes += [self.say("mended", **each) for each in found.mended]
        if found.one_pair and (self._lost() or (reading.tool.kind == "trace" and found.doubtful)):
            self.notes.append(self.say("one_address"))
        self.lines += dict.fromkeys(self.notes or [self.say("partial")] * found.doubtful)
        self.lines += [self.say("only_bgp")] * (reading.table == "path")

    def _rows(self, call: PastCall) -> list[Row]:
        reading, record, subject = self.reading, record_in(call), self.found.subject(call)
        table, text = rows_in(call.data), str(record.get("text", call.text))
        if "reached" in record:
            phrase = "reached" if record["reached"] else "not_reached"
            target, detail = record.get("target"), record.get("detail", "")
            self.notes.append(self.say(phrase, target=target, text=detail))
            self.found.doubtful |= not record["reached"]
        if reading.table == "config":
            has_text = record is call.data and "text" in record
            table = config_rows(text, reading.wanted) if has_text else None
        if table is not None and reading.tool.kind == "list":
            table = without(table, self.clause.left_out)
            if (among := self.found.among) is not None:
                table = [row for row in table if row.get("name") in among]
            return [Row(str(row.get("name", subject)), row, call) for row in table]
        # A record may hold a list, and still say more than the list does.
        echoed = [table, *call.input.values()]
        more = record is call.data and any(
            v not in echoed for k, v in record.items() if k != "note"
        )
        if table is not None and (reading.table or reading.tool.kind == "trace" or not more):
            return [Row(subject, row, call) for row in table]
        if record is call.data and not reading.table and reading.tool.kind != "list":
            return [Row(subject, record, call)]
        # Text cannot be filtered or counted, so it is only quoted.
        self.notes.append(
            self.say("quoted", subject=subject or call.name, text=text[:LONGEST_TEXT])
        )
        self.found.doubtful |= "not running" not in text
        return []

    def _body(self, sure: bool) -> list[str]:
        reading, claim, scope = self.reading, self._claim(), self.rows
        for test in (each for each in reading.tests if each is not claim):
            scope = passing(test, scope, self.found)
        picked = passing(claim, scope, self.found) if claim else scope
        if reading.tool.kind == "lookup" and reading.wanted and picked:
            picked = [row for row in picked if self._keys(row)]
            if not picked:
                raise Unread("not_shown", *reading.wanted)
        if reading.table == "config" and not picked:
            raise Unread("not_shown", *reading.wanted)
        if reading.table == "counter" and reading.wanted and not picked:
            raise Unread("not_shown", *(test.first for test in reading.tests))
        self.subjects = list(dict.fromkeys(row.subject for row in picked))
        if reading.table == "config" and not reading.wanted and not reading.tests:
            calls = dict.fromkeys(row.call for row in picked)
            return [str(call.data["text"])[:LONGEST_TEXT] for call in calls]

        opening, shown = self._opening(claim, scope, picked, sure)
        lines = [self._line(row, listed=len(shown) > 1) for row in shown[:MOST_ROWS]]
        if len(shown) > MOST_ROWS:
            lines.append(self.say("more", count=len(shown) - MOST_ROWS))
        if not shown:
            lines = [self.say("none_of" if self.rows else "none", count=len(self.rows))]
        if opening and len(lines) == 1:
            return [f"{opening} {lines[0]}"]
        return [opening, *lines] if opening else lines

    def _claim(self) -> Test | None:
        """In "Is eth2 down?", eth2 picks the rows, and "down" is what is asked of them."""
        tests, words = self.reading.tests, self.clause.words
        claims = [t for t in tests if t.first.shape in ("", "number") or t.first.link == "via"]
        claims = [test for test in claims if not saying(words[: test.first.at], "except")]
        if self.reading.table == "interface" and len(tests) > 1 and not claims:
            claims = [test for test in tests if test.column in ("facing", "address")]
        return claims[-1] if claims and self.clause.mode == "yes_no" else None

    def _opening(
        self, claim: Test | None, scope: list[Row], picked: list[Row], sure: bool
    ) -> tuple[str, list[Row]]:
        """Yes, no, a count or nothing, and the rows that show it."""
        clause, phrase, shown = self.clause, "", picked
        if clause.has("same"):
            phrase = self._comparison(picked) if sure else ""
        elif self.reading.table == "counter" and self.reading.wanted:
            return self._above_zero(picked, sure)
        elif clause.mode == "yes_no" and clause.has("loop"):
            phrase = "yes" if "loop" in " ".join(self.notes) else "no" if sure else ""
        elif clause.mode == "yes_no":
            phrase, shown = (
                self._verdict(claim, scope, picked) if claim else (self._any(picked), picked)
            )
            unsettled = any(self.found.one_pair or ADVICE.search(each) for each in self._lost())
            phrase = phrase if sure and not unsettled else ""
        elif clause.mode == "count" and sure and (count := self._count(picked)) is not None:
            return f"{count}.", shown
        return self.say(phrase) if phrase else "", shown

    def _above_zero(self, rows: list[Row], sure: bool) -> tuple[str, list[Row]]:
        """The counters that have risen. One that has says "some", but not "all" or "flapping"."""
        clause = self.clause
        counts = {row: [str(row.cells[key]) for key in self._keys(row)] for row in rows}
        if not all(each.isdecimal() for held in counts.values() for each in held):
            return "", rows
        risen = [row for row in rows if any(map(int, counts[row]))]
        if risen:
            self.subjects = list(dict.fromkeys(row.subject for row in risen))
        if clause.mode == "yes_no" and sure:
            plain = not clause.has("all", "flap", "and")
            return self.say("yes") * plain if risen else self.say("no"), risen or rows
        if clause.mode == "count" and clause.counted in ("interface", "device") and sure:
            ports = clause.counted == "interface"
            return f"{len(risen if ports else {row.subject for row in risen})}.", risen
        return "", risen if clause.mode == "which" and not self.reading.tests else rows

    def _lost(self) -> list[str]:
        """What each ping that failed had to say."""
        return [str(r.cells.get("detail")) for r in self.rows if r.cells.get("reachable") is False]

    def _any(self, picked: list[Row]) -> str:
        """Whether there is such a row, if that is all that the question can mean."""
        reading, clause = self.reading, self.clause
        states = [cell("state", row.cells) for row in picked if key_for("state", row.cells)]
        down = any(re.fullmatch(CELLS["down"][1], each) for each in states)
        several = clause.has("all") or any(
            m.joined and m.link != "between" for m in clause.mentions
        )
        if reading.wanted or down or reading.table in ("", "config"):
            return ""
        if (several and not clause.has("any", "which")) or not (reading.tests or picked):
            return ""
        return "yes" if picked else "no"

    def _verdict(self, claim: Test, scope: list[Row], picked: list[Row]) -> tuple[str, list[Row]]:
        clause = self.clause
        some, every = clause.has("any", "which"), clause.has("all")
        if (claim.others and clause.has("or")) or (claim.first.negated and not some):
            return "", scope  # "Is it up or down?" and "Is it not up?" have no plain yes
        if self.reading.table == "config" or (not scope and claim.is_for("down")):
            return "", picked or scope
        # "Có ... không" only asks, where the English "have" says that one is enough.
        only_asks = not clause.words[0].text.isascii() or (
            claim.column == "state" and clause.has("whether")
        )
        some |= clause.has("have") and not every and not only_asks
        if not picked:
            return "no", scope if len(scope) <= 6 and not some else []
        if some or picked == scope or (claim.column in ("hop", "protocol") and not every):
            return "yes", picked
        if every or not claim.is_for("down"):
            return "not_all", [row for row in scope if row not in picked]
        return "partly", picked

    def _count(self, rows: list[Row]) -> int | None:
        reading, counted, calls = self.reading, self.clause.counted, {row.call for row in rows}
        grouped, lists = reading.is_of_a_group, reading.tool.kind == "list"
        if not counted and not reading.wanted and (reading.table or grouped or lists):
            counted = "device"  # or whatever a row is: "How many are down?"
            grouped = bool(shaped(self.clause.mentions, "group")) and not lists
        if counted == "device" and grouped:
            return len(calls)
        if reading.table:
            nouns = ["device", *TABLES[reading.table].nouns.split()]
        elif any(row.cells is row.call.data for row in rows):
            return None  # a record is no table
        else:
            tables = [k for c in calls for k, v in record_in(c).items() if isinstance(v, list)]
            nouns = meanings_of(" ".join(tables)) + ["device"] * lists
        # A route with two next hops has two rows.
        routes = {(row.subject, str(row.cells.get("prefix"))) for row in rows}
        return len(routes if reading.table == "route" else rows) if counted in nouns else None

    def _comparison(self, rows: list[Row]) -> str:
        columns = [each for each in self.reading.wanted if each in COLUMNS or each in SETTINGS]
        if len(rows) < 2 or len(columns) != 1 or self.clause.mode in ("which", "count"):
            raise Unread("unplaced", *saying(self.clause.words, "same"))
        return "alike" if len({cell(columns[0], row.cells) for row in rows}) == 1 else "unlike"

    def _keys(self, row: Row) -> list[str]:
        """The keys that hold what was asked for. A word that only "Returns" owned must be a key."""
        keys = []
        for word in self.reading.wanted:
            names = COLUMNS.get(word) or [key for key in row.cells if word in meanings_of(key)]
            names = COUNTERS[word] if self.reading.table == "counter" else names
            held = [key for key in row.cells if key in names]
            if not held and self.reading.tool.kind != "lookup":
                raise Unread("not_shown", word.lstrip("~"))
            keys += held
        return keys

    def _line(self, row: Row, listed: bool) -> str:
        reading, cells, dash = self.reading, row.cells, "- " if listed else ""
        if reading.table == "config":
            return f"{dash}{row.subject}: {cells['line']}"
        if isinstance(cells.get("reachable"), bool) and reading.tool.kind not in ("lookup", "list"):
            return dash + self._ping(row)
        keys = self._keys(row)
        tested = [key for test in reading.tests if (key := key_for(test.column, cells))]
        if keys and reading.table:
            identity = [*list(cells)[:1], "description" if reading.table == "bgp" else ""]
            keys = [k for k in cells if k in (*identity, *keys, *tested, key_for("state", cells))]
        else:
            keys = keys + tested if reading.tool.kind == "lookup" else []
        plain = listed and len(self.found.calls) == 1 and reading.tool.kind != "list"
        subject = "" if reading.tool.verb or plain else row.subject
        keys = [
            key for key in dict.fromkeys(keys or cells) if cells[key] not in (None, "", subject)
        ]
        facts = ", ".join(f"{key.replace('_', ' ')} {_text(cells[key])}" for key in keys)
        if reading.tool.verb:
            return self.say("returned", tool=reading.tool.name, text=facts)
        return dash + (": ".join(filter(None, [subject, facts])) or "{}")

    def _ping(self, row: Row) -> str:
        cells, given = row.cells, row.call.input
        address = next(iter(given.values()), "")
        start = " ".join(str(given[key]) for key in ("device", "source") if key in given)
        text = self.say(
            "reachable" if cells["reachable"] else "unreachable",
            target=address if row.subject == address else f"{row.subject} ({address})",
            origin=self.say("from", name=start) if "device" in list(given)[1:] else "",
        )
        if {"sent", "received", "loss_percent"} <= cells.keys():
            text += self.say("packets", **cells)
        return f"{text}." + (f" “{cells['detail']}”" if cells.get("detail") else "")


def _text(value: object) -> str:
    if not isinstance(value, str):
        return json.dumps(value, ensure_ascii=False)[:LONGEST_TEXT]
    return f"“{value[:LONGEST_TEXT]}”" if " " in value else value[:LONGEST_TEXT]
