"""Has an installed oh-my-pi write sessions against the mock, with no network but loopback.

The mock must be in the same network namespace as the agent, so `compacted_session` runs this module in one.
"""

import json
import subprocess
import sys
from pathlib import Path

from tests.conftest import KEY, ROOT
from tests.mock import RESPONSES, MockServer, server


def compacted_session(executable, method, prompts, home):
    """The file in which oh-my-pi, run in the current folder, took the prompts and then compacted them."""
    isolated = ["unshare", "-rn", "sh", "-c", 'ip link set lo up && exec "$@"', "sh"]
    env = {"HOME": str(home), "PATH": "/usr/bin:/bin:/usr/sbin:/sbin", "PYTHONPATH": str(ROOT)}
    command = [*isolated, sys.executable, "-m", __name__, executable, method, *prompts]
    done = subprocess.run(command, env=env, capture_output=True, text=True, timeout=180)
    assert done.returncode == 0, done.stderr
    return Path(done.stdout.strip())


class _CompactingHandler(server._Handler):
    """Adds OpenAI's compaction endpoint, whose answer only OpenAI can read."""

    def do_POST(self):
        if not self.path.endswith("/responses/compact"):
            return super().do_POST()
        self.rfile.read(int(self.headers["content-length"]))
        return self._send_json(200, {"output": [{"type": "compaction", "encrypted_content": "c2VhbGVk"}]})


def _set_up(mock, method):
    model = {"id": "one", "input": ["text", "image"], "contextWindow": 200_000, "maxTokens": 4096}
    provider = {"api": RESPONSES, "baseUrl": mock.base_url(RESPONSES), "apiKey": KEY, "models": [model]}
    provider["remoteCompaction"] = {"enabled": True}
    settings = {"compaction": {"methodOrder": [method], "keepRecentTokens": 1}}
    folder = Path.home() / ".omp/agent"
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "models.yml").write_text(json.dumps({"providers": {"responses": provider}}))
    (folder / "config.yml").write_text(json.dumps(settings))


def _ask(agent, until, **command):
    print(json.dumps(command), file=agent.stdin, flush=True)
    for event in map(json.loads, agent.stdout):
        assert event.get("success", True), event
        if until in (event["type"], event.get("command")):
            return event
    raise RuntimeError(f"oh-my-pi ended before {until}")


def _main(executable, method, *prompts):
    server._Handler = _CompactingHandler
    command = [executable, "--mode", "rpc", "--model", "responses/one", "--no-tools"]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with MockServer(KEY) as mock:
        _set_up(mock, method)
        with subprocess.Popen(["timeout", "150", *command], **pipes) as agent:
            for prompt in prompts:
                _ask(agent, "agent_end", type="prompt", message=prompt)
            _ask(agent, "compact", type="compact")
            print(_ask(agent, "get_state", type="get_state")["data"]["sessionFile"])


if __name__ == "__main__":
    _main(*sys.argv[1:])
