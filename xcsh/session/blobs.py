"""Images that oh-my-pi and the TypeScript xcsh keep outside the session file."""

import os
import re
from typing import Any

from xcsh import files
from xcsh.fields import Record, blocks
from xcsh.session import records
from xcsh.session.tree import Session

PREFIX = "blob:sha256:"


def inlined(value: Any, session: Session, key: str = "") -> Any:
    """A copy of `value` with the data in place of each reference. A missing blob stays a reference."""
    if isinstance(value, dict):
        return {name: inlined(item, session, name) for name, item in value.items()}
    if isinstance(value, list):
        return [inlined(item, session, key) for item in value]
    if key in ("data", "image_url", "url", "result") and isinstance(value, str) and value.startswith(PREFIX):
        import base64

        if data := _read(value.removeprefix(PREFIX), session):
            return (data if key.endswith("url") else base64.b64encode(data)).decode(errors="replace")
    return value


def _read(digest: str, session: Session) -> bytes | None:
    import hashlib

    if not re.fullmatch("[0-9a-f]{64}", digest):
        return None
    beside = os.path.dirname(session.path)
    for folder in (os.path.dirname(os.path.dirname(beside)), beside, *session.owner.agent_dirs):
        try:
            data = files.read_bytes(os.path.join(folder, "blobs", digest), records.LINE_LIMIT)
        except OSError:
            continue
        if hashlib.sha256(data).hexdigest() == digest:  # so a planted link cannot pull in another file
            return data
    return None


def with_images(message: Record, session: Session) -> Record:
    has_image = any(block.get("type") == "image" for block in blocks(message))
    return {**message, "content": inlined(message["content"], session)} if has_image else message
