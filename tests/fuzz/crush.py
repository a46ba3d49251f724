"""Crush's rows. An input has a role and the parts of one message on each line."""

import json
from pathlib import Path

from tests.fuzz.parsers import through_source
from tests.sources.crush_store import Session, call, part, projects_file
from xcsh.sources.crush import CrushSource


def crush(data):
    session = Session(summary="m96")
    for number, line in enumerate(data.split(b"\n")):
        role, _, parts = line.partition(b" ")
        row = (
            f"m{99 - number}",
            session.id,
            role.decode(errors="replace"),
            parts,
            "one",
            "acme",
            0,
            0,
            False,
        )
        session.messages.append(row)
    for file in (projects_file(), Path(".crush/crush.db")):
        file.unlink(missing_ok=True)
    through_source(CrushSource(), session.save(), data)


def _seed():
    session = Session().add("user", "see", part("binary", MIMEType="image/png", Data="AAAA"))
    session.add("assistant", part("reasoning", thinking="hm"), call("edit", file_path="a", old_string="b"))
    session.result("edit", "done", is_error=False).add("assistant", "gist")
    session.add("assistant", "a", part("finish", reason="error", message="no"))
    rows = [(role, json.loads(parts)) for _, _, role, parts, *_ in session.messages]
    return "\n".join(f"{role} {json.dumps(parts, separators=(',', ':'))}" for role, parts in rows).encode()


SEEDS = {crush: [_seed()]}
