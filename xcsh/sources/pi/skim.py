"""Going through a whole file of pi's format, with as little of it parsed as will do."""

import re
from collections.abc import Iterator

from xcsh.fields import Record
from xcsh.session import edited_files, prompts, records, usage
from xcsh.session.versions import EntryReader, version_of
from xcsh.sources.tally import Tally

# Thinking and a call of `read` tell a tally nothing. A string cannot hold `{"type`, whose quote is bare.
_SKIPPED_BLOCK = rb"""
    \{"type":"(?:
        thinking",[^{]*+(?<=\},)(?=\{"type":")
      | toolCall","id":"[^"]*+","name":"read","arguments":\{[^{}]*+\}\}(?:,(?=\{"type":")|(?=\]))
    )"""
# From the content to the stop reason. The first capital T of a usage is that of `totalTokens`.
_REPLY = rb"""
    \[(?:%b)*+(?P<blocks>(?>.*\])),"api":"[^"]*+","provider":"[^"]*+","model":"(?P<model>[\w./:@ -]*+)",
    "usage":\{[^T]*+(?<="total)Tokens":(?P<tokens>[1-9]\d{0,12}+),%b[^}]*+\}\},
""" % (_SKIPPED_BLOCK, usage.PLAIN_COST)
_PROMPT = rb""" "user","content":\[\{"type":"text","text":(?P<prompt>".*")\}\],"timestamp":\d++\}\}\n"""
_peek = records.peeker(_REPLY, _PROMPT)
_UNPARSED: Record = {}
_EDITING_TOOLS = {tool.encode() for tool in edited_files.TOOLS}


def skim(header: Record, lines: Iterator[bytes], unwanted: tuple[str, ...]) -> Tally:
    """Tally the lines after the header. Those that are not of the usual shape are parsed."""
    version = version_of(header)
    reader, tally = EntryReader(version), Tally(header)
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
    """Add a message by its shape, unless it has to be parsed after all."""
    if (entry_id := shape["id"].decode()) in tally.message_ids:
        return False
    if tool := shape["tool"]:
        if tool in _EDITING_TOOLS:  # of any other result, nothing matters
            if shape["failed"] != b"false":
                return False
            tally.deeds.add_result(shape["call"].decode(), {})
    elif blocks := shape["blocks"]:  # those that were not skipped, and the closing bracket
        if blocks != b"]":
            if (content := records.parse_value(b"[" + blocks)) is None:
                return False
            tally.add_content(entry_id, content)
        tally.add_usage(shape["model"].decode(), int(shape["tokens"]), float(shape["cost"]))
        tally.is_priced = True
    elif isinstance(prompt := records.parse_value(shape["prompt"]), str):
        tally.add_words(entry_id, "user", prompts.without_expansions(prompt))
    else:
        return False
    tally.message_ids.add(entry_id)
    return True


def entries_holding(header: Record, lines: Iterator[bytes], words: list[str]) -> Iterator[Record]:
    from xcsh.sources import traces  # only a search of tool output needs it

    version = version_of(header)
    reader = EntryReader(version)
    may_hold = traces.line_test(words)
    for line in lines:
        if version > 1 and not may_hold(line):
            reader.position += 1
        else:
            yield from reader.entries_in(line)
