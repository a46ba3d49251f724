"""Sessions as Codex 0.177 writes them: 36 kB for one turn, and each item again as an event."""

from .conversation import BRANCH, EDIT, Conversation, encode, iso

MODEL = "codex-bench"
PASSED = "internal_chat_message_metadata_passthrough"
ROOT = {"path": {"type": "special", "value": {"kind": "root"}}, "access": "read"}
POLICY = {
    "approval_policy": "on-request",
    "approvals_reviewer": "user",
    "permission_profile": {
        "type": "managed",
        "file_system": {"type": "restricted", "entries": [ROOT]},
        "network": "restricted",
    },
    "active_permission_profile": {"id": ":read-only"},
}
UNSET_LIMITS = ("limit_name", "primary", "secondary", "credits", "individual_limit", "spend_control_reached")
LIMITS = {"limit_id": "codex"} | dict.fromkeys((*UNSET_LIMITS, "plan_type", "rate_limit_reached_type"))


def usage(tokens_in, tokens_out):
    return {
        "input_tokens": tokens_in,
        "cached_input_tokens": 0,
        "cache_write_input_tokens": 0,
        "output_tokens": tokens_out,
        "reasoning_output_tokens": 0,
        "total_tokens": tokens_in + tokens_out,
    }


class Codex(Conversation):
    text_share = 0.024

    @property
    def path(self):
        moment = iso(self.start)[:19]
        folder = self.home / ".codex/sessions" / moment[:10].replace("-", "/")
        return folder / f"rollout-{moment.replace(':', '-')}-{self.id}.jsonl"

    def begin(self):
        self.stamp = iso(self.now)
        self.items = self.turns = self.tokens_in = self.tokens_out = 0
        self.record(
            "session_meta",
            account_scoped=True,
            session_id=self.id,
            id=self.id,
            timestamp=self.stamp,
            cwd=self.cwd,
            runtime_workspace_roots=[self.cwd],
            originator="codex-tui",
            cli_version="0.177.4",
            source="cli",
            thread_source="user",
            model_provider="openai",
            base_instructions={
                "text": self.boilerplate(21_400),
                "provenance": {"type": "model", "model": MODEL},
            },
            history_mode="paginated",
            context_window={"window_id": self.uuid()},
            git={"commit_hash": self.hex(40), "branch": BRANCH},
        )

    def _head(self, kind):
        return {"timestamp": self.stamp, "ordinal": len(self.lines), "type": kind}

    def record(self, kind, /, **payload):
        self.line(self._head(kind) | {"payload": payload})

    def event(self, kind, **fields):
        self.record("event_msg", type=kind, **fields)

    def completed(self, kind, **fields):
        item = {"type": kind, "id": self.uuid(), **fields}
        times = {"started_at_ms": self.now, "completed_at_ms": self.now}
        self.event("item_completed", thread_id=self.id, turn_id=self.turn_id, item=item, **times)

    def item(self, payload, passed=None, retained=None):
        self.items += 1
        metadata = {"history_sequence": self.items, "sampled_through_sequence": self.items - 1}
        if retained:
            metadata["retained_source"] = retained
        payload[PASSED] = {"turn_id": self.turn_id} | (passed or {})
        self.line(
            self._head("response_item")
            | {"payload": payload, "metadata": metadata | {"client_authored": False}}
        )

    def message(self, head, block, kind):
        source = {"message_id": head["id"], "turn_id": self.turn_id, "role": head["role"]}
        retained = {"id": source, "revision": f"retained_{self.uuid()}", "complete": True}
        self.item(head | {"content": [block]}, {"content_item_kinds": [kind]}, retained)

    def input(self, role, words, kind):
        head = {"type": "message", "id": f"msg_{self.uuid()}", "role": role}
        self.message(head, {"type": "input_text", "text": words}, kind)

    def user(self, words):
        self.turns, self.turn_id = self.turns + 1, self.uuid()
        self.turn_ids = ids = {"turn_id": self.turn_id, "root_turn_id": self.turn_id}
        started = {"started_at": self.now // 1000, "model_context_window": 258400}
        self.event("task_started", turn_attribution=ids | {"turn_trigger": "user"}, **ids, **started)
        if self.turns == 1:
            self._preamble()
        sandbox = {"summary": "none", "sandbox_policy": {"type": "read-only"}}
        self.record(
            "turn_context", **ids, disabled_plugin_ids=[], cwd=self.cwd, **POLICY, model=MODEL, **sandbox
        )
        settings = {"model": MODEL, "model_provider_id": "openai", **POLICY, "cwd": self.cwd}
        self.event("thread_settings_applied", thread_id=self.id, thread_settings=settings)
        self.input("user", words, "user.text")
        self.completed("UserMessage", content=[{"type": "text", "text": words, "text_elements": []}])

    def _preamble(self):
        self.input(
            "developer", f"<skills_instructions>\n{self.boilerplate(4600)}", "host_skills.instructions"
        )
        context = f"<environment_context>\n{self.boilerplate(400)}\n</environment_context>"
        self.input("user", context, "environments.environment_context")
        self.record("world_state", full=True, state={"host_skills": {"body": self.boilerplate(1700)}})

    def assistant(self, step):
        if step.thought:
            self.completed("Reasoning", summary_text=[step.thought], raw_content=[])
            head = {"type": "reasoning", "id": f"rs_{self.hex(24)}"}
            summary = [{"type": "summary_text", "text": step.thought}]
            self.item(head | {"summary": summary, "content": None, "encrypted_content": self.hex(1000)})
        if step.words:
            self.completed("AgentMessage", content=[{"type": "Text", "text": step.words}])
            head = {
                "type": "message",
                "status": "completed",
                "id": f"msg_{self.hex(24)}",
                "role": "assistant",
            }
            self.message(head, {"type": "output_text", "text": step.words, "annotations": []}, "unknown")
        if call := step.call:
            (self._patch if call.kind == EDIT else self._command)(call)
        self._count(step)
        if not call:
            self.event("task_complete", **self.turn_ids, last_agent_message=step.words, duration_ms=9000)

    def _command(self, call):
        """It has no tool for reading, and runs a command for that too."""
        call_id, arguments = f"call_{call.id}", encode({"cmd": call.command})
        head = {"type": "function_call", "status": "completed", "id": f"fc_{call.id}", "name": "exec_command"}
        self.item(head | {"arguments": arguments, "call_id": call_id})
        self.completed(
            "CommandExecution",
            id=call_id,
            process_id="4242",
            command=["/bin/bash", "-lc", call.command],
            cwd=f"file://{self.cwd}",
            parsed_cmd=[{"type": "unknown", "cmd": call.command}],
            source="unified_exec_startup",
            status="completed",
            aggregated_output=call.output,
            exit_code=0,
            duration={"secs": 0, "nanos": 5000},
        )
        output = f"Wall time: 0.0000 seconds\nProcess exited with code 0\nOutput:\n{call.output}"
        self.item(
            {"type": "function_call_output", "id": f"fco_{self.uuid()}", "call_id": call_id, "output": output}
        )

    def _patch(self, call):
        added = call.new.replace("\n", "\n+")
        patch = f"*** Begin Patch\n*** Update File: {call.path}\n@@\n+{added}\n*** End Patch"
        call_id = {"call_id": f"call_{call.id}"}
        self.item(
            {
                "type": "custom_tool_call",
                "status": "completed",
                **call_id,
                "name": "apply_patch",
                "input": patch,
            }
        )
        self.item({"type": "custom_tool_call_output", **call_id, "output": f"Success.\nM {call.path}\n"})

    def _count(self, step):
        self.tokens_in += step.tokens_in
        self.tokens_out += step.tokens_out
        last, total = usage(step.tokens_in, step.tokens_out), usage(self.tokens_in, self.tokens_out)
        self.record(
            "token_usage_record",
            thread_id=self.id,
            turn_id=self.turn_id,
            session_id=self.id,
            root_turn_id=self.turn_id,
            response_id=f"resp_{self.hex(24)}",
            model=MODEL,
            usage=last,
            turn_token_usage=last,
            thread_token_usage=total,
        )
        info = {"total_token_usage": total, "last_token_usage": last, "model_context_window": 258400}
        self.event("token_count", info=info, rate_limits=LIMITS)

    def save(self):
        super().save()
        if self.title:
            with (self.home / ".codex/session_index.jsonl").open("a", encoding="utf-8") as index:
                print(
                    encode({"id": self.id, "thread_name": self.title, "updated_at": self.stamp}), file=index
                )
