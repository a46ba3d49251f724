"""What the `read` tool shows of a file or a folder: a bounded part, cut only after keys are removed."""

import itertools
import os
from collections.abc import Callable, Iterator
from typing import TextIO

from xcsh import files
from xcsh.agent.shell import OUTPUT_LIMIT
from xcsh.errors import XcshError

LINE_CUT = "[The rest of this line is left out.]"


def of_folder(path: str, without_keys: Callable[[str], str]) -> str:
    names = sorted(f"{entry.name}/" if entry.is_dir() else entry.name for entry in os.scandir(path))
    text = without_keys("\n".join(names))
    if len(text) > OUTPUT_LIMIT:
        return f"{text[:OUTPUT_LIMIT]}\n[There is more: {len(names)} names in all.]"
    return text


def of_file(path: str, first: int, most: int, without_keys: Callable[[str], str]) -> str:
    """At most `most` lines from line `first`, numbered from 1 as grep and sed number them."""
    shown: list[str] = []
    size = 0
    with open(path, encoding="utf-8", errors="replace", newline="\n", opener=files.open_regular) as file:
        for line in itertools.islice(_lines(file, without_keys), first - 1, None):
            if "\0" in line:
                raise XcshError("This is not a text file.")
            size += len(line)
            if shown and (len(shown) == most or size > OUTPUT_LIMIT):
                shown.append(f"\n[There is more: go on with offset {first + len(shown)}.]")
                break
            shown.append(line)
    return "".join(shown)


def _lines(file: TextIO, without_keys: Callable[[str], str]) -> Iterator[str]:
    """One item for each line, however long that is, without ever holding much of it."""
    line = ""
    for piece in iter(lambda: file.readline(OUTPUT_LIMIT), ""):
        if len(line) < 2 * OUTPUT_LIMIT:  # far enough past the cut to see the whole of a key that spans it
            line = without_keys(line + piece)
        if piece.endswith("\n"):
            yield _bounded(line)
            line = ""
    if line:
        yield _bounded(line)


def _bounded(line: str) -> str:
    line = line.replace("\r\n", "\n")
    if len(line.removesuffix("\n")) > OUTPUT_LIMIT:
        return f"{line[:OUTPUT_LIMIT]}{LINE_CUT}\n"
    return line
