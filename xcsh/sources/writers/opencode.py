"""A new session for opencode. Its database is its own, so its importer does the writing."""

import contextlib
import os
import re
import shutil
import subprocess
import tempfile
from collections.abc import Iterator
from itertools import count

from xcsh import __version__, files, paths
from xcsh.errors import XcshError
from xcsh.fields import Record, data_url, string, text_block
from xcsh.session import records
from xcsh.sources.transcript import texts
from xcsh.sources.writers.conversation import MODEL, PROVIDER, Call, Conversation, Turn, Writer
from xcsh.text import iso_time, one_line

_SECONDS = 300
_NO_MODEL = {"providerID": PROVIDER, "modelID": MODEL}
_UNPAID = {"cost": 0, "tokens": {"input": 0, "output": 0, "reasoning": 0, "cache": {"read": 0, "write": 0}}}


class OpencodeWriter(Writer):
    def id_from(self, uuid: str) -> str:
        return "ses_" + uuid.replace("-", "")[:26]

    def write(self, conversation: Conversation, configured: dict[str, list[str]]) -> None:
        program, cwd = _program(configured.get("opencode", [])), conversation.cwd
        if re.search(r"(?<![\d.])[01]\.\d+\.\d+", _run([program, "--version"], cwd)):
            export, importer, flags = _version_1(conversation, _users_model(program, cwd)), ["import"], []
        else:  # without the flag, it would leave a server running
            export, importer, flags = _version_2(conversation), ["session", "import"], ["--standalone"]
        with tempfile.NamedTemporaryFile(prefix="xcsh-", suffix=".json") as file:
            file.write(records.encode(export))
            file.flush()
            try:
                _run([program, *importer, *flags, file.name], cwd)
            except BaseException:  # it stores a row at a time, and half a session would pass for the whole
                with contextlib.suppress(XcshError):
                    _run([program, "session", "delete", *flags, conversation.id], cwd)
                raise


def _program(command: list[str]) -> str:
    """The user's command may start with a shell or a terminal, which is no importer."""
    is_opencode = command and os.path.basename(command[0]).startswith("opencode")
    name = command[0] if is_opencode else "opencode"
    program = shutil.which(os.path.expanduser(name))
    if program and os.path.isabs(program):  # a relative one would be the project's own
        return program
    raise XcshError(f"Cannot convert: only opencode may write to its store, and no {name} is on PATH.")


def _run(command: list[str], cwd: str) -> str:
    try:
        done = subprocess.run(
            command,
            cwd=cwd,
            env=os.environ | {"PWD": cwd},
            input="",
            capture_output=True,
            errors="replace",
            timeout=_SECONDS,
            umask=0o077,
        )
    except subprocess.TimeoutExpired:
        raise XcshError(f"opencode did not finish within {_SECONDS} seconds.") from None
    if done.returncode:
        raise XcshError(f"opencode failed: {one_line(done.stderr or done.stdout)[:300]}")
    return done.stdout


def _users_model(program: str, cwd: str) -> Record:
    """1.x goes on with the model of the last prompt. That is to be one that the user chose, never a guess."""
    settings = records.parse(_run([program, "debug", "config"], cwd).encode()) or {}
    provider, _, model = string(settings.get("model")).partition("/")
    if model:
        return {"providerID": provider, "modelID": model}
    state = os.environ.get("XDG_STATE_HOME") or paths.home(".local/state")
    with contextlib.suppress(OSError):
        match records.parse(files.read_bytes(f"{state}/opencode/model.json")):
            case {"recent": [{"providerID": str(provider), "modelID": str(model)}, *_]}:
                return {"providerID": provider, "modelID": model}
    return _NO_MODEL


def _milliseconds(moment: float) -> int:
    return int(moment * 1000)


def _ids(prefix: str, turn: Turn) -> Iterator[str]:
    """opencode sorts by id, so ours are made as its own are: the time, a counter, and noise."""
    for number in count(1):
        position = (_milliseconds(turn.moment) * 0x1000 + number) % (1 << 48)
        yield f"{prefix}_{position:012x}{os.urandom(7).hex()}"


def _info(conversation: Conversation) -> Record:
    return {
        "id": conversation.id,
        "projectID": "global",  # the importer puts the folder's project here
        "title": conversation.title or f"New session - {iso_time(conversation.created)}",
        "time": {
            "created": _milliseconds(conversation.created),
            "updated": _milliseconds(conversation.modified),
        },
    }


def _version_1(conversation: Conversation, next_model: Record) -> Record:
    messages, prompt_id = [], ""
    for turn in conversation.turns:
        message_id, now = next(_ids("msg", turn)), _milliseconds(turn.moment)
        info: Record = {"id": message_id, "sessionID": conversation.id, "role": turn.role, "agent": "build"}
        if turn.role == "user":
            prompt_id = message_id
            info |= {"time": {"created": now}, "model": next_model}
        else:
            info |= {"time": {"created": now, "completed": now}, "parentID": prompt_id, "mode": "build"}
            info |= {"path": {"cwd": conversation.cwd, "root": conversation.cwd}, "finish": _finish(turn)}
            info |= _NO_MODEL | _UNPAID
        parts = texts(*turn.texts) + [_tool_part(call, now) for call in turn.calls]
        parts += [
            {"type": "file", "mime": image["mimeType"], "url": data_url(image)} for image in turn.images
        ]
        for part, part_id in zip(parts, _ids("prt", turn), strict=False):
            part |= {"id": part_id, "sessionID": conversation.id, "messageID": message_id}
        messages.append({"info": info, "parts": parts})
    place = {"slug": "converted", "directory": conversation.cwd, "version": __version__}
    return {"info": _info(conversation) | place, "messages": messages}


def _finish(turn: Turn) -> str:
    return "tool-calls" if turn.calls else "stop"


def _tool_part(call: Call, now: int) -> Record:
    state: Record = {"input": call.arguments, "time": {"start": now, "end": now}}
    if call.failed:
        state |= {"status": "error", "error": call.result}
    else:
        state |= {"status": "completed", "output": call.result, "title": call.name, "metadata": {}}
    return {"type": "tool", "tool": call.name, "callID": call.id, "state": state}


def _version_2(conversation: Conversation) -> Record:
    info = _info(conversation) | _UNPAID | {"location": {"directory": conversation.cwd}}
    return {"info": info, "messages": [_row(turn) for turn in conversation.turns]}


def _row(turn: Turn) -> Record:
    now = _milliseconds(turn.moment)
    row = {"id": next(_ids("msg", turn)), "type": turn.role}
    if turn.role == "user":
        attached = [
            {"data": image["data"], "mime": image["mimeType"], "source": {"type": "inline"}}
            for image in turn.images
        ]
        return row | {"time": {"created": now}, "text": "\n".join(turn.texts), "files": attached}
    return row | {
        "time": {"created": now, "completed": now},
        "agent": "build",
        "model": {"providerID": PROVIDER, "id": MODEL},
        "content": texts(*turn.texts) + [_tool_content(call, now) for call in turn.calls],
        "finish": _finish(turn),
    }


def _tool_content(call: Call, now: int) -> Record:
    state: Record = {"input": call.arguments}
    if call.failed:
        state |= {"status": "error", "error": {"type": "unknown", "message": call.result}}
    else:
        state |= {"status": "completed", "content": [text_block(call.result)]}
    return {"type": "tool", "id": call.id, "name": call.name, "state": state, "time": {"created": now}}
