"""No wait for a server or a key is silent."""

import os
import socket
import threading

import pytest

from tests.mock import Reply
from xcsh.agent import transport, waiting
from xcsh.runtime.model_list import model_names


@pytest.fixture(autouse=True)
def impatient(monkeypatch):
    monkeypatch.setattr(waiting, "_FIRST_NOTICE_SECONDS", 0.02)
    monkeypatch.setattr(waiting, "_REMINDER_SECONDS", 0.02)


def told(rig, words, times=1):
    return sum(words in notice for notice in rig.notices) >= times


def test_a_slow_connection_is_named(mock, start, monkeypatch):
    connect, reachable = transport._connect, threading.Event()
    monkeypatch.setattr(transport, "_connect", lambda *where: reachable.wait() and connect(*where))
    rig = start()
    rig.type("go")
    rig.wait(lambda: told(rig, "Waiting for a connection to chat"))
    reachable.set()
    rig.settle()
    assert rig.said[-1] == "ack 1"


def test_a_server_that_does_not_answer_is_named_again_and_again(mock, start, configure):
    with socket.create_server(("127.0.0.1", 0)) as mute:
        configure("chat", baseUrl=f"http://127.0.0.1:{mute.getsockname()[1]}")
        rig = start()
        rig.type("go")
        rig.wait(lambda: told(rig, "Waiting for chat to answer", times=2))
        rig.live.abort()
    assert rig.errors == []


def test_a_stalled_reply_is_named_and_may_still_finish(mock, start):
    rig, mock.script = start(), [Reply("half", hold=True)]
    rig.type("go")
    rig.wait(lambda: told(rig, "Waiting for chat to go on"))
    mock.release()
    rig.settle()
    assert (rig.said[-1], rig.errors) == ("half", [])


def test_a_slow_key_command_is_named_but_not_quoted(mock, start, configure, project):
    os.mkfifo(project / "vault")
    configure("chat", apiKey="!cat vault")
    rig = start()
    rig.type("go")
    rig.wait(lambda: told(rig, "Waiting for the key command of chat"))
    (project / "vault").write_text(mock.key)
    rig.settle()
    assert rig.said[-1] == "ack 1" and not told(rig, "vault")


def test_a_slow_model_list_is_named(start, monkeypatch):
    monkeypatch.setattr(transport, "_CONNECT_SECONDS", 1)
    with socket.create_server(("127.0.0.1", 0)) as mute:
        monkeypatch.setenv("OLLAMA_HOST", f"127.0.0.1:{mute.getsockname()[1]}")
        rig = start()
        model_names(rig.runtime.registry, rig)
    assert told(rig, "Waiting for ollama to answer")
