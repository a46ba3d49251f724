"""Giving text to the user's pager or editor."""

import contextlib
import os
from collections.abc import Callable, Iterable, Iterator

from xcsh import files
from xcsh.errors import XcshError

Run = Callable[[list[str]], int]  # lends the terminal to a command, and gives its status


def page(lines: Iterable[str], run: Run) -> None:
    with private_file("transcript.txt", (f"{line}\n" for line in lines)) as path:
        _run_on(path, os.environ.get("PAGER") or "less", "PAGER", run)


def edit(text: str, run: Run) -> str:
    with private_file("prompt.md", [text]) as path:
        _run_on(path, os.environ.get("VISUAL") or os.environ.get("EDITOR") or "vi", "EDITOR", run)
        return files.read_text(path).replace("\r\n", "\n").rstrip("\n")


def _run_on(path: str, command: str, variable: str, run: Run) -> None:
    """The variable may hold options, so a shell reads it. The path is only ever an argument."""
    if status := run(["sh", "-c", f'{command} "$1"', "sh", path]):
        raise XcshError(f"{command} ended with status {status}; ${variable} names the program to use.")


@contextlib.contextmanager
def private_file(name: str, texts: Iterable[str]) -> Iterator[str]:
    import tempfile  # 5 ms, which the first frame is spared

    with tempfile.TemporaryDirectory(prefix="xcsh-") as folder:
        with open(f"{folder}/{name}", "w", encoding="utf-8", errors="replace") as file:
            file.writelines(texts)
        yield f"{folder}/{name}"
