"""Every test gets a scratch HOME, a project folder in it, and an environment with nothing else."""

import json
import os
import resource
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

from tests.mock import ANTHROPIC, CHAT, RESPONSES, MockServer

ROOT = Path(__file__).parent.parent
IN_CI = bool(os.environ.get("CI"))
KEY = "test-key-0123456789"
PROVIDERS = {"chat": CHAT, "claude": ANTHROPIC, "responses": RESPONSES}
OUTER_ENVIRONMENT = dict(os.environ)

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    max_examples=60,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


def need(*programs):
    """Skip where a program is missing; in CI, which installs them all, fail."""
    if missing := [program for program in programs if not shutil.which(program)]:
        (pytest.fail if IN_CI else pytest.skip)(f"{', '.join(missing)} is not installed")


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    home = tmp_path.resolve() / "home"
    (home / "shop").mkdir(parents=True)
    (home / "tmp").mkdir()
    path = f"{Path(sys.executable).parent}{os.pathsep}{OUTER_ENVIRONMENT['PATH']}"
    for name in list(os.environ):
        monkeypatch.delenv(name)
    cleared = {
        "HOME": home,
        "PATH": path,
        "LANG": "C.UTF-8",
        "TERM": "xterm-256color",
        "TMPDIR": home / "tmp",
    }
    # Set outright, so that the folders are the same on macOS.
    folders = {"CONFIG": ".config", "CACHE": ".cache", "STATE": ".local/state", "DATA": ".local/share"}
    for name, value in (cleared | {f"XDG_{kind}_HOME": home / to for kind, to in folders.items()}).items():
        monkeypatch.setenv(name, str(value))
    monkeypatch.chdir(home / "shop")
    return home


@pytest.fixture
def project(home):
    return home / "shop"


@pytest.fixture
def config_dir(home):
    (home / ".config/xcsh").mkdir(parents=True, exist_ok=True)
    return home / ".config/xcsh"


@pytest.fixture
def mock(config_dir):
    """A strict server, known as `chat`, `claude` and `responses`, each with models `one` and `two`."""
    with MockServer(KEY) as server:
        models = [{"id": name, "reasoning": True, "input": ["text", "image"]} for name in ("one", "two")]
        providers = {
            name: {"api": api, "baseUrl": server.base_url(api), "apiKey": KEY, "models": models}
            for name, api in PROVIDERS.items()
        }
        (config_dir / "models.json").write_text(json.dumps({"providers": providers}))
        yield server


def xcsh(*arguments, stdin="", **options):
    """Run the program with no terminal."""
    command = [sys.executable, "-m", "xcsh", *map(str, arguments)]
    return subprocess.run(command, input=stdin, capture_output=True, text=True, timeout=60, **options)


def xcsh_short_of_space(limit, *arguments):
    """Run it where no file can grow past `limit` bytes. Python would leave cut bytecode files there."""
    return xcsh(
        *arguments,
        env={**os.environ, "PYTHONDONTWRITEBYTECODE": "1"},
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (limit, limit)),
    )


def xcsh_json(*arguments):
    done = xcsh(*arguments, "--json")
    assert done.stdout, done.stderr
    return json.loads(done.stdout)


def one_line_error(done, status=1):
    assert (done.returncode, done.stderr.count("\n")) == (status, 1), done.stderr
    return done.stderr.strip()
