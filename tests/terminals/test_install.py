"""Each installer, from each kind of source. Set XCSH_TEST_INSTALL=1 to run it; it needs the package index."""

import json
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests.conftest import OUTER_ENVIRONMENT, ROOT, need

# How to reach the index: the installers' own settings, proxies and certificates.
_INDEX = {
    name: value
    for name, value in OUTER_ENVIRONMENT.items()
    if name.upper().startswith(
        ("PIP_", "UV_", "SSL_", "REQUESTS_CA", "HTTP_PROXY", "HTTPS_PROXY", "NO_PROXY")
    )
}


def run(*command, **environment):
    """The outer HOME lends the installers their settings and caches. What they install goes elsewhere."""
    outer = {name: value for name, value in OUTER_ENVIRONMENT.items() if name in ("HOME", "XDG_CONFIG_HOME")}
    environment = {"PATH": OUTER_ENVIRONMENT["PATH"], **outer, **_INDEX, **environment}
    done = subprocess.run(command, env=environment, capture_output=True, text=True, timeout=600)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.fixture(scope="module")
def sources(tmp_path_factory):
    """Built from a copy of the working tree, so that what is not yet committed is tested too."""
    need("git")
    work = tmp_path_factory.mktemp("sources")
    for name in run("git", "-C", ROOT, "ls-files", "-z", "-co", "--exclude-standard").split("\0"):
        if (ROOT / name).is_file():
            (work / "repo" / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(ROOT / name, work / "repo" / name)
    git = ["git", "-C", work / "repo", "-c", "user.name=test", "-c", "user.email=test@example.invalid"]
    for step in (["init"], ["add", "."], ["commit", "-m", "Copy"]):
        run(*git, *step, HOME=str(work))
    run(sys.executable, "-m", "uv", "build", "--python", sys.executable, "-o", work / "dist", work / "repo")
    (wheel,), (sdist,) = (work / "dist").glob("*.whl"), (work / "dist").glob("*.tar.gz")
    return {"wheel": wheel, "sdist": sdist, "git": f"git+file://{work}/repo"}


def install(installer, source, target):
    """Returns the folder that holds share/."""
    python = sys.executable
    if installer == "pip":
        run(python, "-m", "venv", "--without-pip", target)
        run(python, "-m", "pip", "--python", target / "bin/python", "install", source)
        return target
    if installer == "pipx":
        folders = {"HOME": "pipx", "BIN_DIR": "bin", "MAN_DIR": "share/man", "COMPLETION_DIR": "share"}
        settings = {f"PIPX_{name}": str(target / folder) for name, folder in folders.items()}
        run(python, "-m", "pipx", "install", source, PIPX_DEFAULT_BACKEND="pip", **settings)
        return target / "pipx/venvs/xcsh"
    settings = {"UV_TOOL_DIR": str(target / "tools"), "UV_TOOL_BIN_DIR": str(target / "bin")}
    run(python, "-m", "uv", "tool", "install", "--python", python, source, **settings)
    return target / "tools/xcsh"


@pytest.mark.parametrize("source", ["wheel", "sdist", "git"])
@pytest.mark.parametrize("installer", ["pip", "pipx", "uv"])
def test_an_installed_xcsh_resumes_and_gives_its_man_page_and_completions(
    installer, source, sources, tmux, mock, webhooks, home
):
    share = install(installer, sources[source], home / "installed") / "share"
    program = home / "installed/bin/xcsh"
    copy = Path(sources["git"].removeprefix("git+file://"))
    shipped = {
        "man": ("man/xcsh.1", "man/man1/xcsh.1"),
        "completions bash": ("completions/xcsh.bash", "bash-completion/completions/xcsh"),
        "completions zsh": ("completions/_xcsh", "zsh/site-functions/_xcsh"),
        "completions fish": ("completions/xcsh.fish", "fish/vendor_completions.d/xcsh.fish"),
    }
    for command, (original, shared) in shipped.items():
        printed = subprocess.check_output([program, *command.split()])
        assert printed == (copy / original).read_bytes() == (share / shared).read_bytes()
    assert json.loads(subprocess.check_output([program, "list", "--json"]))[0]["id"] == webhooks.id
    pane = tmux.pane(f"{program} -r").shows("2 of 2").press("Enter").shows("drops them", "Resumed")
    pane.send("hello").shows("ack 1").send("/quit").ends_with(0)
