"""HTTP and server-sent events. Redirects are never followed, so a key reaches only its own provider."""

import base64
import contextlib
import email.utils
import http.client
import socket
import ssl
import time
import urllib.parse
import urllib.request
from collections.abc import Callable, Iterable, Iterator

from xcsh import __version__
from xcsh.agent import pi_settings
from xcsh.agent.cancel import Cancel
from xcsh.agent.exchange import ProviderError, error_text
from xcsh.fields import Record
from xcsh.session.records import parse
from xcsh.text import first_line

_CONNECT_SECONDS = 10
_IDLE_SECONDS = 300  # a local server sends nothing until it has read the whole prompt
LINE_LIMIT = 16 << 20


def events(lines: Iterable[bytes]) -> Iterator[Record]:
    data: list[bytes] = []
    for line in lines:
        if line.startswith(b"data:"):
            data.append(line[5:].strip())
        elif not line.strip() and data:
            if data == [b"[DONE]"]:
                return
            event = parse(b"\n".join(data))
            if event is None and any(data):
                raise ProviderError("The server sent an event that is not JSON.", retry=True)
            yield event or {}
            data = []


@contextlib.contextmanager
def send(
    url: str,
    headers: dict[str, str],
    body: bytes | None,
    cancel: Cancel,
    connected: Callable[[], None] = lambda: None,
) -> Iterator[http.client.HTTPResponse]:
    """A POST, or without a body a GET."""
    parts = urllib.parse.urlsplit(url)
    host = parts.netloc.rpartition("@")[2]
    if parts.scheme not in ("http", "https") or not host:  # a guess could send the key in the clear
        raise ProviderError("The provider's base URL must start with http:// or https://.")
    headers = {"Content-Type": "application/json", "User-Agent": f"xcsh/{__version__}", **headers}
    login, _, proxy = _proxy_for(parts.scheme, host).rpartition("@")
    try:
        with contextlib.closing(_connect(parts.scheme, host, proxy, login)) as connection:
            connected()
            sock = connection.sock
            sock.settimeout(_IDLE_SECONDS if body else _CONNECT_SECONDS)
            with cancel.by(lambda: socket.socket.shutdown(sock, socket.SHUT_RDWR)):
                target = urllib.parse.urlunsplit(("", "", parts.path, parts.query, ""))
                # A server may refuse a large body, and say why, without reading it.
                with contextlib.suppress(BrokenPipeError, ConnectionResetError, ssl.SSLEOFError):
                    connection.request("POST" if body else "GET", target, body, headers)
                with connection.getresponse() as response:
                    if response.status != 200:
                        raise _refusal(host, response)
                    yield response
    except (OSError, http.client.HTTPException) as error:
        cause = getattr(error, "strerror", None) or error
        way = f" through the proxy {proxy}" if proxy else ""
        lasting = "Tunnel connection failed: 4" in str(error)
        if isinstance(error, ssl.SSLCertVerificationError):
            cause, lasting = f"{error.verify_message}; SSL_CERT_FILE names the certificates to trust", True
        raise ProviderError(f"The connection to {host}{way} failed: {cause}.", retry=not lasting) from None
    except ValueError:  # its text would quote the header
        raise ProviderError("The key, a header or the base URL has a character that HTTP forbids.") from None


def _proxy_for(scheme: str, host: str) -> str:
    proxy = urllib.request.getproxies().get("https") or pi_settings.http_proxy()
    if scheme != "https" or not proxy or urllib.request.proxy_bypass(host):
        return ""
    if "://" in proxy.removeprefix("http://"):  # its password would go out in the clear
        raise ProviderError("HTTPS_PROXY, or pi's httpProxy, must be an http:// proxy.")
    return proxy.removeprefix("http://").rstrip("/")


def _connect(scheme: str, host: str, proxy: str, login: str) -> http.client.HTTPConnection:
    kind = http.client.HTTPSConnection if scheme == "https" else http.client.HTTPConnection
    connection = kind(proxy or host, timeout=_CONNECT_SECONDS)
    if proxy:
        secret = base64.b64encode(urllib.parse.unquote_to_bytes(login)).decode()
        connection.set_tunnel(host, headers={"Proxy-Authorization": f"Basic {secret}"} if login else None)
    connection.connect()
    return connection


def _refusal(host: str, response: http.client.HTTPResponse) -> ProviderError:
    status, body = response.status, response.read(1 << 16)
    text = error_text(parse(body) or {}) or first_line(body.decode(errors="replace")) or response.reason
    if 300 <= status < 400:
        text = "a redirect, which is not followed; correct the base URL"
    advice = response.getheader("x-should-retry")
    retry = advice == "true" if advice else status in (408, 409, 429) or status >= 500
    return ProviderError(
        f"{host} answered {status}: {text[:1000]}", status, retry=retry, wait=_wait(response)
    )


def _wait(response: http.client.HTTPResponse) -> float:
    """The seconds that the server asks for."""
    after = response.getheader("retry-after", "")
    with contextlib.suppress(ValueError):
        return float(response.getheader("retry-after-ms", "")) / 1000
    with contextlib.suppress(ValueError):
        return float(after)
    with contextlib.suppress(ValueError, OverflowError):
        return email.utils.parsedate_to_datetime(after).timestamp() - time.time()
    return 0
