"""Images that oh-my-pi and the TypeScript xcsh keep outside the session file."""

from __future__ import annotations

import os
import re

from xcsh import files
from xcsh.fields import blocks
from xcsh.session import dialects, records

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from xcsh.fields import Record

PREFIX = "blob:sha256:"


def inlined(value: Any, session_path: str, key: str = "") -> Any:
    """A copy of `value` with the data in place of each reference. A missing blob stays a reference."""
    if isinstance(value, dict):
        return {name: inlined(item, session_path, name) for name, item in value.items()}
    if isinstance(value, list):
        return [inlined(item, session_path, key) for item in value]
    if key in ("data", "image_url", "url", "result") and isinstance(value, str) and value.startswith(PREFIX):
        import base64

        if data := _read(value.removeprefix(PREFIX), session_path):
            return (data if key.endswith("url") else base64.b64encode(data)).decode(errors="replace")
    return value


def _read(digest: str, session_path: str) -> bytes | None:
    import hashlib

    if not re.fullmatch("[0-9a-f]{64}", digest):
        return None
    for folder in (
        dialects.agent_dir_of(session_path),
        os.path.dirname(session_path),
        *dialects.agent_dirs(),
    ):
        try:
            data = files.read_bytes(os.path.join(folder, "blobs", digest), records.LINE_LIMIT)
        except OSError:
            continue
        if hashlib.sha256(data).hexdigest() == digest:  # so a planted link cannot pull in another file
            return data
    return None


def with_images(message: Record, session_path: str) -> Record:
    has_image = any(block.get("type") == "image" for block in blocks(message))
    return {**message, "content": inlined(message["content"], session_path)} if has_image else message
