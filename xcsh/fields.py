"""Typed reads from JSON that another program wrote. A field of the wrong type reads as empty."""

from typing import Any

Record = dict[str, "Any"]


def string(value: object) -> str:
    return value if isinstance(value, str) else ""


def integer(value: object, default: int = 0) -> int:
    """JSON has one kind of number, so 4096.0 is as good as 4096; and past 2**53 none is exact."""
    if type(value) is float and value.is_integer():
        value = int(value)
    return value if type(value) is int and abs(value) < 1 << 53 else default


def mapping(value: object) -> Record:
    return value if isinstance(value, dict) else {}


def records(value: object) -> list[Record]:
    return [item for item in value if isinstance(item, dict)] if isinstance(value, list) else []


def blocks(message: Record) -> list[Record]:
    """A message's content, which may be stored as one string."""
    content = message.get("content")
    return [text_block(content)] if isinstance(content, str) else records(content)


def text_block(text: str) -> Record:
    return {"type": "text", "text": text}


def text_of(message: Record) -> str:
    content = message.get("content")
    if not isinstance(content, list):
        return string(content)
    texts = [block.get("text") for block in content if type(block) is dict and block.get("type") == "text"]
    return "\n".join(map(string, texts))


def tool_calls(message: Record) -> list[Record]:
    content = message.get("content")
    if not isinstance(content, list):
        return []
    return [block for block in content if type(block) is dict and block.get("type") == "toolCall"]


def data_url(image: Record) -> str:
    return f"data:{image['mimeType']};base64,{image['data']}"
