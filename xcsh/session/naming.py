"""Which of the three places for a name counts: oh-my-pi's slot, the header, or the last `session_info`."""

from xcsh.fields import Record, string


def has_typescript_id(header: Record) -> bool:
    """The TypeScript xcsh, which keeps a name only in the header, has ids of 16 hex digits."""
    session_id = string(header.get("id"))
    return len(session_id) == 16 and not session_id.strip("0123456789abcdef")


def fixed_title(header: Record, slot: Record | None) -> str | None:
    """The name, if no entry can change it."""
    if slot:
        return string(slot.get("title")).strip()
    stored = string(header.get("title")).strip()
    return stored if stored and has_typescript_id(header) else None


def title(header: Record, slot: Record | None, last_name: str | None) -> str:
    """`last_name` is that of the file's last `session_info`, if it has one."""
    names = (fixed_title(header, slot), last_name, string(header.get("title")))
    return next(name for name in names if name is not None).strip()
