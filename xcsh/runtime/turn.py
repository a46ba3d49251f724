"""One turn of the agent, written as a generator that runs on the main thread.

Each `yield` hands blocking work to a thread, or waits for the user. An abort is thrown in at that point,
so the generator saves what it has at once, and whatever the thread does afterwards goes nowhere.
"""

import threading
import time
from collections.abc import Callable, Generator

from xcsh.agent import compaction, instructions, tools
from xcsh.agent.cancel import Cancel
from xcsh.agent.client import Client
from xcsh.agent.exchange import ProviderError, Reply, Request
from xcsh.agent.shell import Command, Workplace
from xcsh.errors import describe
from xcsh.fields import Record, text_block, tool_calls
from xcsh.runtime.activity import Activity, Question
from xcsh.runtime.live import LiveSession
from xcsh.session import blobs

Steps = Generator[Callable[[], object] | None, None, None]

MOST_ROUNDS = 100  # of a reply and its tool calls, since the user last spoke
_FRAME_SECONDS = 0.03
_APPROVAL = "Allow this? Send y, n, or a for all in this session."
_GO_ON = f"The agent has called tools for {MOST_ROUNDS} rounds. Let it go on? Send y or n."
_SHORTEN_ELSEWHERE = "Open the session without -p and send /compact, or name a larger --model."


class _Aborted(BaseException):
    pass


class Turn(Activity):
    def __init__(self, live: LiveSession) -> None:
        self.live = live
        self.activity = ""
        self.reply: Reply | None = None
        self.command: Command | None = None  # the one that is running, for its time and output so far
        self.awaiting: Question | None = None
        self._place = Workplace(live.cwd, live.registry.secrets.removed, live.jobs)
        self._client = live.client = live.client or Client(live.registry.secrets)
        self._cancel = Cancel()
        self._thread: threading.Thread | None = None
        self._changes_things = False  # the thread writes a file or runs a command
        self._allowed = False
        self._progress_due = False
        self._next_frame = 0.0

    def converse(self) -> None:
        self._start(self._converse())

    def run_command(self, line: str, *, hidden: bool) -> None:
        self._start(self._run_command(line, hidden))

    def compact(self, focus: str) -> None:
        self._start(self._compact(focus))

    def answer(self, allowed: bool) -> None:
        self._allowed, self.awaiting = allowed, None
        self._advance()

    def abort(self) -> None:
        self._cancel.fire()
        if self._thread and self._changes_things:
            self._thread.join(5)  # a killed command is reaped, and a write that has begun is finished
        self._advance(_Aborted())

    def _start(self, steps: Steps) -> None:
        self._steps = steps
        self.live.turn, self.live.failure = self, ""
        self._advance()

    def _advance(self, error: BaseException | None = None) -> None:
        live = self.live
        try:
            work = self._steps.throw(error) if error else next(self._steps)
        except (StopIteration, _Aborted):
            pass
        except Exception as failure:
            live.failure = self._explain(failure)
            live.listener.say(live.failure, "error")
        else:
            if work:
                self._thread = threading.Thread(target=self._work, args=[work], daemon=True)
                self._thread.start()
            return
        live.turn = None
        if typed := live.take_queued():
            live.listener.return_text(typed)

    def _work(self, work: Callable[[], object]) -> None:
        failure = None
        try:
            work()
        except Exception as error:
            failure = error
        self._post(lambda: self._advance(failure))

    def _post(self, call: Callable[[], object]) -> None:
        self.live.inbox.post(lambda: self._cancel.event.is_set() or call())

    def _say(self, text: str) -> None:
        self._post(lambda: self.live.listener.say(text))

    def _progress(self) -> None:
        """However fast tokens come, the main thread is woken for them once a frame."""

        def show() -> None:
            self._progress_due, self._next_frame = False, time.monotonic() + _FRAME_SECONDS
            self.live.listener.progressed()

        if not self._progress_due:
            self._progress_due = True
            timer = threading.Timer(self._next_frame - time.monotonic(), self._post, [show])
            timer.daemon = True
            timer.start()

    def _explain(self, error: Exception) -> str:
        text: str = self.live.registry.secrets.removed(describe(error)).rstrip(".")
        if not isinstance(error, ProviderError):
            return text
        takes_commands = self.live.listener.takes_commands
        if error.overflow:
            advice = "/compact shortens it and tries again." if takes_commands else _SHORTEN_ELSEWHERE
            return f"The conversation no longer fits the model: {text}. {advice}"
        if error.http_status in (401, 403):
            text = f"The key was refused: {text}. Check the provider's key"
        return f"{text}. Your prompt is kept for /retry." if takes_commands else f"{text}."

    def _converse(self) -> Steps:
        live, rounds = self.live, 0
        while True:
            message = yield from self._ask()
            calls = tool_calls(message)
            yield from self._use_tools(calls, cut_short=message["stopReason"] == "length")
            if message["stopReason"] == "length":
                calls = []
            if not (calls or live.steering or live.follow_ups):
                return
            rounds += 1
            if rounds == MOST_ROUNDS and calls and not live.steering:
                yield from self._wait_for_answer(Question(_GO_ON))
                if not (self._allowed or live.steering):
                    live.listener.say("Stopped; /retry goes on.")
                    return
                rounds = 0
            if live.steering or not calls:
                self._deliver_queued()
                rounds = 0

    def _wait_for_answer(self, question: Question) -> Steps:
        self.activity, self.awaiting = "waiting for you", question
        self._post(self.live.listener.progressed)
        yield None

    def _deliver_queued(self) -> None:
        live = self.live
        if not live.steering:
            live.deliver(live.follow_ups.pop(0))
        while live.steering:
            live.deliver(live.steering.pop(0))

    def _ask(self) -> Generator[Callable[[], object], None, Record]:
        live, model = self.live, self.live.require_model()
        context, session = live.context, live.session
        system = instructions.system_prompt(live.cwd, session.path, planning=live.planning, say=live.say_once)
        request = Request(model, system, [], tools.declarations(planning=live.planning), live.thinking)
        messages = (
            blobs.with_images(message, session) if model.vision else message for message in context.messages()
        )
        self.activity, live.overflowed = "working", False
        reply = self.reply = Reply(model)
        stop = why = ""
        try:
            yield lambda: self._client.complete(
                reply, request, messages, self._cancel, self._progress, self._say
            )
        except Exception as error:
            stop, why = "error", describe(error)
            live.overflowed = isinstance(error, ProviderError) and error.overflow
            raise
        except _Aborted:
            stop, why = "aborted", "Stopped by the user"
            raise
        finally:
            self.reply = None
            message = reply.message(stop, why)
            live.record(message)
        return message

    def _use_tools(self, calls: list[Record], *, cut_short: bool) -> Steps:
        skip = "Not run: the reply was cut off at the output limit." if cut_short else ""
        for index, call in enumerate(calls):
            run = tools.ToolRun(call, self._place)
            try:
                yield from self._use_tool(run, skip)
            except _Aborted:
                output = run.command.output if run.command else ""
                stopped = tools.Result(f"{output}\n[Stopped by the user.]".lstrip(), failed=True)
                self._result(call, *(run.result or stopped), run.details)
                for other in calls[index + 1 :]:
                    self._result(other, "Not run: stopped by the user.", failed=True)
                raise
            assert run.result
            self._result(call, *run.result, run.details)
            if self.live.steering:
                skip = "Not run: the user sent a message first."

    def _use_tool(self, run: tools.ToolRun, skip: str) -> Steps:
        live = self.live
        if not (skip or run.refusal(planning=live.planning)) and run.asks and not live.approve_all:
            yield from self._wait_for_answer(Question(_APPROVAL, run))
            skip = "" if self._allowed else "The user did not allow this call."
        # Asked again, since plan mode may have come on while the question stood.
        if refusal := skip or run.refusal(planning=live.planning):
            run.result = tools.Result(refusal, failed=True)
            return
        self.activity, self.command = f"running {run.name}", run.command
        self._changes_things = not run.only_reads
        yield lambda: run.run(self._cancel)
        self.command, self._changes_things = None, False

    def _result(self, call: Record, text: str, failed: bool, details: Record | None = None) -> None:
        live = self.live
        result = {"role": "toolResult", "toolCallId": call["id"], "toolName": call["name"]}
        extra = {"details": details} if details else {}
        live.record({**result, "content": [text_block(text)], **extra, "isError": failed})
        if details and live.session.owner.keeps_todos_in_entries:
            live.writer.append("custom", customType="user_todo_edit", data={"phases": details["phases"]})
            live.save()

    def _run_command(self, line: str, hidden: bool) -> Steps:
        live, command = self.live, Command(line, self._place)
        self.activity, self.command, self._changes_things = "running your command", command, True
        try:
            yield lambda: command.run(self._cancel)
        finally:
            self.command, self._changes_things = None, False
            cancelled = self._cancel.event.is_set()
            message = {
                "role": "bashExecution",
                "command": line,
                "output": command.output,
                **({} if cancelled or command.status is None else {"exitCode": command.status}),
                "cancelled": cancelled,
                "truncated": command.truncated,
                "excludeFromContext": hidden,
                "timestamp": round(time.time() * 1000),
            }
            live.next_turn.append(live.registry.secrets.removed(message))
            live.listener.message_added(live.next_turn[-1])
        yield from self._go_on(again=False)

    def _compact(self, focus: str) -> Steps:
        live, model, context = self.live, self.live.require_model(), self.live.context
        entries = context.entries
        prompts = [index for index, entry in enumerate(entries) if entry.role == "user"]
        # The last exchange stays word for word, unless it is what fills the window.
        cut = prompts[-1] if len(prompts) > 1 else len(entries)
        sizes = [len(entry.line) // compaction.CHARACTERS_PER_TOKEN for entry in entries]
        if sum(sizes[cut:]) > model.window // 4:
            cut = len(entries)
        older = (message for entry in entries[:cut] for message in context.messages_of(entry))
        summaries: list[str] = []
        self.activity = "summarising"
        yield lambda: summaries.append(
            compaction.summarise(self._client, model, older, focus, self._cancel, self._say)
        )
        if not summaries[0]:
            live.listener.say("There is nothing to compact.")
            return
        kept = (
            entries[cut].id if cut < len(entries) else live.writer.append("custom", customType="xcsh_cut").id
        )
        live.writer.append("compaction", summary=summaries[0], firstKeptEntryId=kept, tokensBefore=sum(sizes))
        live.save()
        live.history_rewritten()
        live.listener.say("Compacted. The whole conversation is still in the file.")
        yield from self._go_on(again=live.overflowed)

    def _go_on(self, *, again: bool) -> Steps:
        """Send what was typed meanwhile."""
        if self.live.steering or self.live.follow_ups:
            self._deliver_queued()
        elif not again:
            return
        yield from self._converse()
