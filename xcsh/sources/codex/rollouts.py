"""Reading a thread from its files. A fork or an undo copies nothing, but names the place where it goes on."""

import os
from collections.abc import Callable, Iterator
from itertools import islice
from typing import NamedTuple

from xcsh.fields import Record, integer, mapping, string
from xcsh.sources import jsonl
from xcsh.sources.codex.conversation import Conversation
from xcsh.sources.codex.shortcuts import Shortcuts
from xcsh.sources.codex.store import Rollout, Store, meta_in
from xcsh.sources.source import WHOLE_FILE, file_stamp
from xcsh.text import parse_time

_HEAD_WITHIN = 16 << 20  # a first prompt may have pictures


class Part(NamedTuple):
    """One file of a history."""

    path: str
    meta: Record
    end: int = WHOLE_FILE  # the ordinal of the first line that is not to be read

    @property
    def base(self) -> str:
        """The id of the file after whose first lines this one goes on."""
        return string(mapping(self.meta.get("history_base")).get("thread_id"))

    @property
    def base_end(self) -> int:
        return integer(mapping(self.meta.get("history_base")).get("end_ordinal_exclusive"), WHOLE_FILE)


def _meta_of(path: str) -> Record:
    first = next(jsonl.glance(path), {})
    return meta_in(first) or (first if "type" not in first else {})


class Thread:
    """The session at a path, with the files in which its history begins."""

    def __init__(self, path: str, store: Store) -> None:
        self._store = store
        self._meta = meta = _meta_of(path)
        named = Rollout.at(path)
        self.id = string(meta.get("id")) or (named.thread if named else "")
        self._is_unlisted = store.has_archived(path) or _is_a_sub_agents(meta)
        self._missing = ""
        self._parts: dict[str, Part] = {}  # by id, oldest first
        if (last := Part(path, meta)).base:
            self._add_origins(last)
        if named and named.id != named.thread:
            for earlier in store.rollouts_of(named.thread):
                if earlier.age_order() < named.age_order():
                    self._parts.pop(earlier.id, None)  # read whole, so that undone turns stay as a branch
                    self._parts[earlier.id] = Part(earlier.path, _meta_of(earlier.path))
        own_id = named.id if named else ""
        self._parts.pop(own_id, None)  # files may name each other
        self._parts[own_id] = last
        self.paths = [part.path for part in self._parts.values()]

    def _add_origins(self, part: Part) -> None:
        """Each file only up to the fork, since what was said there later is another conversation."""
        found: dict[str, Part] = {}
        while part.base and part.base not in found:
            if not (rollout := self._store.rollout(part.base)):
                self._missing = part.base
                break
            part = Part(rollout.path, _meta_of(rollout.path), min(part.base_end, part.end))
            found[rollout.id] = part
        self._parts.update(reversed(found.items()))

    def entries(self, *, in_brief: bool = False) -> Iterator[Record]:
        bases = {path: file_stamp(os.stat(path)) for path in self.paths[:-1]}
        conversation = self._started(in_brief)
        for _ in self._replay(conversation, jsonl.read):
            pass
        return self._finished(conversation, bases)

    def opening(self) -> Iterator[Record]:
        """The entries up to the first prompt."""
        conversation = self._started(in_brief=True)
        for _ in self._replay(conversation, lambda path, skip, _: jsonl.glance(path, skip, _HEAD_WITHIN)):
            if conversation.is_named:
                break
        return self._finished(conversation, {})

    def _started(self, in_brief: bool) -> Conversation:
        conversation, meta = Conversation(in_brief=in_brief), self._meta
        transcript = conversation.transcript
        transcript.id, transcript.cwd = self.id, string(meta.get("cwd"))
        transcript.git_branch = string(mapping(meta.get("git")).get("branch"))
        transcript.forked_from = string(meta.get("forked_from_id"))
        # After an undo, the session is as old as its first file.
        first = next((part.meta for part in self._parts.values() if part.meta.get("id") == self.id), meta)
        transcript.created = parse_time(string(first.get("timestamp")))
        return conversation

    def _replay(
        self,
        conversation: Conversation,
        read: Callable[[str, jsonl.Shortcut, Callable[[int], None]], Iterator[Record]],
    ) -> Iterator[None]:
        """Yields after each line, so that a caller can stop."""
        transcript = conversation.transcript
        shortcut = Shortcuts(transcript.wants_output).stand_in
        leaves: dict[str, str | None] = {}  # of each file
        ordinals: dict[str, int] = {}  # of the line that made each entry
        for rollout_id, part in self._parts.items():
            leaf = leaves.get(part.base)
            while leaf and ordinals[leaf] >= part.base_end:
                leaf = transcript.entries[leaf]["parentId"]
            conversation.go_on_from(leaf)
            conversation.provider = string(part.meta.get("model_provider"))
            is_own_file = rollout_id == next(reversed(self._parts))
            on_damage = transcript.lose_line if is_own_file else lambda _: transcript.lose_record()
            for line in read(part.path, shortcut, on_damage):
                if is_own_file:  # it is read to its end, and no other goes on from it
                    conversation.add(line)
                elif (ordinal := integer(line.get("ordinal"))) < part.end:
                    conversation.add(line)
                    made = islice(reversed(transcript.entries), len(transcript.entries) - len(ordinals))
                    ordinals.update(dict.fromkeys(made, ordinal))
                else:
                    break
                yield
            leaves[rollout_id] = transcript.leaf

    def _finished(self, conversation: Conversation, bases: Record) -> Iterator[Record]:
        transcript = conversation.transcript
        transcript.title = self._store.title(self.id) or transcript.title
        entries = transcript.finished()
        header = next(entries)
        if self._missing:
            header["missingBase"] = self._missing
            bases[self._missing] = "missing"  # it is looked for again at every listing
        if bases:
            header["bases"] = bases
        if self._is_unlisted:
            header["unlisted"] = True
        yield header
        yield from entries


def ending(path: str, within: int) -> Iterator[Record]:
    """The entries in so many last bytes of one file."""
    conversation = Conversation(in_brief=True)
    for line in jsonl.tail(path, within):
        if line.get("type") != "compacted":  # the prompts that it repeats would seem new
            conversation.add(line)
    return conversation.transcript.finished()


def _is_a_sub_agents(meta: Record) -> bool:
    return bool(meta.get("parent_thread_id")) or "subagent" in mapping(meta.get("source"))
