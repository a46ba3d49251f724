"""The one reader and writer of JSONL records."""

import json
import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from functools import cache
from typing import BinaryIO, cast

from xcsh import files
from xcsh.errors import NotASessionError, XcshError
from xcsh.fields import Record, string

LINE_LIMIT = 128 << 20
HEADER_LIMIT = 1 << 20
NESTING_LIMIT = 200
SLOT_SIZE = 256
PACKED = ".jsonl.gz"
ZSTANDARD = ".jsonl.zst"

_decode = json.JSONDecoder(parse_constant=lambda _: None).raw_decode
_encode = json.JSONEncoder(ensure_ascii=False, allow_nan=False, separators=(",", ":")).encode

# How every agent writes a reply or a tool result: the two kinds of line that hold nearly all the bytes.
# `.*` leaps to the end of the line and backs up from there, so what lies between is never looked at.
# It backs up soonest to a rare letter, which is why `"isError"` is sought by its E.
_BULKY = rb"""(?sx)
    \{"type":"message","id":"(?P<id>%(plain)b)","parentId":"(?P<parent>%(plain)b)","timestamp":"[^"]++",
    "message":\{"role":(?:
        "assistant","content":%(reply)b"stopReason":.{0,480}+
      | "toolResult","toolCallId":"(?P<call>%(plain)b)","toolName":"(?P<tool>%(plain)b)",
        .*Error":(?<="isError":)(?P<failed>true|false)[^}]{0,90}+\}\}\n
      | %(other)b
    )(?<=\}\}\n)\Z"""
_PLAIN = rb"[!\#-\[\]-~]++"  # a string that needs no decoding

_OTHER_ENCODINGS = {
    (b"\xff\xfe", b"\xfe\xff"): "it is UTF-16, and sessions are UTF-8",
    (b"\x1f\x8b",): "it is compressed; unpack it with gunzip",
    (b"\x28\xb5\x2f\xfd",): "it is compressed; unpack it with unzstd",
}

# JSON may hold these raw, but line splitters, terminals or UTF-8 itself cannot.
_UNSAFE = r"[\x7f-\x9f\u061c\u200e\u200f\u2028-\u202e\u2066-\u2069\ud800-\udfff]"


@contextmanager
def opened(path: str, buffer: int = 1 << 18) -> Iterator[BinaryIO]:
    """A session file for reading, unpacked if its name says that it is packed."""
    with open(path, "rb", buffer, opener=files.open_regular) as file:
        if not path.endswith((PACKED, ZSTANDARD)):
            yield file
            return
        unpacked, faults = _from_gzip(file) if path.endswith(PACKED) else _from_zstandard(file)
        try:
            yield unpacked
        except faults as error:
            raise XcshError(f"{path} cannot be unpacked: {error}.") from None


def _from_gzip(file: BinaryIO) -> tuple[BinaryIO, tuple[type[Exception], ...]]:
    import gzip
    import zlib

    return cast(BinaryIO, gzip.GzipFile(fileobj=file)), (EOFError, zlib.error, gzip.BadGzipFile)


def _from_zstandard(file: BinaryIO) -> tuple[BinaryIO, tuple[type[Exception], ...]]:
    try:
        from compression import zstd  # type: ignore[import-not-found, unused-ignore]
    except ImportError:  # no path in it, so that one line does for a whole store
        raise NotASessionError(
            f"Sessions packed as {ZSTANDARD} need xcsh on Python 3.14 or later; unzstd unpacks them."
        ) from None
    return zstd.ZstdFile(file), (EOFError, zstd.ZstdError)


def lines(file: BinaryIO, path: str) -> Iterator[bytes]:
    read = file.readline
    while line := read(LINE_LIMIT):
        if len(line) == LINE_LIMIT:
            raise XcshError(f"{path} has a line over the limit of {LINE_LIMIT >> 20} MiB; remove that line.")
        yield line


def parse(line: bytes) -> Record | None:
    record = parse_value(line)
    return record if isinstance(record, dict) else None


def parse_value(data: bytes) -> object:
    """None if it is not one whole JSON value."""
    text = data.decode("utf-8", "replace").strip("\ufeff \t\r\n")
    try:
        value, end = _decode(text)
    except (ValueError, RecursionError):
        return None
    return value if end == len(text) else None


def salvage(line: bytes) -> list[Record]:
    """The whole entries in a damaged line, such as one appended straight after a torn one."""
    text = line.decode("utf-8", "replace")
    found: list[Record] = []
    end = 0
    starts = re.finditer(r'\{"type":"\w+","(?:id|customType)":', text)
    for start, _ in zip(starts, range(64), strict=False):
        if start.start() >= end:
            try:
                record, stop = _decode(text, start.start())
            except (ValueError, RecursionError):
                continue
            if "parentId" in record and string(record.get("id")):
                found.append(record)
                end = stop
    return found


def entries_in(line: bytes) -> list[Record]:
    record = parse(line)
    return salvage(line) if record is None else [record]


@cache
def peeker(reply: bytes = rb"\[.*", other: bytes = b"(?!)") -> Callable[[bytes], re.Match[bytes] | None]:
    """A test for a line of the usual shape at both ends.

    A match has the `id` and `parent`; and for a result the `call`, the `tool` and whether it `failed`.
    `reply` matches from the content to the stop reason. `other` matches a third kind, from its role on.
    """
    match = re.compile(_BULKY % {b"plain": _PLAIN, b"reply": reply, b"other": other}).match
    return lambda line: None if 0 in line else match(line)  # a power cut leaves runs of NULs


def too_deep(line: bytes, record: Record) -> bool:
    without_openers = line.replace(b"[", b"").replace(b"{", b"")  # three times as quick as `count`
    if len(line) - len(without_openers) <= NESTING_LIMIT:
        return False
    level: list[object] = [record]
    for _ in range(NESTING_LIMIT):
        level = [
            item
            for value in level
            if isinstance(value, dict | list)
            for item in (value.values() if isinstance(value, dict) else value)
        ]
        if not level:
            return False
    return True


def read_header(file: BinaryIO, path: str) -> tuple[Record, Record | None]:
    """The header, and oh-my-pi's title slot if one precedes it. Leaves the file at the first entry."""
    slot = None
    budget = HEADER_LIMIT
    while line := file.readline(budget):
        budget -= len(line)
        if not line.strip(b"\xef\xbb\xbf \t\r\n"):
            continue
        record = parse(line) or {}
        if record.get("type") == "session" and string(record.get("id")):
            return record, slot
        if record.get("type") != "title" or slot:
            break
        slot = record
    why = other_encoding(line) or "its first line is no session header"
    raise NotASessionError(f"{path} is not a session: {why}.")


def other_encoding(start: bytes) -> str:
    """What a file that starts so is, if that is not plain UTF-8."""
    return next((what for marks, what in _OTHER_ENCODINGS.items() if start.startswith(marks)), "")


def encode(value: object) -> bytes:
    """One line of strict JSON."""
    try:
        text = _encode(value)
    except ValueError:  # 1e999 reads as infinity, which JavaScript writes as null
        text = _encode(_decode(json.dumps(value))[0])
    if "\x7f" in text or not (text.isascii() or text.isprintable()):
        text = re.sub(_UNSAFE, lambda match: f"\\u{ord(match[0]):04x}", text)
    return text.encode() + b"\n"


def encode_array(values: Iterable[object]) -> Iterator[bytes]:
    """In pieces, and without a newline. A long one is quicker so, since it takes no fresh memory."""
    yield b"["
    for index, value in enumerate(values):
        yield (b"," if index else b"") + encode(value)[:-1]
    yield b"]"


def slot_line(slot: Record) -> bytes:
    """oh-my-pi overwrites the first 256 bytes unseen, so its title slot must be exactly that long."""
    slot = {**slot, "title": string(slot.get("title"))[:SLOT_SIZE], "pad": ""}
    while (room := SLOT_SIZE - len(encode(slot))) < 0 and slot["title"]:
        slot["title"] = slot["title"][:-1]
    return encode({**slot, "pad": " " * room})
