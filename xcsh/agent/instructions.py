"""The system prompt, with the AGENTS.md files that pi would give the model in the same folder."""

import os
import stat
from collections.abc import Callable, Iterator
from pathlib import Path

from xcsh import files, paths
from xcsh.errors import XcshError, describe
from xcsh.sources.pi import layout

# Of each folder, the first of these that is there.
_NAMES = ("AGENTS.override.md", "AGENTS.md", "AGENTS.MD", "CLAUDE.md", "CLAUDE.MD")
_SIZE_LIMIT = 200_000


def system_prompt(cwd: str, session_path: str, *, planning: bool, say: Callable[[str], None]) -> str:
    """The user's own instructions come first, then each folder's from `/` down. `say` hears of any loss."""
    parts = [f"You are a coding assistant working in {cwd}. Use the tools you are given now, and be brief."]
    if planning:
        parts.append("Plan mode is on: read and plan, but change nothing.")
    own = _users_guide(session_path)
    seen = set()
    for guide in filter(None, [own, *reversed(list(_guides_upwards(cwd)))]):
        if (real := os.path.realpath(guide)) in seen:
            continue
        try:
            if guide != own:
                _check_trusted(guide, real)
            parts.append(f"{guide} says:\n\n{_text(guide, say)}")
            seen.add(real)
        except (OSError, XcshError) as error:
            say(f"Not given to the model: {describe(error)}.")
    return "\n\n".join(parts)


def _guide_in(folder: str | Path) -> str:
    return next(filter(os.path.isfile, (os.path.join(folder, name) for name in _NAMES)), "")


def _users_guide(session_path: str) -> str:
    """That of the agent or profile whose store holds the session; else pi's, as with models."""
    for folder in layout.agent_dirs():
        if paths.within(session_path, os.path.realpath(f"{folder}/sessions")) and _guide_in(folder):
            return _guide_in(folder)
    return _guide_in(layout.pi_agent_dir())


def _guides_upwards(cwd: str) -> Iterator[str]:
    """A git worktree inside its repository has its own copy of the repository's guide, which replaces it."""
    replaced = set()
    for folder in (Path(cwd), *Path(cwd).parents):
        guide = _guide_in(folder)
        name = os.path.basename(guide)
        if guide and (os.path.realpath(folder), name) not in replaced:
            yield guide
            replaced.add((_repository_of_worktree(folder), name))


def _repository_of_worktree(folder: Path) -> str:
    try:
        pointer = files.read_text(str(folder / ".git")).removeprefix("gitdir:").strip()
    except OSError:
        return ""
    repository, found, _ = paths.resolved(str(folder / pointer)).rpartition("/.git/worktrees/")
    return repository if found else ""


def _check_trusted(guide: str, real: str) -> None:
    """A cloned repository could link to a private file, and anybody can leave a file in /tmp."""
    folder = os.path.realpath(os.path.dirname(guide))
    if not paths.within(real, folder) and os.path.basename(real) not in _NAMES:
        raise XcshError(f"{paths.tilde(guide)} is a link that leads out of its folder")
    if os.stat(folder).st_mode & stat.S_ISVTX and os.lstat(guide).st_uid not in (0, os.getuid()):
        raise XcshError(f"{paths.tilde(guide)} is another user's, in a shared folder")


def _text(guide: str, say: Callable[[str], None]) -> str:
    content = files.read_bytes(guide, _SIZE_LIMIT + 1)
    if len(content) > _SIZE_LIMIT:
        say(f"The model gets only the first {_SIZE_LIMIT // 1000} kB of {paths.tilde(guide)}.")
        content = content[: max(content.rfind(b"\n"), content.rfind(b" "), 0)]  # never within a key
    return content.decode("utf-8-sig", "replace")
