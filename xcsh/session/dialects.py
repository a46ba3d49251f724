"""What differs between the agents whose sessions xcsh reads. Another agent's store is one more row."""

from __future__ import annotations

import contextlib
import os

from xcsh import files, paths
from xcsh.fields import string

TYPE_CHECKING = False
if TYPE_CHECKING:
    from xcsh.fields import Record


class Dialect:
    def __init__(self, name: str, resume_flag: str, *, omp_layout: bool) -> None:
        self.name = name
        self.resume_command = [name, resume_flag, "{path}"]
        self.omp_layout = omp_layout  # XDG roots, profiles, and folder names relative to home

    def agent_dirs(self) -> list[str]:
        """Every folder that may hold this agent's `sessions/` and `blobs/`."""
        base = paths.home("." + self.name)
        found = [f"{base}/agent"]
        if self.omp_layout:
            found += [f"{base}/profiles/{name}/agent" for name in files.names_in(f"{base}/profiles")]
            data = os.path.join(os.environ.get("XDG_DATA_HOME") or paths.home(".local/share"), self.name)
            found += [data, *(f"{data}/profiles/{name}" for name in files.names_in(f"{data}/profiles"))]
        return found


DIALECTS = {
    "xcsh": Dialect("xcsh", "--resume", omp_layout=True),
    "pi": Dialect("pi", "--session", omp_layout=False),
    "omp": Dialect("omp", "--resume", omp_layout=True),
}
PROCESS_NAMES = {"pi": "pi", "pi-rpc": "pi", "omp": "omp"}


def agent_dirs() -> dict[str, str]:
    """Each agent folder with its owner. The variables move several agents at once, so those have none."""
    found = {folder: name for name, dialect in DIALECTS.items() for folder in dialect.agent_dirs()}
    if moved := os.environ.get("PI_CODING_AGENT_DIR"):
        found.setdefault(os.path.abspath(os.path.expanduser(moved)), "")
    if renamed := os.environ.get("PI_CONFIG_DIR"):
        found.setdefault(paths.home(renamed.lstrip("/"), "agent"), "")
    return found


def store_roots() -> dict[str, str]:
    """The real path of each `sessions/` folder that exists, with its owner."""
    roots: dict[str, str] = {}
    for folder, name in agent_dirs().items():
        if os.path.isdir(f"{folder}/sessions"):
            roots.setdefault(os.path.realpath(f"{folder}/sessions"), name)
    return roots


def links_in_stores() -> dict[str, str]:
    """The symlinks that are project folders or sessions in a store, by the real path that each leads to."""
    links = {}
    for root in store_roots():
        for folder in (f"{root}/{name}" for name in files.names_in(root)):
            if os.path.islink(folder):
                links[os.path.realpath(folder)] = folder
            with contextlib.suppress(OSError), os.scandir(folder) as entries:
                links.update({os.path.realpath(entry): entry.path for entry in entries if entry.is_symlink()})
    return links


def as_stored(path: str, links: dict[str, str]) -> str:
    """The path by which an agent finds the session whose real path this is."""
    folder, name = os.path.split(path)
    if os.path.dirname(links.get(folder, "")) == os.path.dirname(folder):  # a second name in the same store
        return path
    return links.get(path) or os.path.join(links.get(folder, folder), name)


def omp_profile(path: str) -> str:
    """The oh-my-pi profile whose store holds a session: "default" for the usual one, and "" if none does."""
    stored = as_stored(path, links_in_stores())
    for folder in DIALECTS["omp"].agent_dirs():
        if any(
            paths.within(stored, os.path.realpath(f"{folder}/{store}")) for store in ("sessions", "archive")
        ):
            parent, name = os.path.split(folder.removesuffix("/agent"))
            return name if parent.endswith("omp/profiles") else "default"
    return ""


def pi_agent_dir() -> str:
    return os.path.expanduser(os.environ.get("PI_CODING_AGENT_DIR") or "~/.pi/agent")


def agent_dir_of(path: str) -> str:
    return os.path.dirname(os.path.dirname(os.path.dirname(path)))


def folder_name(cwd: str, agent: str = "pi") -> str:
    """The folder in which `agent` looks for a project's sessions."""
    name = f"--{cwd[1:]}--"
    if DIALECTS[agent].omp_layout:
        home, temp = paths.resolved(paths.home()), paths.resolved(os.environ.get("TMPDIR") or "/tmp")
        if paths.within(cwd, home):
            name = "-" + cwd[len(home) + 1 :]
        elif paths.within(cwd, temp):
            name = "-tmp" + cwd[len(temp) :]
    return name.replace("/", "-").replace("\\", "-").replace(":", "-")


def is_typescript_id(session_id: str) -> bool:
    return len(session_id) == 16 and not session_id.strip("0123456789abcdef")


def owner(header: Record, slot: Record | None, store_owner: str) -> str:
    if slot:
        return "omp"
    if header.get("createdBy") == "xcsh" or (is_typescript_id(header["id"]) and store_owner != "omp"):
        return "xcsh"
    return store_owner or "pi"


def title(header: Record, slot: Record | None, info_name: str | None) -> str:
    """The given name. `info_name` is that of the file's last `session_info`, if it has one."""
    if slot:
        return string(slot.get("title")).strip()
    stored = string(header.get("title")).strip()
    if info_name is None or (stored and is_typescript_id(header["id"])):
        return stored
    return info_name.strip()
