"""Proxies and early refusals, against a server of a few lines on loopback."""

import socket
import threading

import pytest

from xcsh.agent import transport
from xcsh.agent.cancel import Cancel
from xcsh.agent.exchange import ProviderError


@pytest.fixture
def answering():
    """Answers one connection after its first bytes, and closes it. Gives its address and what it heard."""

    def start(answer):
        def serve():
            with listener.accept()[0] as connection:
                heard.append(connection.recv(4096))
                connection.sendall(answer)

        threading.Thread(target=serve, daemon=True).start()
        return f"127.0.0.1:{listener.getsockname()[1]}", heard

    heard = []
    with socket.create_server(("127.0.0.1", 0)) as listener:
        yield start


def failure(url, body=b"{}"):
    with pytest.raises(ProviderError) as raised, transport.send(url, {"x-api-key": "secret"}, body, Cancel()):
        pass
    return raised.value


def test_a_refusal_sent_before_the_body_is_read_is_heard(answering):
    address, _ = answering(b"HTTP/1.1 413 Too Large\r\nContent-Length: 0\r\n\r\n")
    assert failure(f"http://{address}/v1", b"x" * (30 << 20)).overflow


def test_a_proxy_gets_its_login_but_not_the_key_and_is_named_when_it_refuses(answering, monkeypatch):
    address, heard = answering(b"HTTP/1.1 407 Who\r\n\r\n")
    monkeypatch.setenv("HTTPS_PROXY", f"http://u:p%40w@{address}/")
    error = failure("https://localhost:1/v1")
    assert f"through the proxy {address}" in str(error) and not error.retry
    assert (
        heard[0].startswith(b"CONNECT localhost:1 ") and b"dTpwQHc=" in heard[0] and b"secret" not in heard[0]
    )


def test_a_proxy_of_another_kind_is_refused(monkeypatch):
    monkeypatch.setenv("HTTPS_PROXY", "socks5://u:pw@127.0.0.1:1")
    assert "must be an http:// proxy" in str(failure("https://localhost:1/v1"))
