"""Writes a project's Crush database, and the list of projects."""

import json
import sqlite3
from contextlib import closing
from pathlib import Path

ID = "0c0ffee0-1111-4222-8333-444455556666"
START = 1_700_000_000
SCHEMA = """
    PRAGMA synchronous = OFF;
    CREATE TABLE IF NOT EXISTS goose_db_version (id);
    CREATE TABLE IF NOT EXISTS sessions (
        id TEXT PRIMARY KEY, parent_session_id, title, cost, updated_at, created_at, summary_message_id);
    CREATE TABLE IF NOT EXISTS messages (
        id TEXT PRIMARY KEY, session_id, role, parts, model, provider, created_at, updated_at,
        is_summary_message);
"""


def projects_file():
    return Path.home() / ".local/share/crush/projects.json"


def part(kind, **data):
    return {"type": kind, "data": data}


def call(name, **arguments):
    return part("tool_call", id=f"call_{name}", name=name, input=json.dumps(arguments))


class Session:
    """All its messages fall in one second, and their ids are m99, m98 and so on."""

    def __init__(self, id=ID, parent=None, title="New Session", cost=0.0, summary=None):
        self.id, self.messages = id, []
        self.row = (id, parent, title, cost, START, START, summary)

    def add(self, role, *parts, is_summary=False):
        parts = [part("text", text=each) if isinstance(each, str) else each for each in parts]
        row = (f"m{99 - len(self.messages)}", self.id, role, json.dumps(parts), "one", "acme", START, START)
        self.messages.append((*row, is_summary))
        return self

    def chat(self, prompt, reply):
        return self.add("user", prompt).add("assistant", reply, part("finish", reason="end_turn"))

    def result(self, name, output, **data):
        return self.add("tool", part("tool_result", tool_call_id=f"call_{name}", content=output, **data))

    def save(self, project=None, data_dir=None):
        """Replaces any earlier copy, and returns the session's path."""
        project = project or Path.cwd()
        data_dir = data_dir or project / ".crush"
        data_dir.mkdir(parents=True, exist_ok=True)
        with closing(sqlite3.connect(data_dir / "crush.db")) as connection, connection:
            connection.executescript(SCHEMA)
            connection.execute("REPLACE INTO sessions VALUES (?,?,?,?,?,?,?)", self.row)
            connection.executemany("REPLACE INTO messages VALUES (?,?,?,?,?,?,?,?,?)", self.messages)
        listed = json.loads(projects_file().read_text())["projects"] if projects_file().exists() else []
        listed.append({"path": str(project), "data_dir": str(data_dir)})
        projects_file().parent.mkdir(parents=True, exist_ok=True)
        projects_file().write_text(json.dumps({"projects": listed}, indent=2))
        return f"{data_dir}/crush.db#{self.id}"


def write(prompt, command, output, reply):
    session = Session().add("user", prompt).add("assistant", call("bash", command=command))
    session.result("bash", output).add("assistant", reply).save()
