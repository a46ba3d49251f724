"""Writes opencode's stores: the JSON files of 1.1, and the tables of 1.x and 2.x."""

import json
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

ID = "ses_0123456789abCDEFGHijklmnop"
START = 1_700_000_000_000
_SESSION = """(id TEXT PRIMARY KEY, parent_id, fork_session_id, directory, title, revert, cost, tokens_input,
    time_created, time_updated, time_archived)"""
_COMMON = """
    CREATE TABLE IF NOT EXISTS credential (value);
    CREATE TABLE IF NOT EXISTS session_message (
        id TEXT PRIMARY KEY, session_id TEXT, type, seq, time_updated, data);
    CREATE INDEX IF NOT EXISTS by_seq ON session_message (session_id, seq);
"""
SCHEMAS = {
    1: f"""{_COMMON} CREATE TABLE IF NOT EXISTS session {_SESSION};
    CREATE TABLE IF NOT EXISTS message (
        id TEXT PRIMARY KEY, session_id TEXT, time_created, time_updated, data);
    CREATE TABLE IF NOT EXISTS part (
        id TEXT PRIMARY KEY, message_id TEXT, session_id TEXT, time_updated, data);
    """,
    2: f"""{_COMMON} CREATE TABLE IF NOT EXISTS session_v2 {_SESSION};
    CREATE TABLE IF NOT EXISTS session_part (message_id, session_id TEXT, ordinal, data);
    """,
}


def folder():
    return Path.home() / ".local/share/opencode"


def execute(database, sql, *parameters):
    with closing(sqlite3.connect(database)) as connection, connection:
        return connection.execute(sql, parameters).fetchall()


def text(words, **fields):
    return {"type": "text", "text": words, **fields}


class Session:
    """`version` is 1, 2 or "json". The messages' ids are msg_1, msg_2 and so on, after a `prefix`."""

    def __init__(self, version, id=ID, prefix="", **columns):
        self.version, self.id, self.prefix, self.messages = version, id, prefix, []
        self.columns = {"directory": str(Path.cwd()), "title": "New session - 2023-11-14T22:13:20.000Z"}
        self.columns |= {"time_created": START, "time_updated": START} | columns

    def add(self, kind, *parts, **data):
        number = len(self.messages) + 1
        data = {"time": {"created": START + number}, **data}
        self.messages.append((f"{self.prefix}msg_{number}", kind, data, parts))
        return self

    def user(self, words):
        return self.add("user", text=words) if self.version == 2 else self.add("user", text(words))

    def reply(self, *parts, **data):
        if self.version == 2:
            model = {"model": {"providerID": "acme", "id": "one"}}
        else:
            model = {"providerID": "acme", "modelID": "one"}
        parts = [text(part) if isinstance(part, str) else part for part in parts]
        return self.add("assistant", *parts, **model, **data)

    def chat(self, *turns):
        for number, words in enumerate(turns):
            (self.reply if number % 2 else self.user)(words)
        return self

    def tool(self, name, arguments, output="", **state):
        state = {"status": "completed", "input": arguments, **state}
        call_id = f"call_{len(self.messages)}_{name}"
        if self.version == 2:
            return {"type": "tool", "id": call_id, "name": name, "state": state | {"content": [text(output)]}}
        return {"type": "tool", "callID": call_id, "tool": name, "state": state | {"output": output}}

    def save(self, database=None):
        """Replaces any earlier copy, and returns the session's path."""
        if self.version == "json":
            return self._save_files()
        database = database or folder() / "opencode.db"
        database.parent.mkdir(parents=True, exist_ok=True)
        with closing(sqlite3.connect(database)) as connection, connection:
            connection.executescript("PRAGMA synchronous = OFF;" + SCHEMAS[self.version])
            self._save_rows(connection)
        return f"{database}#{self.id}"

    def _save_rows(self, connection):
        def put(table, *values):
            connection.execute(f"REPLACE INTO {table} VALUES ({','.join('?' * len(values))})", values)

        columns = {"id": self.id} | self.columns
        if "revert" in columns:
            columns["revert"] = json.dumps(columns["revert"])
        table = "session" if self.version == 1 else "session_v2"
        marks = ",".join("?" * len(columns))
        connection.execute(
            f"REPLACE INTO {table} ({','.join(columns)}) VALUES ({marks})", [*columns.values()]
        )
        updated = self.columns["time_updated"]
        for number, (id, kind, data, parts) in enumerate(self.messages):
            if self.version == 2:
                put(
                    "session_message",
                    id,
                    self.id,
                    kind,
                    number,
                    updated,
                    json.dumps(data | {"content": parts}),
                )
                continue
            put("message", id, self.id, START + number, updated, json.dumps({"role": kind} | data))
            for position, part in enumerate(parts):
                put("part", f"{id}_{position:02}", id, self.id, updated, json.dumps(part))

    def _save_files(self):
        def put(name, record):
            path = folder() / f"storage/{name}.json"
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(json.dumps(record, indent=2))
            return str(path)

        shutil.rmtree(folder() / "storage/message" / self.id, ignore_errors=True)
        for id, kind, data, parts in self.messages:
            put(f"message/{self.id}/{id}", {"id": id, "role": kind} | data)
            for position, part in enumerate(parts):
                put(f"part/{id}/{id}_{position:02}", {"id": f"{id}_{position:02}"} | part)
        columns = self.columns
        times = {name: columns.get(f"time_{name}") for name in ("created", "updated", "archived")}
        session = {name: columns.get(name) for name in ("directory", "title", "revert")}
        session |= {"id": self.id, "parentID": columns.get("parent_id"), "time": times}
        return put(f"session/project/{self.id}", session)


def writer(version):
    def write(prompt, command, output, reply):
        session = Session(version, time_updated=START + sum(reply.encode())).user(prompt)
        session.reply(session.tool("shell" if version == 2 else "bash", {"command": command}, output))
        session.reply(reply).save()

    return write
