"""Going through a whole file of pi's format, with as little of it parsed as will do."""

import re
from collections.abc import Iterator

from xcsh.fields import Record
from xcsh.session import edited_files, load, records, usage
from xcsh.session.tree import version_of
from xcsh.sources import traces
from xcsh.sources.tally import Tally

# From the content to the stop reason. The first capital T of a usage is that of `totalTokens`.
_REPLY = (
    rb"""
    (?P<content>(?>\[.*\])),"api":"[^"]*+","provider":"[^"]*+","model":"(?P<model>[\w./:@ -]*+)",
    "usage":\{[^T]*+(?<="total)Tokens":(?P<tokens>[1-9]\d{0,12}+),%b[^}]*+\}\},
"""
    % usage.PLAIN_COST
)
_peek = records.peeker(_REPLY)
_UNPARSED: Record = {}
_EDITING_TOOLS = {tool.encode() for tool in edited_files.TOOLS}


def skim(header: Record, lines: Iterator[bytes], unwanted: tuple[str, ...]) -> Tally:
    """Tally the lines after the header. Those that are not of the usual shape are parsed."""
    version = version_of(header)
    reader, tally = load.EntryReader(version), Tally(header)
    unparsed_last = b""
    for line in lines:
        if version > 1 and (shape := _peek(line)) and _add_unparsed(tally, shape):
            reader.position += 1
            unparsed_last, tally.last_message = line, _UNPARSED
            continue
        for entry in reader.entries_in(line):
            if entry.get("type") not in unwanted:
                tally.add(entry)
    if tally.last_message is _UNPARSED:
        tally.last_message = records.parse(unparsed_last) or {}
    return tally


def _add_unparsed(tally: Tally, shape: re.Match[bytes]) -> bool:
    """Add a reply or a result, unless it has to be parsed after all."""
    entry_id, tool = shape["id"].decode(), shape["tool"]
    if entry_id in tally.message_ids:
        return False
    if not tool:
        content, model, tokens, cost = shape.group("content", "model", "tokens", "cost")
        if (blocks := records.parse_value(content)) is None:
            return False
        tally.add_reply(entry_id, blocks, model.decode(), int(tokens), float(cost))
        tally.is_priced = True
    elif tool in _EDITING_TOOLS:  # of any other result, nothing matters
        if shape["failed"] != b"false":
            return False
        tally.deeds.add_result(shape["call"].decode(), {})
    tally.message_ids.add(entry_id)
    return True


def entries_holding(header: Record, lines: Iterator[bytes], words: list[str]) -> Iterator[Record]:
    version = version_of(header)
    reader = load.EntryReader(version)
    may_hold = traces.line_test(words)
    for line in lines:
        if version > 1 and not may_hold(line):
            reader.position += 1
        else:
            yield from reader.entries_in(line)
