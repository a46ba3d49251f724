"""opencode's rows. An input has one on each line: a 2.x row, or a 1.x message with its parts in `content`."""

import json
import sqlite3
from contextlib import closing

from tests.fuzz.parsers import through_source
from tests.sources.opencode_store import ID, Session, folder, text
from xcsh.fields import string
from xcsh.session.records import parse
from xcsh.sources.opencode import OpencodeSource


def opencode(data):
    revert, *lines = data.split(b"\n")
    database = folder() / "opencode.db"
    database.unlink(missing_ok=True)
    path = Session(2).save()
    with closing(sqlite3.connect(database)) as connection, connection:
        connection.execute("PRAGMA synchronous = OFF")
        connection.execute("UPDATE session_v2 SET revert = ?", [revert])
        for number, line in enumerate(lines, 1):
            kind = string((parse(line) or {}).get("role")).encode(errors="replace").decode()
            row = (f"msg_{number}", ID, kind, number, line)
            connection.execute("INSERT INTO session_message VALUES (?, ?, ?, ?, 0, ?)", row)
    through_source(OpencodeSource(), path, data)


def _seed(version):
    session = Session(version).user("count the carts")
    picture = {"type": "file", "mime": "image/png", "url": "data:image/png;base64,AAAA"}
    edit = session.tool("edit", {"filePath": "a", "oldString": "b", "newString": "c"}, "done")
    failed = session.tool("bash", {"command": "ls"}, status="error", error="no", metadata={"exit": 1})
    tokens = {"input": 1, "output": 2, "reasoning": 3, "cache": {"read": 4}}
    session.reply(
        {"type": "reasoning", "text": "hm"}, edit, {"type": "step-start"}, failed, tokens=tokens, cost=1
    )
    session.add("user", {"type": "compaction", "tail_start_id": "msg_2"}, picture)
    session.reply("gist", summary=True, finish="stop").add(
        "shell", command="ls", output={"output": "a"}, exit=0
    )
    session.add("compaction", status="completed", summary="gist", metadata={"keepID": "msg_2"})
    session.reply(text("a", id="p1"), text("b", id="p2"), error={"name": "E", "data": {"message": "no"}})
    rows = [{"role": kind, "content": parts, **data} for _, kind, data, parts in session.messages]
    rows.insert(0, {"messageID": "msg_7", "partID": "p2"})
    return "\n".join(json.dumps(row, separators=(",", ":")) for row in rows).encode()


SEEDS = {opencode: [_seed(1), _seed(2)]}
