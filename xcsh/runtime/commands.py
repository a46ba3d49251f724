"""What a line from the editor does: the one table of slash commands, `!` commands, answers and prompts."""

from collections.abc import Callable
from typing import NamedTuple

from xcsh.catalog import recent
from xcsh.config import LEVELS
from xcsh.errors import XcshError, describe
from xcsh.fields import text_of
from xcsh.runtime import browsing
from xcsh.runtime.lifecycle import Runtime
from xcsh.runtime.live import NoModelError
from xcsh.runtime.picking import NothingChosenError
from xcsh.session.branch_list import BranchList
from xcsh.session.edits import edits_by_file
from xcsh.session.prompts import typed
from xcsh.session.titles import rename
from xcsh.sources import writers
from xcsh.text import count, first_line
from xcsh.view import diffs

_ANSWERS = {"y": True, "yes": True, "a": True, "always": True, "n": False, "no": False}


def submit(runtime: Runtime, text: str, *, follow_up: bool = False, may_be_command: bool = True) -> bool:
    """Whether the text was taken. If not, the user has been told why, and it should stay in the editor."""
    try:
        if not (may_be_command and _run_as_command(runtime, text)):
            _answer_or_prompt(runtime, text, follow_up)
    except NothingChosenError:
        pass
    except Exception as error:  # whatever failed, the session goes on
        notice = describe(error)
        if isinstance(error, NoModelError):
            notice += "\nOr /open hands this session to the agent that owns it."
        runtime.host.say(notice, "error")
        return False
    return True


def _run_as_command(runtime: Runtime, text: str) -> bool:
    """Whether it was one."""
    line = text.strip()
    name, *argument = line.split(maxsplit=1) or [""]
    if text.startswith("/") and name[1:].replace("-", "").isalpha():
        if name not in COMMANDS:
            raise XcshError(f"There is no {name}; /help lists the commands, and a space before it sends it.")
        COMMANDS[name].run(runtime, "".join(argument))
    elif text.startswith("!") and line.strip("!"):
        runtime.begin_turn().run_command(
            line.removeprefix("!").removeprefix("!"), hidden=line.startswith("!!")
        )
    else:
        return False
    return True


def _answer_or_prompt(runtime: Runtime, text: str, follow_up: bool) -> None:
    live, line = runtime.live, text.strip()
    if not line:
        return
    if live.turn and live.turn.awaiting and not follow_up:
        # A whole line, not a key: the question may arrive in the middle of typing. Other words mean no.
        if live.turn.awaiting.run and line.lower() in ("a", "always"):
            live.approve_all = True
        if line.lower() not in _ANSWERS:
            runtime.prompt(line)
        live.turn.answer(_ANSWERS.get(line.lower(), False))
    else:
        runtime.prompt(text.strip("\n").rstrip(), follow_up=follow_up)


def _choose(runtime: Runtime, title: str, options: list[str], selected: int, how: str) -> int:
    if not runtime.host.can_ask:
        raise XcshError(f"Choosing needs a terminal; use {how}.")
    answer = runtime.host.choose(title, options, selected)
    if answer is None:
        raise NothingChosenError
    return answer


def _choose_setting(runtime: Runtime, title: str, values: list[str], current: str, how: str) -> str:
    options = [f"{value}  (current)" if value == current else value for value in values]
    return values[_choose(runtime, title, options, values.index(current) if current in values else 0, how)]


def _unquoted(argument: str) -> str:
    """Terminals put quotes around a file that is dropped on them."""
    return argument[1:-1] if argument[:1] + argument[-1:] in ("''", '""') else argument


def _resume(runtime: Runtime, target: str) -> None:
    runtime.resume(_unquoted(target) or None)


def _fork(runtime: Runtime, entry_id: str) -> None:
    if not entry_id:
        prompts = list(runtime.live.context.prompts())
        if not prompts:
            raise XcshError("There is no prompt to fork from yet.")
        lines = [first_line(typed(entry.record)) for entry in prompts]
        entry_id = prompts[_choose(runtime, "Fork before", lines, len(lines) - 1, "/fork ENTRY")].id
    runtime.fork(entry_id, "before")


def _import(runtime: Runtime, path: str) -> None:
    if not path:
        raise XcshError("Give the file: /import FILE")
    runtime.import_file(_unquoted(path))


def _tree(runtime: Runtime, _: str) -> None:
    live = runtime.live
    if live.turn:
        live.check_idle()
    branches = BranchList(live.session)
    if not branches or not runtime.host.can_ask:
        runtime.host.say("\n".join(branches) or "Nothing has been said yet.", "plain")
        return
    index = runtime.host.choose("Tree (* is the active branch)", branches, branches.current)
    if index is None or (index == branches.current and branches.entries[index].role != "user"):
        return
    entry = branches.entries[index]
    live.writer.move_leaf(entry.parent if entry.role == "user" else entry.id)
    live.history_rewritten()
    notice = runtime.restore_settings()
    runtime.host.say(f"Moved; the next prompt branches from here. {notice}".strip())
    if entry.role == "user":
        runtime.host.return_text(text_of(entry.message))


def _model(runtime: Runtime, name: str) -> None:
    live = runtime.live
    live.check_writable()
    if not name:
        from xcsh.runtime.model_list import model_names

        names = model_names(runtime.registry, runtime.host)
        if not names:
            live.require_model()
        current = live.model.name if live.model else ""
        names = names if current in names or not current else [current, *names]
        name = _choose_setting(runtime, "Model", names, current, "/model NAME")
    model = runtime.registry.require(name)
    live.set_model(model)
    live.save(settings_too=True)
    runtime.host.say(f"Model: {model.name}")


def _thinking(runtime: Runtime, level: str) -> None:
    live = runtime.live
    live.check_writable()
    if not level:
        levels = live.model.levels if live.model else list(LEVELS)
        level = _choose_setting(runtime, "Thinking", levels, live.thinking, "/thinking LEVEL")
    if level not in LEVELS:
        raise XcshError(f"The thinking levels are {', '.join(LEVELS)}.")
    live.set_thinking(level)
    live.save(settings_too=True)
    lack = "" if live.thinking == level else f" (the model has no {level})"
    runtime.host.say(f"Thinking: {live.thinking}{lack}")


def _plan(runtime: Runtime, _: str) -> None:
    live = runtime.live
    live.check_writable()
    live.set_planning(not live.planning)
    live.save(settings_too=True)
    runtime.host.say("Plan mode is on: the agent can only read." if live.planning else "Plan mode is off.")


def _name(runtime: Runtime, name: str) -> None:
    live = runtime.live
    if name:
        live.check_writable()
        rename(live.writer, name)
        live.history_rewritten(redraw=False)
    runtime.host.say(f"Name: {live.title}" if live.title else "No name yet; give one with /name NAME.")


def _session(runtime: Runtime, _: str) -> None:
    live, session = runtime.live, runtime.live.session
    messages = sum(entry.kind == "message" for entry in session.entries.values())
    facts = {
        "Name": live.title or "(none)",
        "Id": session.id,
        "File": session.path if session.stamp else "(not saved)",
        "Folder": live.cwd,
        "Agent": session.owner.name,
        "Model": f"{live.model.name if live.model else '(none)'}, thinking {live.thinking}",
        "Size": f"{count(messages, 'message')}, {len(live.context.entries)} in the context",
    }
    runtime.host.say("\n".join(f"{key:8}{value}" for key, value in facts.items()), "plain")


def _export(runtime: Runtime, path: str) -> None:
    from xcsh.view.export import export_file

    runtime.host.say(f"Exported to {export_file(runtime.live.session, _unquoted(path))}")


def _diff(runtime: Runtime, flag: str) -> None:
    if flag not in ("", "--stat"):
        raise XcshError("Usage: /diff [--stat]")
    if edits := edits_by_file(runtime.live.session):
        runtime.host.show(diffs.stat_lines(edits) if flag else list(diffs.patch_lines(edits)))
    else:
        runtime.host.say(diffs.NO_EDITS)


def _browse(name: str) -> Callable[[Runtime, str], None]:
    return lambda runtime, argument: runtime.host.browse(browsing.required(name, argument))


def _copy(runtime: Runtime, what: str) -> None:
    if what:
        runtime.host.browse(browsing.required("/copy", what))
        return
    replies = (entry for entry in reversed(runtime.live.context.branch) if entry.role == "assistant")
    text = next(filter(str.strip, (text_of(reply.message) for reply in replies)), "")
    runtime.host.say(runtime.host.copy(text) if text else "There is no reply to copy yet.")


def _compact(runtime: Runtime, focus: str) -> None:
    runtime.live.require_model()
    runtime.begin_turn().compact(focus)


def _retry(runtime: Runtime, _: str) -> None:
    runtime.live.require_model()
    entries = runtime.live.context.entries
    if not entries or entries[-1].message.get("stopReason") == "stop":
        raise XcshError("No prompt is waiting for a reply; /tree takes you back to an earlier one.")
    runtime.begin_turn().converse()


def _later(runtime: Runtime, text: str) -> None:
    if not text:
        raise XcshError("Give the prompt: /later TEXT")
    runtime.prompt(text, follow_up=True)


def _open(runtime: Runtime, agent: str) -> None:
    if not runtime.live.session.stamp:
        raise XcshError("This session has no file to hand off; /resume another first.")
    if agent and agent not in writers.AGENTS:
        raise XcshError(f"A session can be carried on in {', '.join(writers.AGENTS)}.")
    runtime.hand_off(runtime.stores.row_at(runtime.live.session.path), agent)


def _help(runtime: Runtime, _: str) -> None:
    lines = [f"{f'{name} {command.takes}':22}{command.does}" for name, command in COMMANDS.items()]
    lines.append(f"{'!COMMAND':22}run a command; with !! the model does not see it")
    runtime.host.say("\n".join(lines), "plain")


def _quit(runtime: Runtime, _: str) -> None:
    runtime.finished = True


class Command(NamedTuple):
    run: Callable[[Runtime, str], object]
    takes: str
    does: str


COMMANDS = {
    "/resume": Command(_resume, "[TARGET]", "switch to another session"),
    "/new": Command(lambda runtime, _: runtime.new(), "", "start a new session"),
    "/fork": Command(_fork, "[ENTRY]", "copy the session up to one of your prompts"),
    "/clone": Command(
        lambda runtime, _: runtime.fork(runtime.live.session.leaf, "at"), "", "copy it as it is now"
    ),
    "/import": Command(_import, "FILE", "copy a session file into this project, and open it"),
    "/tree": Command(_tree, "", "show the branches, and move to one"),
    "/model": Command(_model, "[PROVIDER/ID]", "change the model"),
    "/thinking": Command(_thinking, "[LEVEL]", "change the thinking level"),
    "/plan": Command(_plan, "", "turn plan mode on or off"),
    "/compact": Command(_compact, "[FOCUS]", "replace the older turns by a summary"),
    "/retry": Command(_retry, "", "ask again after a reply that failed or was stopped"),
    "/later": Command(_later, "TEXT", "send a prompt after the turn has ended"),
    "/name": Command(_name, "[NAME]", "name the session"),
    "/session": Command(_session, "", "show its id, file and size"),
    "/diff": Command(_diff, "[--stat]", "show the edits that it made, by file"),
    "/find": Command(_browse("/find"), "TEXT", "find text in the session"),
    "/next": Command(_browse("/next"), "[WHAT]", "the next match, prompt, code, block or page"),
    "/prev": Command(_browse("/prev"), "[WHAT]", "the one before"),
    "/expand": Command(_browse("/expand"), "", "show or fold the marked call, or else the last"),
    "/copy": Command(_copy, "[this]", "copy the last reply, or what is marked"),
    "/pager": Command(_browse("/pager"), "", "open the transcript in $PAGER"),
    "/edit": Command(
        lambda runtime, text: runtime.host.edit_prompt(text), "[TEXT]", "write a prompt in $EDITOR"
    ),
    "/export": Command(_export, "[FILE]", "write it as .html, .md or .jsonl"),
    "/open": Command(_open, "[AGENT]", "hand it to its own agent, or a copy to another"),
    "/help": Command(_help, "", "list the commands"),
    "/quit": Command(_quit, "", "leave"),
}


def completions(runtime: Runtime, text: str) -> list[tuple[str, str]]:
    """Whole lines that `text` could become, each with a description."""
    name, space, start = text.partition(" ")
    if not space:
        starting = {word: command for word, command in COMMANDS.items() if word.startswith(name)}
        return [(f"{word} " if command.takes else word, command.does) for word, command in starting.items()]
    if name == "/resume":
        found = recent.completions(runtime.stores, runtime.project, start)
    else:
        words = {
            "/thinking": LEVELS,
            "/diff": ["--stat"],
            "/next": browsing.STEPS,
            "/prev": browsing.STEPS,
            "/copy": ["this"],
            "/open": writers.AGENTS,
            "/model": [model.name for model in runtime.registry.available()],
        }
        found = [(word, "") for word in words.get(name, ()) if word.startswith(start)]
    return [(f"{name} {word}", meaning) for word, meaning in found]
