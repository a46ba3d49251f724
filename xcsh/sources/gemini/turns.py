"""From a replayed Gemini CLI log to entries."""

from xcsh.fields import Record, integer, mapping, records, string
from xcsh.sources.gemini.log import Log
from xcsh.sources.parts import (
    SUMMARY_ACCEPTED,
    PartsTranscript,
    calls_in,
    gists,
    parts_of,
    responses_in,
    spoken,
    typed,
)
from xcsh.sources.transcript import Usage, model_name
from xcsh.text import parse_time

_INTERRUPTED = "[The previous response was interrupted before it completed.]"


def add_turns(transcript: PartsTranscript, log: Log) -> None:
    branch = log.branch()
    on_branch, repeats = set(branch), set[str]()
    for name, parent in log.tree(branch):
        message = log.messages[name]
        moment = parse_time(string(message.get("timestamp")), transcript.created)
        transcript.follow(parent)
        if name in log.copies:
            copies = [copy for copy in log.copies[name] if copy in on_branch]
            repeats.update(_add_compaction(transcript, moment, message, [log.messages[c] for c in copies]))
        elif name not in repeats and log.is_turn(name):
            add = _add_prompt if message["type"] == "user" else _add_reply
            add(transcript, moment, message)
        transcript.mark(name)
    transcript.follow(branch[-1] if branch else None)


def _add_compaction(
    transcript: PartsTranscript, moment: float, summary: Record, copies: list[Record]
) -> list[str]:
    """Returns the ids of the copies that need no entry, because the originals are kept."""
    kept = transcript.kept(gists([(copy.get("type", ""), parts_of(copy.get("content"))) for copy in copies]))
    first_kept = kept.first_entry if kept.is_all else ""
    transcript.compaction(summary["id"], moment, spoken(parts_of(summary.get("content"))), first_kept)
    return [copy["id"] for copy in copies] if first_kept else []


def _add_prompt(transcript: PartsTranscript, moment: float, message: Record) -> None:
    parts = parts_of(message.get("content"))
    if responses_in(parts):
        transcript.results(message["id"], moment, parts)
    else:
        transcript.user_parts(message["id"], moment, parts, typed(parts_of(message.get("displayContent"))))


def _add_reply(transcript: PartsTranscript, moment: float, message: Record) -> None:
    name, model = message["id"], string(message.get("model"))
    if model.startswith("gemini-"):
        model = model_name("google", model)
    parts, calls = parts_of(message.get("content")), records(message.get("toolCalls"))
    if spoken(parts) == _INTERRUPTED:
        transcript.reply(name, moment, [], model)["stopReason"] = "aborted"
        return
    if spoken(parts) == SUMMARY_ACCEPTED:
        return
    # A resume writes the thoughts and the calls into the content as well.
    if not any(part.get("thought") for part in parts):
        parts.append({"thought": True, "text": "\n\n".join(map(_thought, records(message.get("thoughts"))))})
    if not calls_in(parts):
        parts += [{"functionCall": call} for call in calls]
    if content := transcript.reply_blocks(name, parts):
        transcript.reply(name, moment, content, model, _usage(mapping(message.get("tokens"))))
    for call in calls:
        ended = parse_time(string(call.get("timestamp")), moment)
        failed = call.get("status") in ("error", "cancelled")
        transcript.results(f"{name}-{string(call.get('id'))}", ended, _result(call), failed=failed)


def _thought(thought: Record) -> str:
    subject, description = string(thought.get("subject")), string(thought.get("description"))
    return f"**{subject}** {description}" if subject else description


def _result(call: Record) -> list[Record]:
    """A call's own result. It may be stored as bare text, or together with those of its neighbours."""
    parts = parts_of(call.get("result"))
    responses = responses_in(parts)
    if len(responses) > 1:
        return [{"functionResponse": each} for each in responses if each.get("id") == call.get("id")]
    if parts and not responses:
        parts.append({"functionResponse": {"id": call.get("id"), "response": {"output": spoken(parts)}}})
    return parts


def _usage(tokens: Record) -> Usage:
    sent = integer(tokens.get("input")) + integer(tokens.get("tool"))
    output = integer(tokens.get("output")) + integer(tokens.get("thoughts"))
    return Usage.from_whole_input(sent, output, integer(tokens.get("cached")))
