"""Where pi, oh-my-pi and the TypeScript xcsh keep their sessions, and whose a given file is."""

import contextlib
import os

from xcsh import files, paths
from xcsh.fields import Record, string
from xcsh.session import naming, records

PI, OMP, XCSH = "pi", "omp", "xcsh"
AGENTS = (XCSH, PI, OMP)
PROCESS_NAMES = {"pi": PI, "pi-rpc": PI, "omp": OMP}
PINS = "session-pins.json"


def _usual_dirs(agent: str) -> list[str]:
    """All but pi also have profiles and XDG roots."""
    base = paths.home("." + agent)
    found = [f"{base}/agent"]
    if agent != PI:
        found += [f"{base}/profiles/{name}/agent" for name in files.names_in(f"{base}/profiles")]
        data = os.path.join(os.environ.get("XDG_DATA_HOME") or paths.home(".local/share"), agent)
        found += [data, *(f"{data}/profiles/{name}" for name in files.names_in(f"{data}/profiles"))]
    return found


def agent_dirs() -> dict[str, str]:
    """Each folder that may hold `sessions/`, with its agent. Those that variables name have none."""
    found = {folder: agent for agent in AGENTS for folder in _usual_dirs(agent)}
    if moved := os.environ.get("PI_CODING_AGENT_DIR"):
        found.setdefault(os.path.abspath(os.path.expanduser(moved)), "")
    if renamed := os.environ.get("PI_CONFIG_DIR"):
        found.setdefault(paths.home(renamed.lstrip("/"), "agent"), "")
    return found


def pi_agent_dir() -> str:
    return os.path.expanduser(os.environ.get("PI_CODING_AGENT_DIR") or "~/.pi/agent")


def omp_agent_dir() -> str:
    """Where oh-my-pi, if it were started now, would keep `sessions/`."""
    profile = os.environ.get("OMP_PROFILE") or os.environ.get("PI_PROFILE") or "default"
    within = "" if profile == "default" else f"/profiles/{profile}"
    if not within and os.environ.get("PI_CODING_AGENT_DIR"):
        return pi_agent_dir()
    if (data := os.environ.get("XDG_DATA_HOME")) and os.path.isdir(f"{data}/{OMP}{within}"):
        return f"{data}/{OMP}{within}"
    return paths.home(os.environ.get("PI_CONFIG_DIR", "").lstrip("/") or ".omp") + f"{within}/agent"


def store_roots() -> dict[str, str]:
    """The real path of each folder of project folders, with its agent. `omp gc` fills the archives."""
    roots: dict[str, str] = {}
    for folder, agent in agent_dirs().items():
        if os.path.isdir(folder):
            for root in filter(os.path.isdir, (f"{folder}/sessions", f"{folder}/archive/sessions")):
                roots.setdefault(os.path.realpath(root), agent)
    return roots


def root_of(path: str) -> str:
    return os.path.dirname(os.path.dirname(path))


def flat_folders(cwd: str) -> list[str]:
    """The folders that the agents have been told to use, in this project or one that pi trusts."""
    everywhere = [os.environ.get("PI_CODING_AGENT_SESSION_DIR", ""), _session_dir_in(pi_agent_dir())]
    found = []
    for project in dict.fromkeys([cwd, *_json_in(f"{pi_agent_dir()}/trust.json")]):
        for folder in filter(None, [*everywhere, _session_dir_in(f"{project}/.pi")]):
            found.append(paths.resolved(os.path.join(project, os.path.expanduser(folder))))
    return list(dict.fromkeys(found))


def _session_dir_in(settings_folder: str) -> str:
    return string(_json_in(f"{settings_folder}/settings.json").get("sessionDir"))


def _json_in(path: str) -> Record:
    try:
        return records.parse(files.read_bytes(path, records.HEADER_LIMIT)) or {}
    except (OSError, ValueError):
        return {}


def folder_name(cwd: str, agent: str = PI) -> str:
    """The folder in which `agent` looks for a project's sessions."""
    name = f"--{cwd[1:]}--"
    if agent != PI:
        home, temp = paths.resolved(paths.home()), paths.resolved(os.environ.get("TMPDIR") or "/tmp")
        if paths.within(cwd, home):
            name = "-" + cwd[len(home) + 1 :]
        elif paths.within(cwd, temp):
            name = "-tmp" + cwd[len(temp) :]
    return name.replace("/", "-").replace("\\", "-").replace(":", "-")


def folder_name_after_move(cwd: str, agent: str) -> str:
    """The TypeScript xcsh also finds pi's spelling, which is the one that we give our own sessions."""
    return folder_name(cwd, OMP if agent == OMP else PI)


def agent_of(header: Record, slot: Record | None, store_agent: str) -> str:
    if slot:
        return OMP
    if header.get("createdBy") == XCSH or (naming.has_typescript_id(header) and store_agent != OMP):
        return XCSH
    return store_agent or PI


def pin_files() -> list[str]:
    """Where oh-my-pi keeps its pins."""
    return [f"{folder}/{PINS}" for folder, agent in agent_dirs().items() if agent in (OMP, "")]


def bookmark_folders() -> list[str]:
    """Where oh-my-pi keeps each terminal's last session, in any of its profiles."""
    state = os.path.join(os.environ.get("XDG_STATE_HOME") or paths.home(".local/state"), OMP)
    folders = [folder for folder, agent in agent_dirs().items() if agent in (OMP, "")]
    folders += [state, *(f"{state}/profiles/{name}" for name in files.names_in(f"{state}/profiles"))]
    return [f"{folder}/terminal-sessions" for folder in folders]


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


class OmpProfiles:
    """One look at the stores, which does for any number of sessions."""

    def __init__(self) -> None:
        self._links = links_in_stores()
        self._by_store: dict[str, str] = {}
        for folder in _usual_dirs(OMP):
            parent, name = os.path.split(folder.removesuffix("/agent"))
            for store in (os.path.realpath(f"{folder}/{store}") for store in ("sessions", "archive")):
                self._by_store.setdefault(store, name if parent.endswith("omp/profiles") else "default")

    def of(self, path: str) -> str:
        """The oh-my-pi profile whose store holds a session: "default" for the usual one, else ""."""
        stored = as_stored(path, self._links)
        return next((name for store, name in self._by_store.items() if paths.within(stored, store)), "")
