"""Sessions as rows of SQLite, the way that opencode 1.19 and Crush 0.46 store them."""

import json
import sqlite3
from collections import defaultdict
from contextlib import closing
from pathlib import Path

from .conversation import EDIT, READ, Conversation, encode


class InDatabase(Conversation):
    """A format gives its `schema`, and adds rows where the others add lines."""

    def begin(self):
        self.rows = defaultdict(list)

    def row(self, table, *values):
        self.rows[table].append(values)
        self.size += sum(len(value) for value in values if isinstance(value, str))

    def save(self):
        self.path.parent.mkdir(parents=True, exist_ok=True)
        is_new = not self.path.exists()
        with closing(sqlite3.connect(self.path)) as database, database:
            database.execute("PRAGMA synchronous = OFF")
            if is_new:
                database.executescript(f"PRAGMA journal_mode = WAL; {self.schema}")
            for table, rows in self.rows.items():
                database.executemany(f"INSERT INTO {table} VALUES ({', '.join('?' * len(rows[0]))})", rows)


class Opencode(InDatabase):
    text_share = 0.025
    schema = """
        CREATE TABLE session (
            id text PRIMARY KEY, project_id text, parent_id text, slug text, directory text, title text,
            version text, revert text, time_created integer, time_updated integer, time_archived integer);
        CREATE TABLE message (
            id text PRIMARY KEY, session_id text, time_created integer, time_updated integer, data text);
        CREATE TABLE part (
            id text PRIMARY KEY, message_id text, session_id text,
            time_created integer, time_updated integer, data text);
        CREATE TABLE event_sequence (aggregate_id text PRIMARY KEY, seq integer);
        CREATE INDEX session_project_idx ON session (project_id);
        CREATE INDEX session_parent_idx ON session (parent_id);
        CREATE INDEX message_session_time_created_id_idx ON message (session_id, time_created, id);
        CREATE INDEX part_message_id_id_idx ON part (message_id, id);
        CREATE INDEX part_session_idx ON part (session_id);
    """

    @property
    def path(self):
        return self.home / ".local/share/opencode/opencode.db"

    def begin(self):
        super().begin()
        self.id, self.changes = f"ses_{self.hex(26)}", 0

    def _rising_id(self, prefix):
        self.changes += 1
        return f"{prefix}_{self.now:011x}{self.changes % 0x100000:05x}{self.hex(10)}"

    def message(self, data, parts):
        message_id = self._rising_id("msg")
        self.row("message", message_id, self.id, self.now, self.now, encode(data))
        for part in parts:
            self.row("part", self._rising_id("prt"), message_id, self.id, self.now, self.now, encode(part))
        return message_id

    def user(self, words):
        data = {"role": "user", "time": {"created": self.now}, "agent": "build"}
        data |= {"model": {"providerID": "bench", "modelID": "stream"}, "summary": {"diffs": []}}
        self.leaf = self.message(data, [{"type": "text", "text": words}])
        self.title = self.title or words[:50]

    def assistant(self, step):
        snapshot, time = self.hex(40), {"start": self.now, "end": self.now}
        finish = "tool-calls" if step.call else "stop"
        tokens = {
            "total": step.tokens_in + step.tokens_out,
            "input": step.tokens_in,
            "output": step.tokens_out,
        }
        tokens |= {"reasoning": 0, "cache": {"write": 0, "read": 0}}
        parts = [{"snapshot": snapshot, "type": "step-start"}]
        for kind, words in (("reasoning", step.thought), ("text", step.words)):
            if words:
                parts.append({"type": kind, "text": words, "time": time})
        if step.call:
            parts.append(self._tool(step.call, time))
        parts.append(
            {"reason": finish, "snapshot": snapshot, "type": "step-finish", "tokens": tokens, "cost": 0}
        )
        data = {"parentID": self.leaf, "role": "assistant", "mode": "build", "agent": "build"}
        data |= {
            "path": {"cwd": self.cwd, "root": self.cwd},
            "cost": 0,
            "tokens": tokens,
            "modelID": "stream",
        }
        data |= {
            "providerID": "bench",
            "time": {"created": self.now, "completed": self.now},
            "finish": finish,
        }
        self.message(data, parts)

    def _tool(self, call, time):
        name, arguments, output = "bash", {"command": call.command}, call.output
        if call.kind == READ:
            name, arguments = "read", {"filePath": f"{self.cwd}/{call.path}"}
        elif call.kind == EDIT:
            name, output = "edit", "Edited."
            arguments = {"filePath": f"{self.cwd}/{call.path}", "oldString": call.old, "newString": call.new}
        state = {"status": "completed", "input": arguments, "output": output}
        state |= {"metadata": {"output": output, "truncated": False}, "title": call.path, "time": time}
        return {"type": "tool", "tool": name, "callID": f"call_{call.id}", "state": state}

    def save(self):
        names = (self.id, Path(self.cwd).name, None, "calm-river", self.cwd, self.title, "1.19.5")
        self.row("session", *names, None, self.start, self.now, None)
        self.row("event_sequence", self.id, self.changes)
        super().save()


class Crush(InDatabase):
    text_share = 0.025
    schema = """
        CREATE TABLE sessions (
            id TEXT PRIMARY KEY, parent_session_id TEXT, title TEXT, message_count INTEGER,
            prompt_tokens INTEGER, completion_tokens INTEGER, cost REAL,
            updated_at INTEGER, created_at INTEGER, summary_message_id TEXT);
        CREATE TABLE messages (
            id TEXT PRIMARY KEY, session_id TEXT, role TEXT, parts TEXT, model TEXT, created_at INTEGER,
            updated_at INTEGER, finished_at INTEGER, provider TEXT, is_summary_message INTEGER);
        CREATE INDEX idx_messages_session_id ON messages (session_id);
        CREATE INDEX idx_sessions_created_at ON sessions (created_at);
        CREATE INDEX idx_messages_created_at ON messages (created_at);
    """

    @property
    def path(self):
        return Path(self.cwd, ".crush/crush.db")

    def message(self, role, reason="stop", **parts):
        second = self.now // 1000
        parts["finish"] = {"reason": reason, "time": second}
        stored = encode([{"type": kind, "data": data} for kind, data in parts.items()])
        self.row("messages", self.uuid(), self.id, role, stored, "stream", second, second, second, "bench", 0)

    def user(self, words):
        self.message("user", text={"text": words})
        self.title = self.title or words[:50]

    def assistant(self, step):
        parts = {}
        if step.thought:
            parts["reasoning"] = {"thinking": step.thought, "signature": ""}
        if step.words:
            parts["text"] = {"text": step.words}
        if not (call := step.call):
            self.message("assistant", "end_turn", **parts)
            return
        asked = {"id": call.id, "name": "bash", "input": encode({"command": call.command}), "finished": True}
        self.message("assistant", "tool_use", **parts, tool_call=asked)
        result = {"tool_call_id": call.id, "name": "bash", "content": call.output}
        self.message(
            "tool", tool_result=result | {"metadata": encode({"output": call.output}), "is_error": False}
        )

    def save(self):
        if not self.path.exists():
            self._list_project()
        counts = (len(self.rows["messages"]), 0, 0, 0.0)
        self.row("sessions", self.id, None, self.title, *counts, self.now // 1000, self.start // 1000, None)
        super().save()

    def _list_project(self):
        listing = self.home / ".local/share/crush/projects.json"
        listing.parent.mkdir(parents=True, exist_ok=True)
        projects = json.loads(listing.read_text())["projects"] if listing.exists() else []
        projects.append({"path": self.cwd, "data_dir": str(self.path.parent), "last_accessed": self.stamp})
        listing.write_text(json.dumps({"projects": projects}, indent=2))
