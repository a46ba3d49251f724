"""Which folders belong to one git repository, from git's own files."""

import os
from functools import cached_property

from xcsh import files, paths

_LONGEST_POINTER = 8192


class Repository:
    """The scope of a repository's subfolders, worktrees and submodules; not of a clone that lies in it."""

    def __init__(self, top: str, git_dir: str) -> None:
        self._git_dir = _followed(f"{git_dir}/commondir") or git_dir  # the one that all worktrees share
        self.root = os.path.dirname(self._git_dir) if self._git_dir.endswith("/.git") else top
        self._known: dict[object, bool] = {}
        self._holds: dict[str, bool] = {}

    @classmethod
    def around(cls, folder: str) -> "Repository | None":
        while not (git_dir := _git_dir_at(folder)):
            if folder == os.path.dirname(folder):
                return None
            folder = os.path.dirname(folder)
        return cls(folder, git_dir)

    def __contains__(self, cwd: object) -> bool:
        if cwd not in self._known:
            folder = paths.resolved(str(cwd))
            self._known[cwd] = folder.startswith("/") and self._has(folder) and not self._is_doubtful(folder)
        return self._known[cwd]

    def short_name(self, cwd: str) -> str:
        """One of its folders, starting from the repository's own name or that of a worktree beside it."""
        if self._holds_the_home:
            return paths.tilde(cwd)
        return paths.tilde(cwd.removeprefix(os.path.dirname(self.root) + "/"))

    def _has(self, folder: str) -> bool:
        """The nearest git folder above decides. Each folder on the way is looked at only once."""
        passed = []
        while folder not in self._holds:
            if git_dir := _git_dir_at(folder):
                self._holds[folder] = self._owns(git_dir)
            elif folder in self._deleted_worktrees:
                self._holds[folder] = True
            elif folder == os.path.dirname(folder):
                self._holds[folder] = False
            else:
                passed.append(folder)
                folder = os.path.dirname(folder)
        self._holds.update(dict.fromkeys(passed, self._holds[folder]))
        return self._holds[folder]

    def _owns(self, git_dir: str) -> bool:
        inside = (f"{self._git_dir}/worktrees/", f"{self._git_dir}/modules/")
        return git_dir == self._git_dir or git_dir.startswith(inside)

    def _is_doubtful(self, folder: str) -> bool:
        """Under a home that is a repository, a folder that is gone is likely to have been a project."""
        return self._holds_the_home and not os.path.isdir(folder)

    @cached_property
    def _holds_the_home(self) -> bool:
        return paths.within(paths.resolved(paths.home()), self.root)

    @cached_property
    def _deleted_worktrees(self) -> set[str]:
        """Git remembers these until they are pruned."""
        records = f"{self._git_dir}/worktrees"
        try:
            names = os.listdir(records)
        except OSError:
            return set()
        folders = (os.path.dirname(_followed(f"{records}/{name}/gitdir")) for name in names)
        return {folder for folder in folders if not os.path.exists(folder)}


def _git_dir_at(folder: str) -> str:
    """The git folder of a working tree's top or of a bare repository; "" for any other folder."""
    dot_git = os.path.join(folder, ".git")
    if os.path.isfile(f"{dot_git}/HEAD"):
        return paths.resolved(dot_git)
    if os.path.isfile(f"{folder}/HEAD") and os.path.isdir(f"{folder}/objects"):
        return folder
    return _followed(dot_git, "gitdir: ")


def _followed(pointer: str, prefix: str = "") -> str:
    """The path that one of git's one-line files holds, which may be relative to it; else ""."""
    if not os.path.isfile(pointer):
        return ""
    try:
        line = os.fsdecode(files.read_bytes(pointer, _LONGEST_POINTER)).rstrip("\r\n")
    except OSError:
        return ""
    if not line.startswith(prefix) or line == prefix or "\0" in line:
        return ""
    return paths.resolved(os.path.join(os.path.dirname(pointer), line.removeprefix(prefix)))
