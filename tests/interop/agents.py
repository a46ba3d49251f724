"""Takes one turn in a real agent, against the mock, with no network but loopback.

The mock must be in the same network namespace as the agent, so `take_turn` runs this module in one.
"""

import dataclasses
import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests.conftest import IN_CI, KEY, OUTER_ENVIRONMENT, ROOT, need
from tests.mock import CHAT, MockServer, Reply

SYSTEM_PATH = "/usr/bin:/bin:/usr/sbin:/sbin"
_NOWHERE = "http://127.0.0.1:1"
ISOLATED = ["unshare", "-rn", "sh", "-c", 'ip link set lo up && exec "$@"', "sh"]


def executable(name):
    """The copy that XCSH_TEST_<NAME> names. One on PATH may be the developer's own, and is never run."""
    if name == "pi":
        need("pi", "node")
        return shutil.which("pi")
    variable = f"XCSH_TEST_{name.upper()}"
    if not OUTER_ENVIRONMENT.get(variable):
        (pytest.fail if IN_CI else pytest.skip)(f"{variable} is not set")
    return OUTER_ENVIRONMENT[variable]


def isolated(name, *arguments, stdin=""):
    """Run a Python module with the scratch HOME, where that agent and node are the only ones on PATH."""
    program, folder = executable(name), Path.home() / "bin" / name
    if not folder.exists():
        folder.mkdir(parents=True)
        (folder / name.rstrip("12")).symlink_to(program)
        if node := shutil.which("node"):
            (folder / "node").symlink_to(node)
    kept = {key: value for key, value in os.environ.items() if key.startswith(("HOME", "TMPDIR", "XDG_"))}
    env = kept | {"PATH": f"{folder}:{SYSTEM_PATH}", "PYTHONPATH": str(ROOT), "LANG": "C.UTF-8"} | OFFLINE
    command = [*ISOLATED, sys.executable, "-m", *map(str, arguments)]
    done = subprocess.run(command, env=env, input=stdin, capture_output=True, text=True, timeout=240)
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


def take_turn(name, prompt, *replies, row=None):
    """The body of the turn's last request. It goes on from `row`, or starts a session."""
    job = {"name": name, "prompt": prompt, "row": row, "replies": list(map(dataclasses.asdict, replies))}
    return isolated(name, __name__, stdin=json.dumps(job))


def convert(row, name):
    """The row of the copy. It is made in isolation too, as opencode's importer may be run."""
    # These copies name the provider that the user has set up.
    if name == "codex":
        _configure_codex(_NOWHERE)
    elif name == "opencode1":
        _opencode1(_NOWHERE, None)
    return isolated(name, "xcsh", "convert", row["path"], "--to", name.rstrip("12"), "--json")


OFFLINE = {
    "PI_OFFLINE": "1",
    "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
    "OPENCODE_DISABLE_MODELS_FETCH": "1",
    "OPENCODE_DISABLE_AUTOUPDATE": "1",
    "OPENCODE_DISABLE_DEFAULT_PLUGINS": "1",
    "npm_config_offline": "true",
}


def _save(path, content):
    path = Path.home() / path
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(content if isinstance(content, str) else json.dumps(content))


def _providers(url):
    model = {"id": "one", "input": ["text", "image"], "contextWindow": 1_000_000, "maxTokens": 4096}
    return {"providers": {"mock": {"api": CHAT, "baseUrl": f"{url}/v1", "apiKey": KEY, "models": [model]}}}


def _pi(url, row):
    _save(".pi/agent/models.json", _providers(url))
    _save(".pi/agent/settings.json", {"defaultProvider": "mock", "defaultModel": "one"})
    return ["pi", "-p", *(["--session", row["path"]] if row else [])]


def _omp(url, row):
    _save(".omp/agent/models.yml", _providers(url))
    _save(".omp/agent/config.yml", {"modelRoles": {"default": "mock/one"}})
    return ["omp", "-p", *(["--resume", row["path"]] if row else [])]


def _claude(url, row):
    os.environ.update(ANTHROPIC_BASE_URL=url, ANTHROPIC_API_KEY=KEY)
    return ["claude", "-p", "--allowedTools=Bash", *(["--resume", row["id"]] if row else [])]


def _configure_codex(url):
    _save(
        ".codex/config.toml",
        f"""
        model = "one"
        model_provider = "mock"
        sandbox_mode = "danger-full-access"
        features.plugins = false
        features.daemon_auto_start = false
        analytics.enabled = false
        [model_providers.mock]
        name = "mock"
        base_url = "{url}/v1"
        env_key = "MOCK_KEY"
        wire_api = "responses"
        """,
    )


def _codex(url, row):
    os.environ.update(MOCK_KEY=KEY)
    _configure_codex(url)
    return ["codex", "exec", "--skip-git-repo-check", *(["resume", row["id"]] if row else []), "-"]


def _gemini(url, row):
    os.environ.update(GOOGLE_GEMINI_BASE_URL=url, GEMINI_API_KEY=KEY, GEMINI_CLI_TRUST_WORKSPACE="true")
    _save(".gemini/settings.json", {"security": {"auth": {"selectedType": "gemini-api-key"}}})
    return ["gemini", "-m", "gemini-2.5-flash", *(["--resume", row["id"]] if row else [])]


def _opencode1(url, row):
    provider = {"npm": "@ai-sdk/openai-compatible", "options": {"baseURL": f"{url}/v1", "apiKey": KEY}}
    provider["models"] = {"one": {"modalities": {"input": ["text", "image"], "output": ["text"]}}}
    _save(".config/opencode/opencode.json", {"model": "mock/one", "provider": {"mock": provider}})
    return ["opencode", "run", *(["-s", row["id"]] if row else [])]


def _opencode2(url, row):
    return [*_opencode1(url, row), "--standalone"]


# Each sets its agent up for the mock, and gives the command that takes a prompt on standard input.
_COMMANDS = {
    "pi": _pi,
    "omp": _omp,
    "claude": _claude,
    "codex": _codex,
    "gemini": _gemini,
    "opencode1": _opencode1,
    "opencode2": _opencode2,
}


def set_up(name, url):
    """Point an agent at the mock, by its settings and by this process's environment."""
    _COMMANDS[name](url, None)


def _main(name, prompt, row, replies):
    with MockServer(KEY, for_other_agent=True) as mock:
        mock.script = [Reply(**reply) for reply in replies]
        command = _COMMANDS[name](mock.url, row)
        done = subprocess.run(["timeout", "120", *command], input=prompt, capture_output=True, text=True)
    assert (done.returncode, mock.refusals) == (0, []), (mock.refusals[:3], done.stdout, done.stderr)
    print(
        json.dumps(
            [request.body for request in mock.requests if request.api and request.body.get("tools")][-1]
        )
    )


if __name__ == "__main__":
    _main(**json.load(sys.stdin))
