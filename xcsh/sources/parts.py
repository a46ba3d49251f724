"""Turns made of `parts`, as Gemini CLI and its offshoot Qwen Code store them."""

from typing import NamedTuple

from xcsh.fields import Record, mapping, records, string, text_of, tool_calls
from xcsh.sources.transcript import Tool, Transcript, picture, texts, thoughts

SUMMARY_ACCEPTED = "Got it. Thanks for the additional context!"

_ARGUMENTS = {"file_path": "path", "absolute_path": "path", "old_string": "oldText", "new_string": "newText"}
_TOOLS = {
    "run_shell_command": Tool("bash", {}),
    "read_file": Tool("read", _ARGUMENTS),
    "write_file": Tool("write", _ARGUMENTS),
    "replace": Tool("edit", _ARGUMENTS),
    "edit": Tool("edit", _ARGUMENTS),
}
_INJECTED = (
    "<session_context>",
    "<hook_context>",
    "<system-reminder>",
    "<qwen:user-prompt-submit-context>",
    "System: Please continue.",
)
_ATTACHED_FILES = "--- Content from referenced files ---"
_SHELL_COMMAND = "I ran the following shell command:\n```sh\n"
_SHELL_OUTPUT = "\n```\n\nThis produced the following result:\n```\n"


class Gist(NamedTuple):
    """Enough of a prompt or a reply to know a copy of it."""

    role: str
    words: str
    calls: int


class Kept(NamedTuple):
    """The end of a branch that a compaction repeats after its summary."""

    first_entry: str
    is_all: bool  # whether each of the repeated turns was found


def parts_of(content: object) -> list[Record]:
    """Content is a string, a part, or a list of either."""
    items = content if isinstance(content, list) else [content]
    return records([{"text": item} if isinstance(item, str) else item for item in items])


def spoken(parts: list[Record]) -> str:
    """The text without the thoughts. A stream cuts it into parts at any point."""
    return "".join(string(part.get("text")) for part in parts if not part.get("thought"))


def typed(parts: list[Record]) -> str:
    """The user's own words, without what the agent put around them."""
    own = [part for part in parts if not string(part.get("text")).lstrip().startswith(_INJECTED)]
    return spoken(own).partition(_ATTACHED_FILES)[0].strip()


def calls_in(parts: list[Record]) -> list[Record]:
    return records([part.get("functionCall") for part in parts])


def responses_in(parts: list[Record]) -> list[Record]:
    return records([part.get("functionResponse") for part in parts])


def _images(parts: list[Record]) -> list[Record]:
    attached = records([part.get("inlineData") for part in parts])
    return [block for file in attached for block in picture(file.get("mimeType"), file.get("data"))]


def _output(response: Record) -> str:
    body = mapping(response.get("response"))
    text = string(body.get("error")) or string(body.get("output")) or spoken(parts_of(body.get("content")))
    return text.removeprefix("<untrusted_context>\n").removesuffix("\n</untrusted_context>")


def _gist(role: str, words: str, calls: int) -> Gist:
    """A copy is spaced otherwise, and may lack the words that came with a call."""
    return Gist(role, "" if calls else "".join(words.split()), calls)


def gists(turns: list[tuple[str, list[Record]]]) -> list[Gist]:
    """One for each turn that would make a prompt or a reply. A turn is a role and its parts."""
    found = []
    for role, parts in turns:
        if role != "user":
            words = spoken(parts).removeprefix(SUMMARY_ACCEPTED)
            found.append(_gist("assistant", words, len(calls_in(parts))))
        elif not responses_in(parts) and not typed(parts).startswith(_SHELL_COMMAND):
            found.append(_gist("user", typed(parts), 0))
    return [gist for gist in found if gist.words or gist.calls]


class PartsTranscript(Transcript):
    def __init__(self, agent: str) -> None:
        super().__init__(agent, _TOOLS)
        self._unanswered: dict[str, str] = {}  # the tool's name, by call id

    def user_parts(self, entry_id: str, moment: float, parts: list[Record], shown: str = "") -> None:
        """`shown` is the prompt as the user typed it, where the agent kept that too."""
        words = shown.strip() or typed(parts)
        if words.startswith(_SHELL_COMMAND):
            command, _, output = words.removeprefix(_SHELL_COMMAND).partition(_SHELL_OUTPUT)
            self.shell(entry_id, moment, command, output.removesuffix("\n```"))
        else:
            self.prompt(entry_id, moment, texts(words) + _images(parts))

    def reply_blocks(self, entry_id: str, parts: list[Record]) -> list[Record]:
        thought = "".join(string(part.get("text")) for part in parts if part.get("thought"))
        content = thoughts(thought) + texts(spoken(parts))
        self._unanswered = {}
        for number, call in enumerate(calls_in(parts)):
            call_id, name = string(call.get("id")) or f"{entry_id}-{number}", string(call.get("name"))
            self._unanswered[call_id] = name
            content.append(self.call(call_id, name, call.get("args")))
        return content

    def results(self, entry_id: str, moment: float, parts: list[Record], *, failed: bool = False) -> None:
        """Answer the last reply's calls. A result that is stored twice counts once."""
        pictures = _images(parts)
        for response in responses_in(parts):
            by_name = (call for call, name in self._unanswered.items() if name == response.get("name"))
            call_id = string(response.get("id")) or next(by_name, "")
            if self._unanswered.pop(call_id, None) is not None:
                content = texts(_output(response)) + _images(parts_of(response.get("parts"))) + pictures
                has_error = bool(mapping(response.get("response")).get("error"))
                self.result(entry_id, moment, call_id, content, failed=failed or has_error)
                pictures = []

    def kept(self, copies: list[Gist]) -> Kept:
        """Find the originals of a compaction's copies, so that nothing is shown or found twice."""
        unmatched, first = list(copies), ""
        for entry in self.backwards(self.leaf):
            if not unmatched:
                break
            message = mapping(entry.get("message"))
            gist = _gist(string(message.get("role")), text_of(message), len(tool_calls(message)))
            if gist.role in ("user", "assistant") and (gist.words or gist.calls):
                if gist != unmatched[-1]:
                    break
                unmatched.pop()
                first = entry["id"]
        return Kept(first, not unmatched)
