"""Passing over the bulk of a Codex file. A line of any shape but the usual one is parsed."""

import re
from collections.abc import Callable

from xcsh.fields import Record

_BULK_OR_OUTPUT = re.compile(
    rb"""\{"timestamp":"(?P<time>[\w:.-]*+)",(?:"ordinal":(?P<ordinal>\d{1,15}),)?"type":"
    (?: event_msg","payload":\{"type":"
        (?:item_|agent_|user_message|exec_|patch_|mcp_|task_started|thread_settings)
      | token_usage_record"
      | world_state"
      | response_item","payload":\{"type":"
        (?: message",(?:"id":"[^"]*+",)?"role":"developer"
          | function_call_output",(?:"id":"[\w-]*+",)?"call_id":"(?P<call>[\w-]++)","output":"
        )
    )""",
    re.VERBOSE,
)
_LONG_LINE = 2048  # a shorter one is parsed about as quickly
# The end of the output and of the payload, with no `metadata` that would keep the item out of the history.
_USUAL_END = (
    rb'"(?<!\\")(?:,"internal_chat_message_metadata_passthrough":\{[^{}]*+\})?\}'
    rb'(?:,"metadata":\{(?:"(?!compaction_output)\w++":\w++,?)*+\})?\}\r?\n'
)
_END_WITHIN = 400


class Shortcuts:
    def __init__(self, wants_output: Callable[[str], bool]) -> None:
        """`wants_output` is asked with the id of a call."""
        self._wants_output = wants_output

    def stand_in(self, line: bytes) -> Record | None:
        """A `jsonl.Shortcut`: nothing for bulk, and a result without its output if that is not wanted."""
        start = _BULK_OR_OUTPUT.match(line)
        if not start or not line.endswith((b"}\n", b"}\r\n")):
            return None
        if not start["call"]:
            return {}
        call_id = start["call"].decode()
        if len(line) < _LONG_LINE or self._wants_output(call_id) or not _is_a_plain_result(line):
            return None
        return {
            "timestamp": start["time"].decode(),
            "ordinal": int(start["ordinal"] or 0),
            "type": "response_item",
            "payload": {"type": "function_call_output", "call_id": call_id},
        }


def _is_a_plain_result(line: bytes) -> bool:
    """A power cut leaves runs of NULs, and after a crash the next line goes on where this one stops."""
    is_torn = 0 in line or line.find(b'{"timestamp":"', 1) >= 0
    return not is_torn and bool(re.compile(_USUAL_END).search(line, len(line) - _END_WITHIN))
