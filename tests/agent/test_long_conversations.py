"""A conversation that cannot fit is not sent, and can still be compacted."""

import json
import tracemalloc

import pytest

from tests.mock import CHAT
from tests.sessions import Builder, call
from xcsh.agent import compaction
from xcsh.agent.cancel import Cancel
from xcsh.agent.client import Client
from xcsh.agent.exchange import ProviderError, Reply, Request
from xcsh.agent.models import Model
from xcsh.agent.secrets import Secrets

LONG = "word " * 20_000


def test_what_cannot_fit_is_refused_unsent_and_compact_then_answers_it(mock, start, configure):
    configure("chat", {"contextWindow": 8000})
    rig = start("-r", Builder().chat(LONG, "read").save())
    rig.send("question")
    assert mock.requests == [] and "8,000 tokens" in rig.errors[0] and "/compact" in rig.errors[0]
    rig.send("/compact")
    assert sum(json.dumps(request.body).count("word") for request in mock.requests) > 19_990
    assert "Summarising part 2." in rig.notices
    assert list(filter(None, rig.said))[-2:] == ["question", f"ack {len(mock.requests)}"]


def test_a_window_that_is_only_a_guess_is_left_to_the_server(mock, start):
    rig = start("-r", Builder().chat(LONG * 30, "read").save())
    rig.send("question")
    assert rig.said[-1] == "ack 1"


def test_what_is_not_sent_does_not_count(mock, start, configure):
    configure("chat", {"contextWindow": 8000})
    image = {"type": "image", "mimeType": "image/png", "data": "A" * len(LONG)}
    session = Builder().message("user", content=[image]).reply(LONG, stop="aborted").result("stray", LONG)
    session.reply({"type": "thinking", "thinking": LONG}, call("a")).result("a", "ok", details={"diff": LONG})
    session.message("bashExecution", command="ls", output=LONG, excludeFromContext=True)
    rig = start("-r", session.save())
    rig.send("question")
    assert rig.said[-1] == "ack 1"


@pytest.mark.parametrize(("spec", "most_read"), [({"contextWindow": 128_000}, 11), ({}, 201)])
def test_a_refusal_reads_little_of_a_huge_session(spec, most_read):
    model = Model("p", {"id": "m", "api": CHAT, **spec})
    messages = iter([{"role": "user", "content": LONG}] * 2000)
    with pytest.raises(ProviderError) as refusal:
        Client(Secrets()).complete(Reply(model), Request(model, "", []), messages, Cancel(), print, print)
    assert refusal.value.overflow and 2000 - len(list(messages)) <= most_read


def test_compacting_holds_only_a_part_in_memory():
    class Summariser(Client):
        characters = 0

        def complete(self, reply, request, messages, *others):
            self.characters += len(messages[0]["content"])
            reply.add(0, "text", "the gist")

    client, model = Summariser(Secrets()), Model("p", {"id": "m", "api": CHAT})
    messages = ({"role": "user", "content": f"{number} {LONG}"} for number in range(300))
    tracemalloc.start()
    try:
        compaction.summarise(client, model, messages, "", Cancel(), print)
        _, peak = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert client.characters > 30_000_000 and peak < 5_000_000
